"""Sources → Schema: what each column holds, and which columns of the sources answer to each other.

Each module of `types` that declares a `ColumnType` adds it to `COLUMN_TYPES`.
"""

from linkwright.declarations import Registry
from linkwright.schema.column_type import ColumnType

COLUMN_TYPES = Registry("kind of column", f"{__name__}.types", ColumnType)


def choosable_types() -> list[ColumnType]:
    """Return the types that a column can have, the most specific first."""
    return sorted((each for each in COLUMN_TYPES if not each.is_derived), key=lambda each: each.rank)
