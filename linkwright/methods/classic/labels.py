from linkwright.models.classic.labels import QUESTIONS  # noqa: F401  TRANSITIONAL: import it from there.
