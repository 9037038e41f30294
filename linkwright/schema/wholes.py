"""Columns that are parts of one whole, and are better compared together."""

from collections.abc import Collection

from linkwright.schema.column_type import ColumnType
from linkwright.schema.evidence import Aligned
from linkwright.schema.infer import TypedTable
from linkwright.schema.sample import Sample
from linkwright.schema.types.address import ADDRESS, ADDRESS_PARTS, HOUSE_NUMBER
from linkwright.schema.types.coordinates import COORDINATES, LATITUDE, LONGITUDE
from linkwright.schema.types.date import BIRTH_DATE, BIRTH_PART, DATES
from linkwright.schema.types.person import FULL_NAME, NAME_PARTS
from linkwright.schema.types.text import TEXT
from linkwright.schema.types.thing import TITLE

MIN_CONTAINED = 0.6  # The kappa from which a column counts as a part of another.


def type_of_aligned(column: Aligned, sources: list[TypedTable]) -> ColumnType:
    """Return the one type of what the sources hold in these columns. A header's word goes before a guess."""
    found = [(source, names) for source, names in zip(sources, column, strict=True) if names]
    types = [[source.types[name] for name in names] for source, names in found]
    if any(len(names) == 2 and names == _coordinates(source) for source, names in found):
        return COORDINATES
    if split := [parts for parts in types if len(parts) > 1]:
        if any(parts[0] == TITLE for parts in types):
            return TITLE
        wholes = [parts[0] for parts in types if len(parts) == 1 and parts[0] in (*DATES, FULL_NAME, ADDRESS)]
        joined = type_of_whole(split[0])
        if wholes and joined == TEXT:
            return wholes[0]
        return joined
    labelled = [
        kind
        for (source, (name,)), (kind,) in zip(found, types, strict=True)
        if source.samples[name].is_headed(kind.header) and not kind.is_vague
    ]
    votes = labelled or [kind for (kind,) in types]
    return min(votes, key=lambda kind: (-votes.count(kind), kind.rank))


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
    """Return the columns with the parts of a birth date joined, and those of a point on the map."""
    return _with_whole_coordinates(_with_whole_births(columns, sources), sources)


def _with_whole_births(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Join year, month and day into one date, whose slips are told better than three numbers' are."""
    single = {column[0][0]: column for column in columns if all(len(names) == 1 for names in column)}
    parts = [single[name] for name in birth_parts(sources[0], list(single))]
    return [union(parts) if each in parts[:1] else each for each in columns if each not in parts[1:]]


def _with_whole_coordinates(columns: list[Aligned], sources: list[TypedTable]) -> list[Aligned]:
    """Join a latitude and a longitude, which are then compared as a distance."""
    points = tuple(map(_coordinates, sources))
    if sum(map(bool, points)) < min(len(sources), 2):
        return columns
    return [*(column for column in columns if not overlaps(column, points)), points]


def _coordinates(source: TypedTable) -> tuple[str, ...]:
    """Return a source's column of points, or else its latitude and longitude, or nothing."""
    if whole := source.of_type(list(source.types), COORDINATES):
        return (whole[0],)
    samples = [source.samples[name] for name in source.types]
    headed = [[each for each in samples if each.is_headed(header)] for header in (LATITUDE, LONGITUDE)]
    if all(headed) and all(own[0].matching(r"[-+]?\d{1,3}([.,]\d+)?") > 0.7 for own in headed):
        return headed[0][0].header, headed[1][0].header
    # Without headers, two columns of fine decimals are taken for degrees. A latitude is never above 90, and
    # most people live between 30 and 60.
    fine = [each for each in samples if _is_degrees(each)]
    fine.sort(key=lambda each: (each.matching(r"-?(9|\d\d)\d\..*"), each.matching(r"-?[3-5]\d\..*") < 0.5))
    return tuple(each.header for each in fine) if len(fine) == 2 else ()


def _is_degrees(sample: Sample) -> bool:
    return sample.matching(r"-?(1[0-7]\d|\d\d?)\.\d+") > 0.9 and sample.matching(r".*\.\d{4,}|0\.0+") > 0.5


def overlaps(one: Aligned, other: Aligned) -> bool:
    return any(set(x) & set(y) for x, y in zip(one, other, strict=True))


def union(parts: list[Aligned]) -> Aligned:
    """Return one column made of all the `parts`, in their order."""
    return tuple(
        tuple(dict.fromkeys(name for names in own for name in names)) for own in zip(*parts, strict=True)
    )
