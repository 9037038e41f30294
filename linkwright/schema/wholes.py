"""Columns that are parts of one whole, and are better compared together."""

import re
from collections.abc import Collection

from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.types.address import ADDRESS, ADDRESS_PARTS, HOUSE_NUMBER
from linkwright.schema.types.date import BIRTH_DATE, BIRTH_PART
from linkwright.schema.types.person import FULL_NAME, NAME_PARTS
from linkwright.schema.types.text import TEXT
from linkwright.schema.types.thing import TITLE

# One thing to compare, as the names of the columns that hold it in each source. A source may have none.
Aligned = tuple[tuple[str, ...], ...]
_TITLE_PART = (
    r"^(brand|manufacturer|maker?|marke|hersteller|marque|model|mpn|part) ?(name|no|nr|num|number)?$"
)


def type_of_whole(parts: list[ColumnType]) -> ColumnType:
    """Return the type of what columns of these types make when they are joined."""
    if set(parts) <= set(NAME_PARTS):
        return FULL_NAME
    if set(parts) == {BIRTH_PART}:
        return BIRTH_DATE
    if parts[0] == TITLE:
        return TITLE
    return ADDRESS if set(parts) <= set(ADDRESS_PARTS) else TEXT


def in_order(source: TypedTable, names: Collection[str]) -> tuple[str, ...]:
    """Return the parts of a name, a birth date or an address in the order in which they are written."""
    listed = [name for name in source.types if name in names]
    leading = birth_parts(source, listed) + source.of_type(listed, *NAME_PARTS, HOUSE_NUMBER)
    return tuple(dict.fromkeys(leading + listed))


def birth_parts(source: TypedTable, names: list[str]) -> list[str]:
    """Return the year, month and day of birth, if all three are among these columns."""
    parts = [name for name in source.of_type(names, BIRTH_PART) if "age" not in source.samples[name].label]
    years = [name for name in parts if source.samples[name].matching(r"\d{4}") > 0.5]
    rest = [name for name in parts if name not in years]
    rest.sort(key=lambda name: source.samples[name].matching(r"1[3-9]|[23]\d"))
    return years + rest if len(years) == 1 and len(rest) == 2 else []


def with_whole_births(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Join year, month and day into one date, whose slips are told better than those of three numbers."""
    single = {column[0][0]: column for column in columns if all(len(names) == 1 for names in column)}
    parts = [single[name] for name in birth_parts(sources[0], list(single))]
    return _united(columns, parts)


def with_whole_titles(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Join a product's name with its maker and model, which one list has apart and the next within it."""
    types = {column: sources[0].types[column[0][0]] for column in columns if column[0]}
    title = next((column for column, kind in types.items() if kind == TITLE), None)
    if title is None or any(kind.names_person for kind in types.values()):
        return columns
    parts = tuple(
        tuple(name for name, sample in source.samples.items() if re.search(_TITLE_PART, sample.label))
        for source in sources
    )
    holding = [
        column for column in columns if any(set(x) & set(y) for x, y in zip(column, parts, strict=True))
    ]
    return _united(columns, [title, *(column for column in holding if column != title), parts])


def _united(columns: list[Aligned], parts: list[Aligned]) -> list[Aligned]:
    """Return the columns with one made of all the `parts`, in the place of the first."""
    if not parts:
        return columns
    whole = tuple(
        tuple(dict.fromkeys(name for names in own for name in names)) for own in zip(*parts, strict=True)
    )
    return [
        whole if column == parts[0] else column
        for column in columns
        if column == parts[0] or column not in parts
    ]
