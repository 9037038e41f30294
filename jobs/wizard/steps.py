"""The order of the wizard's steps. The review page follows the last."""

from jobs.wizard.columns import Columns
from jobs.wizard.inputs import DatasetA, DatasetB, Start, Truth
from jobs.wizard.method import MethodStep, ParametersStep
from jobs.wizard.setup import Setup, Step

_ORDER: list[type[Step]] = [Start, DatasetA, DatasetB, MethodStep, ParametersStep, Columns, Truth]
STEPS = {step.slug: step for step in _ORDER}
REVIEW = "review"
SLUGS = [*STEPS, REVIEW]


def path(setup: Setup) -> list[type[Step]]:
    return [step for step in _ORDER if step.on_path(setup)]


def first_open(setup: Setup) -> str:
    """The furthest step that the user can go to."""
    return next((step.slug for step in path(setup) if not step.is_done(setup)), REVIEW)


def comes_before(slug: str, other: str) -> bool:
    return SLUGS.index(slug) < SLUGS.index(other)


def beside(setup: Setup, slug: str, *, back: bool = False) -> str:
    """Where Next or Back leads. From a step off the path, both lead to the review page."""
    stops = [*(step.slug for step in path(setup)), REVIEW]
    if slug not in stops:
        return REVIEW
    return stops[max(stops.index(slug) + (-1 if back else 1), 0)]
