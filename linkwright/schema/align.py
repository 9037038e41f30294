"""Schema matching: which columns of the sources answer to each other.

Headers, types and the look of the values give a prior. Agreement in rows that clearly match is the evidence.
"""

import math
from collections import Counter
from itertools import combinations, product

import pyarrow as pa

from linkwright.schema.column_type import ColumnType
from linkwright.schema.evidence import Agreement, Aligned, Evidence, PairedRows
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import ADDRESS_PARTS, NAME_PARTS, Meaning
from linkwright.schema.sample import MIN_PHRASE_WORDS, Sample
from linkwright.schema.wholes import MIN_CONTAINED, birth_parts, date_parts, in_order, overlaps
from linkwright.tables import cells
from linkwright.tables.table import name_key
from linkwright.text.addresses import LETTERED_POSTCODE

_MIN_SCORE = 0.55
_SAME_HEADER = 1.0  # Is added to the prior of columns that are named alike.
_EVIDENCE_WEIGHT = 4  # Full agreement in matching rows outweighs any prior, and half of it a header.
_SELECTION_BIAS = 0.1  # The kappa of any two columns in pairs that were chosen for sharing words.
_DISPLAY_NAME = r"display name|anzeigename"
_Vector = dict[str, float]  # The weight of each feature, such as a trigram. It has the length 1.


def align(sources: list[TypedTable], deduplicated: tuple[bool, ...], evidence: Evidence) -> list[Aligned]:
    """Return the columns to compare. A column that only one source has counts if that is `deduplicated`."""
    scored = [
        (score, tuple(x if at == one else y if at == other else () for at in range(len(sources))))
        for one, other in combinations(range(len(sources)), 2)
        for score, x, y in _pair_columns(sources[one], sources[other], evidence.between(one, other))
    ]
    aligned: list[Aligned] = []
    for _, pair in sorted(scored, key=lambda each: -each[0]):
        aligned = _with_pair(aligned, pair, sources)
    aligned.sort(key=lambda column: _position(column, sources))
    for at, source in enumerate(sources):
        taken = {name for column in aligned for name in column[at]}
        for name, kind in source.types.items():
            if name not in taken and (len(sources) == 1 or (deduplicated[at] and kind.role != "other")):
                aligned.append(tuple((name,) if each == at else () for each in range(len(sources))))
    return aligned


def _position(column: Aligned, sources: list[TypedTable]) -> tuple[int, int]:
    """Return the first source that has a column, and its place there."""
    source = next(at for at, names in enumerate(column) if names)
    return source, sources[source].table.columns.index(column[source][0])


def _with_pair(aligned: list[Aligned], pair: Aligned, sources: list[TypedTable]) -> list[Aligned]:
    """Add two sources' columns, united with the earlier columns that hold any of them.

    The pair is dropped if that would put together columns of one source that are no parts of one whole.
    """
    touched = [column for column in aligned if overlaps(column, pair)]
    if not touched:
        return [*aligned, pair]
    has_parts = any(len(names) > 1 for column in (*touched, pair) for names in column)
    united = []
    for at, source in enumerate(sources):
        names = in_order(source, {name for column in (*touched, pair) for name in column[at]})
        if len(names) > 1 and not has_parts:
            return aligned
        united.append(names)
    return [
        tuple(united) if column == touched[0] else column for column in aligned if column not in touched[1:]
    ]


