"""Schema matching: which columns of the sources answer to each other."""

import math
from collections import Counter
from itertools import combinations

from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.sample import Sample
from linkwright.schema.types.address import ADDRESS, ADDRESS_PARTS, HOUSE_NUMBER, POSTCODE
from linkwright.schema.types.date import BIRTH_DATE, DATES
from linkwright.schema.types.person import FULL_NAME, NAME_PARTS
from linkwright.schema.wholes import Aligned, birth_parts, in_order
from linkwright.tables.table import name_key

_MIN_SIMILARITY = 0.55
_Grams = dict[str, float]  # A text's pieces of three letters, as a vector of length 1.


def align(sources: list[TypedTable], deduplicated: tuple[bool, ...]) -> list[Aligned]:
    """Return the columns to compare. A column that only one source has counts if that is `deduplicated`."""
    aligned: list[Aligned] = []
    for one, other in combinations(range(len(sources)), 2):
        for x, y in _pair_columns(sources[one], sources[other]):
            found = tuple(x if at == one else y if at == other else () for at in range(len(sources)))
            aligned = _with_pair(aligned, found, sources)
    for at, source in enumerate(sources):
        taken = {name for column in aligned for name in column[at]}
        for name, kind in source.types.items():
            if name not in taken and (len(sources) == 1 or (deduplicated[at] and kind.role != "other")):
                aligned.append(tuple((name,) if each == at else () for each in range(len(sources))))
    return aligned


def _with_pair(aligned: list[Aligned], pair: Aligned, sources: list[TypedTable]) -> list[Aligned]:
    """Add two sources' columns, united with the earlier columns that hold any of them.

    The pair is dropped if that would put together columns of one source that are no parts of one whole.
    """
    touched = [
        column for column in aligned if any(set(x) & set(y) for x, y in zip(column, pair, strict=True))
    ]
    if not touched:
        return [*aligned, pair]
    united = []
    for at, source in enumerate(sources):
        own = [column[at] for column in (*touched, pair)]
        names = in_order(source, {name for each in own for name in each})
        if (
            len(names) > max(map(len, own))
            and max(len(each) for column in (*touched, pair) for each in column) == 1
        ):
            return aligned
        united.append(names)
    return [
        tuple(united) if column == touched[0] else column for column in aligned if column not in touched[1:]
    ]


def _pair_columns(a: TypedTable, b: TypedTable) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Pair the columns that are named alike, then wholes with their parts, then the likeliest of the rest."""
    sources, similarity = (a, b), _similarities(a, b)
    named = {name_key(name): name for name in b.types}
    pairs = [
        ([name], [other])
        for name in a.types
        if (other := named.get(name_key(name)))
        and not _are_false_friends(a.types[name], b.types[other], similarity[name, other])
    ]

    def free(side: int) -> list[str]:
        taken = {name for pair in pairs for name in pair[side]}
        return [name for name in sources[side].types if name not in taken]

    for whole, split in ((0, 1), (1, 0)):
        name_parts = sources[split].of_type(free(split), *NAME_PARTS)
        for kind, parts in ((FULL_NAME, name_parts), (BIRTH_DATE, birth_parts(sources[split], free(split)))):
            found = sources[whole].of_type(free(whole), kind)
            if found and len(parts) > 1 and not sources[split].of_type(free(split), kind):
                pairs.append((found[:1], parts) if whole == 0 else (parts, found[:1]))

    for (x, y), score in sorted(similarity.items(), key=lambda item: -item[1]):
        if score >= _MIN_SIMILARITY and x in free(0) and y in free(1):
            pairs.append(([x], [y]))

    for pair in pairs:
        for whole, split in ((0, 1), (1, 0)):
            if [sources[whole].types[name] for name in pair[whole]] == [ADDRESS]:
                address, source = sources[whole].samples[pair[whole][0]], sources[split]
                others = source.of_type(free(split), *ADDRESS_PARTS)
                inside = [
                    name for name in others if _is_inside(source.samples[name], source.types[name], address)
                ]
                pair[split][:] = in_order(source, {*pair[split], *inside})
    pairs.sort(key=lambda pair: a.table.columns.index(pair[0][0]))
    return [(tuple(x), tuple(y)) for x, y in pairs]


def _are_false_friends(one: ColumnType, other: ColumnType, similarity: float) -> bool:
    """Two columns called "name" may hold a full name and a surname, and two called "field 1" anything."""
    if one == other:
        return False
    return similarity < 0.15 or (FULL_NAME in (one, other) and (one in NAME_PARTS or other in NAME_PARTS))


def _similarities(a: TypedTable, b: TypedTable) -> dict[tuple[str, str], float]:
    """Score each two columns from 0 to about 2, by their types, their headers and their values' pieces."""
    headers = [{name: _grams([each.label]) for name, each in side.samples.items()} for side in (a, b)]
    values = [
        {name: _grams(list(map(" ".join, each.words))) for name, each in side.samples.items()}
        for side in (a, b)
    ]

    def similarity(x: str, y: str) -> float:
        one, other = a.types[x], b.types[y]
        if one in DATES and other in DATES:
            return 1.6 if one == other == BIRTH_DATE else 0.4
        by_header, by_values = _cosine(headers[0][x], headers[1][y]), _cosine(values[0][x], values[1][y])
        if one == other or one.role == other.role == "name":
            return (0.15 if one.is_vague else 0.55) + 0.5 * by_header + by_values
        return 0.3 * by_header + 0.8 * by_values

    return {(x, y): similarity(x, y) for x in a.types for y in b.types}


def _is_inside(part: Sample, kind: ColumnType, address: Sample) -> bool:
    """Return whether a one-line address also holds what the other source keeps in a column of its own."""
    if kind == HOUSE_NUMBER:
        return address.matching(r".*\d.*") > 0.5
    if kind == POSTCODE:
        return address.matching(r"(?i).*(\D\d{4,6}\b|\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b).*") > 0.5
    vocabulary = {word for words in address.words for word in words}
    return kind == ADDRESS or part.share(vocabulary.issuperset) > 0.25


def _grams(texts: list[str]) -> _Grams:
    counts = Counter(f" {text} "[start : start + 3] for text in texts for start in range(len(text)))
    total = counts.total()
    return {gram: math.sqrt(count / total) for gram, count in counts.items()}


def _cosine(one: _Grams, other: _Grams) -> float:
    return math.fsum(one[gram] * other[gram] for gram in one.keys() & other.keys())
