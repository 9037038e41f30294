"""The type of a column that is not compared, which only its header can suggest."""

from linkwright.schema import choosable_types
from linkwright.schema.sample import header_words


def kind_by_header(name: str) -> str | None:
    words = header_words(name)
    return next((kind.name for kind in choosable_types() if kind.matches_header(words)), None)