def _pair_columns(
    a: TypedTable, b: TypedTable, matches: PairedRows
) -> list[tuple[float, tuple[str, ...], tuple[str, ...]]]:
    """Pair wholes with their parts, then the other columns, the likeliest first. Each pair has a score."""
    sources, rows = (a, b), (matches, matches.flipped())
    scores = {
        key: prior + _EVIDENCE_WEIGHT * max(matches.kappas[key] - _SELECTION_BIAS, 0)
        for key, prior in _priors(a, b).items()
    }
    pairs: list[tuple[list[str], list[str]]] = []

    def free(side: int) -> list[str]:
        taken = {name for pair in pairs for name in pair[side]}
        return [name for name in sources[side].types if name not in taken]

    for whole, split in ((0, 1), (1, 0)):
        for name in _wholes(sources[whole], free(whole)):
            parts = _parts_in_rows(name, sources[whole], sources[split], free(split), rows[split])
            if parts and not _has_own_parts(name, parts, rows[whole]):
                pairs.append(([name], parts) if whole == 0 else (parts, [name]))
        name_parts = sources[split].with_meaning(free(split), *NAME_PARTS)
        for meaning, parts in (
            (Meaning.FULL_NAME, name_parts),
            (Meaning.BIRTH_DATE, birth_parts(sources[split], free(split))),
        ):
            filled = max((sources[split].samples[x].filled for x in parts), default=0)
            found = sources[whole].with_meaning(free(whole), meaning)
            found = [name for name in found if sources[whole].samples[name].filled >= filled / 2]
            unmatched = [x for x in parts if name_key(x) not in map(name_key, sources[whole].types)]
            is_split = len(unmatched) > 1 and not sources[split].with_meaning(free(split), meaning)
            if found and is_split and not _has_own_parts(found[0], parts, rows[whole]):
                pairs.append((found[:1], unmatched) if whole == 0 else (unmatched, found[:1]))

    free_a, free_b = set(free(0)), set(free(1))
    for (x, y), score in sorted(scores.items(), key=lambda item: -item[1]):
        if score >= _MIN_SCORE and x in free_a and y in free_b and _may_pair(a, x, b, y):
            pairs.append(([x], [y]))
            free_a.remove(x)
            free_b.remove(y)

    for pair in pairs:
        for whole, split in ((0, 1), (1, 0)):
            if [sources[whole].types[name].meaning for name in pair[whole]] == [Meaning.ADDRESS]:
                address, source = sources[whole].samples[pair[whole][0]], sources[split]
                inside = [
                    name
                    for name in free(split)
                    if _is_address_part(name, source, address, rows[split].containment([name], pair[whole]))
                ]
                pair[split][:] = in_order(source, {*pair[split], *inside})
    return [(max(scores[key] for key in product(x, y)), tuple(x), tuple(y)) for x, y in pairs]


def _wholes(source: TypedTable, names: list[str]) -> list[str]:
    """Return the full names and then the dates among these columns. Another source may keep them in parts."""
    dates = [name for name in names if source.types[name].is_date]
    return source.with_meaning(names, Meaning.FULL_NAME) + sorted(
        dates, key=lambda name: source.types[name].rank
    )


def _may_pair(a: TypedTable, x: str, b: TypedTable, y: str) -> bool:
    """Return whether two columns can hold one thing. An e-mail address only agrees with the name it spells.

    A mail program's display name, "Ann Cole (ann@example.org)", agrees with both and is neither.
    """
    types = a.types[x], b.types[y]
    if all(kind.meaning is not Meaning.EMAIL for kind in types):
        return True
    is_displayed = a.samples[x].is_headed(_DISPLAY_NAME), b.samples[y].is_headed(_DISPLAY_NAME)
    return is_displayed[0] == is_displayed[1] and not any(kind.names_person for kind in types)


def _parts_in_rows(
    name: str, source: TypedTable, other: TypedTable, free: list[str], matches: PairedRows
) -> list[str]:
    """Return the `other` source's columns that matching rows show to make up a full name or a date."""
    if any(other.types[x] == source.types[name] and matches.kappas[x, name] > MIN_CONTAINED for x in free):
        return []
    # A name that few rows have, such as a name at birth, must not use up the parts of everybody's.
    usable = [x for x in free if other.samples[x].filled / 2 <= source.samples[name].filled]
    inside = [x for x in usable if matches.containment([x], [name]).exceeds(MIN_CONTAINED)]
    if source.types[name].is_date:
        return date_parts(other, inside)
    words = [x for x in inside if other.samples[x].length < MIN_PHRASE_WORDS]
    return list(in_order(other, words)) if len(words) > 1 else []


def _has_own_parts(whole: str, parts: list[str], matches: PairedRows) -> bool:
    """Return whether the source of a whole has the other source's parts as well, which then pair better."""
    others = [name for name in matches.left_names if name != whole]
    return all(any(matches.kappas[x, part] > MIN_CONTAINED for x in others) for part in parts)


