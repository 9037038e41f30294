"""Columns that are parts of one whole, and are better compared together."""

from collections.abc import Collection

from linkwright.schema import choosable_types, plain_type, type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.evidence import Aligned
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import ADDRESS_PARTS, NAME_PARTS, Meaning

MIN_CONTAINED = 0.6  # The kappa from which a column counts as a part of another.
_PARTS = {
    Meaning.FULL_NAME: NAME_PARTS,
    Meaning.BIRTH_DATE: (Meaning.BIRTH_PART,),
    Meaning.ADDRESS: ADDRESS_PARTS,
}


def type_of_aligned(column: Aligned, sources: list[TypedTable]) -> ColumnType:
    """Return the one type of what the sources hold in these columns. A header's word goes before a guess."""
    found = [(source, names) for source, names in zip(sources, column, strict=True) if names]
    types = [[source.types[name] for name in names] for source, names in found]
    for kind in _types_in_columns():
        if any(len(names) > 1 and names == _columns_of(kind, source) for source, names in found):
            return kind
    if any(len(parts) > 1 for parts in types):
        return _type_of_whole(types)
    labelled = [
        kind
        for (source, (name,)), (kind,) in zip(found, types, strict=True)
        if source.samples[name].is_headed(kind.header) and not kind.is_vague
    ]
    votes = labelled or [kind for (kind,) in types]
    return min(votes, key=lambda kind: (-votes.count(kind), kind.rank))


def _type_of_whole(types: list[list[ColumnType]]) -> ColumnType:
    """Return the type of a column that some source keeps in parts, given each source's types for it."""
    for first, *_ in types:
        if first.meaning is Meaning.TITLE:
            return first
    meanings = {part.meaning for part in next(parts for parts in types if len(parts) > 1)}
    for whole, parts in _PARTS.items():
        if meanings.issubset(parts):
            return type_meaning(whole)
    for first, *others in types:
        if not others and (first.is_date or first.meaning in _PARTS):
            return first
    return plain_type("prose")


def in_order(source: TypedTable, names: Collection[str]) -> tuple[str, ...]:
    """Return the parts of a name, a birth date or an address in the order in which they are written."""
    listed = [name for name in source.types if name in names]
    leading = birth_parts(source, listed) + source.with_meaning(listed, *NAME_PARTS, Meaning.HOUSE_NUMBER)
    return tuple(dict.fromkeys(leading + listed))


def birth_parts(source: TypedTable, names: list[str]) -> list[str]:
    """Return the year, month and day of birth, if all three are among these columns."""
    parts = [
        name
        for name in source.with_meaning(names, Meaning.BIRTH_PART)
        if "age" not in source.samples[name].label
    ]
    return date_parts(source, parts)


def date_parts(source: TypedTable, names: list[str]) -> list[str]:
    """Return the columns in the order of a date, or nothing if they are not a year, a month and a day."""
    years = [name for name in names if source.samples[name].matching(r"\d{4}") > 0.5]
    short = [name for name in names if source.samples[name].matching(r"\d\d?") > 0.5]
    # Months end at 12 and days at 31.
    short.sort(
        key=lambda name: [source.samples[name].matching(x) for x in (r"3[2-9]|[4-9]\d", r"1[3-9]|[23]\d")]
    )
    if len(years) == 1 and len(short) == 2:
        return years + short
    if years or len(short) != 3:
        return []
    month, day, year = short
    return [day, month, year]  # A year of two digits is read as one only at the end.


def with_wholes(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Return the columns with the parts of a birth date joined, and any that a type finds together."""
    columns = _with_whole_births(columns, sources)
    for kind in _types_in_columns():
        whole = tuple(_columns_of(kind, source) for source in sources)
        if sum(map(bool, whole)) >= min(len(sources), 2):
            columns = [*(column for column in columns if not overlaps(column, whole)), whole]
    return columns


def _with_whole_births(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Join year, month and day into one date, whose slips are told better than three numbers' are."""
    single = {column[0][0]: column for column in columns if all(len(names) == 1 for names in column)}
    parts = [single[name] for name in birth_parts(sources[0], list(single))]
    return [union(parts) if each in parts[:1] else each for each in columns if each not in parts[1:]]


def _types_in_columns() -> list[ColumnType]:
    """Return the types that several columns may hold together, as a latitude and a longitude hold a point."""
    return [kind for kind in choosable_types() if kind.find_columns]


def _columns_of(kind: ColumnType, source: TypedTable) -> tuple[str, ...]:
    """Return a source's first column of such a type, or else the columns that hold its parts, or nothing."""
    assert kind.find_columns
    whole = [name for name, own in source.types.items() if own == kind]
    return tuple(whole[:1]) or kind.find_columns([source.samples[name] for name in source.types])


def overlaps(one: Aligned, other: Aligned) -> bool:
    return any(set(x) & set(y) for x, y in zip(one, other, strict=True))


def union(parts: list[Aligned]) -> Aligned:
    """Return one column made of all the `parts`, in their order."""
    return tuple(
        tuple(dict.fromkeys(name for names in own for name in names)) for own in zip(*parts, strict=True)
    )
