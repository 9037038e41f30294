"""Sources → Schema: what each column holds, and which columns of the sources answer to each other.

Each module of `types` that declares a `ColumnType` adds it to `COLUMN_TYPES`. No other code imports those
modules or knows a type's name. It asks what a type declares, and finds a type with the functions here.
"""

from linkwright.declarations import Registry
from linkwright.schema.column_type import ColumnType, Form
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import header_words

COLUMN_TYPES = Registry("kind of column", f"{__name__}.types", ColumnType)


def choosable_types() -> list[ColumnType]:
    """Return the types that a column can have, the most specific first."""
    return sorted((each for each in COLUMN_TYPES if not each.is_derived), key=lambda each: each.rank)


def type_meaning(meaning: Meaning) -> ColumnType:
    """Return the most general type that has a meaning, which is the one of the highest rank."""
    return max((each for each in COLUMN_TYPES if each.meaning is meaning), key=lambda each: each.rank)


def plain_type(form: Form = "words") -> ColumnType:
    """Return the type for values of a form, of which nothing more is known."""
    return next(each for each in COLUMN_TYPES if each.is_plain and each.form == form)


def type_named(name: str | None) -> ColumnType:
    """Return the type that a spec names. A column with none holds plain words."""
    return COLUMN_TYPES[name] if name else plain_type()


def kind_by_header(header: str) -> str | None:
    """Return the name of the type that a header suggests, for a column whose values are not looked at."""
    words = header_words(header)
    return next((kind.name for kind in choosable_types() if kind.matches_header(words)), None)