def _priors(a: TypedTable, b: TypedTable) -> dict[tuple[str, str], float]:
    """Score each two columns from 0 to about 3, by their types, their headers and their values' trigrams."""
    headers = [
        {name: _trigrams([] if each.is_unheaded else [each.label]) for name, each in side.samples.items()}
        for side in (a, b)
    ]
    values = [
        {name: _trigrams(list(map(" ".join, side.samples[name].words))) for name in side.types}
        for side in (a, b)
    ]
    lengths = [
        {name: _code_lengths(side, name) for name in side.with_meaning(list(side.types), Meaning.IDENTIFIER)}
        for side in (a, b)
    ]

    def prior(x: str, y: str) -> float:
        one, other = a.types[x], b.types[y]
        by_header, by_values = _cosine(headers[0][x], headers[1][y]), _cosine(values[0][x], values[1][y])
        if x in lengths[0] and y in lengths[1]:
            # All identifiers have much the same trigrams, but not the same length.
            by_values *= _cosine(lengths[0][x], lengths[1][y])
        if one.is_date and other.is_date:
            score = (1.2 if one.role == other.role == "birth" else 0.3) + 0.4 * by_header
        elif one == other or one.role == other.role == "name":
            score = (0.15 if one.is_vague else 0.55) + 0.5 * by_header + by_values
        else:
            score = 0.3 * by_header + 0.8 * by_values
        if name_key(x) != name_key(y) or _share_only_a_header(one, other, score):
            return score
        if not a.samples[x].is_unheaded:
            return score + _SAME_HEADER
        # Columns that are only numbered alike are paired if nothing better is found.
        return max(score + 0.01, _MIN_SCORE) if one == other else score

    return {(x, y): prior(x, y) for x in a.types for y in b.types}


def _share_only_a_header(one: ColumnType, other: ColumnType, similarity: float) -> bool:
    """Return whether two columns with one header differ, as a full name and a surname called "name" do."""
    if one == other:
        return False
    meanings = {one.meaning, other.meaning}
    return similarity < 0.15 or (Meaning.FULL_NAME in meanings and not meanings.isdisjoint(NAME_PARTS))


def _is_address_part(name: str, source: TypedTable, address: Sample, contained: Agreement) -> bool:
    """Return whether a one-line address also holds what another source keeps in a column of its own."""
    kind = source.types[name]
    if contained.exceeds(MIN_CONTAINED):
        return kind.meaning in ADDRESS_PARTS or kind.is_vague
    return kind.meaning in ADDRESS_PARTS and _is_inside(source.samples[name], kind, address)


def _is_inside(part: Sample, kind: ColumnType, address: Sample) -> bool:
    """Return whether the addresses look as if they hold such a part."""
    if kind.meaning is Meaning.HOUSE_NUMBER:
        return address.matching(r".*\d.*") > 0.5
    if kind.meaning is Meaning.POSTCODE:
        return address.matching(rf"(?i).*(\D\d{{4,6}}|\b({LETTERED_POSTCODE}))\b.*") > 0.5
    vocabulary = {word for words in address.words for word in words}
    return kind.meaning is Meaning.ADDRESS or part.share(vocabulary.issuperset) > 0.25


def _trigrams(texts: list[str]) -> _Vector:
    counts = Counter(f" {text} "[start : start + 3] for text in texts for start in range(len(text)))
    counts.update(f"={text}" for text in texts if len(text) < 3)  # A short code has hardly any.
    return _unit_vector(counts)


def _code_lengths(source: TypedTable, name: str) -> _Vector:
    codes = source.types[name].standard_forms(pa.array(source.samples[name].cells, cells.TEXT)).to_pylist()
    return _unit_vector(Counter(str(len(code)) for code in codes if code))


def _unit_vector(counts: Counter[str]) -> _Vector:
    total = counts.total()
    return {gram: math.sqrt(count / total) for gram, count in counts.items()}


def _cosine(one: _Vector, other: _Vector) -> float:
    return math.fsum(one[gram] * other[gram] for gram in one.keys() & other.keys())
