"""Which of B's columns answers to which of A's, and which columns are parts of one whole."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from linkwright.prepare.fields import about_people
from linkwright.prepare.kinds import DATES
from linkwright.prepare.recognise import Sample
from linkwright.spec import Column
from linkwright.tables.table import Table, name_key

Grams = dict[str, float]  # Three-letter pieces, as a vector of length 1.
_TITLE_PART = (
    r"^(brand|manufacturer|maker?|marke|hersteller|marque|model|mpn|part) ?(name|no|nr|num|number)?$"
)
NAME_PARTS = ("given_name", "middle_name", "surname")
ADDRESS_PARTS = ("house_number", "address", "place", "region", "postcode")


@dataclass(frozen=True)
class Side:
    """One file's usable columns."""

    table: Table
    samples: dict[str, Sample]
    kinds: dict[str, str]

    def of_kind(self, names: list[str], *kinds: str) -> list[str]:
        return [name for kind in kinds for name in names if self.kinds[name] == kind]

    @cached_property
    def header_grams(self) -> dict[str, Grams]:
        return {name: _grams([sample.label]) for name, sample in self.samples.items()}

    @cached_property
    def value_grams(self) -> dict[str, Grams]:
        return {name: _grams(list(map(" ".join, sample.words))) for name, sample in self.samples.items()}


def pair_columns(a: Side, b: Side) -> list[Column]:
    """Columns named alike, then one column against several parts, then the likeliest of the rest."""
    named = {name_key(name): name for name in b.kinds}
    pairs = [
        ([name], [other])
        for name in a.kinds
        if (other := named.get(name_key(name))) and not _false_friends(a, name, b, other)
    ]

    def free(side: int) -> list[str]:
        taken = {name for pair in pairs for name in pair[side]}
        return [name for name in (a, b)[side].kinds if name not in taken]

    for whole, parts in ((0, 1), (1, 0)):
        full, split = (a, b)[whole], (a, b)[parts]
        for kind, pieces in (
            ("full_name", split.of_kind(free(parts), *NAME_PARTS)),
            ("birth_date", _birth_parts(split, free(parts))),
        ):
            found = full.of_kind(free(whole), kind)
            if found and len(pieces) > 1 and not split.of_kind(free(parts), kind):
                pairs.append((found[:1], pieces) if whole == 0 else (pieces, found[:1]))

    likeness = {(x, y): _likeness(a, x, b, y) for x in free(0) for y in free(1)}
    for (x, y), score in sorted(likeness.items(), key=lambda item: -item[1]):
        if score >= 0.55 and x in free(0) and y in free(1):
            pairs.append(([x], [y]))

    for pair in pairs:
        for whole, parts in ((0, 1), (1, 0)):
            full, split = (a, b)[whole], (a, b)[parts]
            if len(pair[whole]) == 1 and full.kinds[pair[whole][0]] == "address":
                inside = [
                    name
                    for name in split.of_kind(free(parts), *ADDRESS_PARTS)
                    if _is_inside(split.samples[name], full.samples[pair[whole][0]], split.kinds[name])
                ]
                pair[parts][:] = sorted(
                    pair[parts] + inside,
                    key=lambda name: (split.kinds[name] != "house_number", split.table.columns.index(name)),
                )
    pairs.sort(key=lambda pair: a.table.columns.index(pair[0][0]))
    return [Column(a=tuple(x), b=tuple(y)) for x, y in pairs]


def _false_friends(a: Side, x: str, b: Side, y: str) -> bool:
    """Two columns called "name" may hold a full name and a surname, and two called "field 1" anything."""
    kinds = {a.kinds[x], b.kinds[y]}
    return len(kinds) == 2 and (
        ("full_name" in kinds and bool(kinds & set(NAME_PARTS))) or _likeness(a, x, b, y) < 0.15
    )


def with_whole_births(columns: list[Column], a: Side) -> list[Column]:
    """Year, month and day as one date, whose slips are told better than three numbers'."""
    single = {column.a[0]: column for column in columns if len(column.a) == 1 and len(column.b) <= 1}
    parts = [single[name] for name in _birth_parts(a, list(single))]
    if not parts:
        return columns
    whole = Column(a=tuple(part.a[0] for part in parts), b=tuple(name for part in parts for name in part.b))
    return [whole if column == parts[0] else column for column in columns if column not in parts[1:]]


def with_whole_titles(columns: list[Column], a: Side, b: Side | None) -> list[Column]:
    """A product's name with its maker and model number, which one list has apart and the next within it."""
    title = next((column for column in columns if a.kinds[column.a[0]] == "title"), None)
    if title is None or about_people([a.kinds[column.a[0]] for column in columns]):
        return columns

    def parts(side: Side | None) -> list[str]:
        samples = side.samples.items() if side else ()
        return [name for name, sample in samples if re.search(_TITLE_PART, sample.label)]

    in_a, in_b = parts(a), parts(b)
    taken = [title, *(c for c in columns if set(c.a) & set(in_a) or set(c.b) & set(in_b))]
    whole = Column(
        a=tuple(dict.fromkeys([*(name for column in taken for name in column.a), *in_a])),
        b=tuple(dict.fromkeys([*(name for column in taken for name in column.b), *in_b])),
    )
    return [
        whole if column == title else column for column in columns if column == title or column not in taken
    ]


def _birth_parts(side: Side, names: list[str]) -> list[str]:
    """Year, month and day, if the file has all three."""
    parts = [name for name in side.of_kind(names, "birth_part") if "age" not in side.samples[name].label]
    years = [name for name in parts if side.samples[name].matching(r"\d{4}") > 0.5]
    rest = sorted(set(parts) - set(years), key=lambda name: side.samples[name].matching(r"1[3-9]|[23]\d"))
    return years + rest if len(years) == 1 and len(rest) == 2 else []


def _likeness(a: Side, x: str, b: Side, y: str) -> float:
    """From 0 to about 2: the same kind, like headers, and values made of the same pieces."""
    kinds = {a.kinds[x], b.kinds[y]}
    if kinds <= DATES:
        return 0.6 + (len(kinds) == 1) * ("birth_date" in kinds) - 0.2 * (kinds != {"birth_date"})
    headers = _cosine(a.header_grams[x], b.header_grams[y])
    values = _cosine(a.value_grams[x], b.value_grams[y])
    vague = kinds & {"category", "text", "number", "identifier", "birth_part"}
    if len(kinds) == 1 or kinds == {"title", "organisation"}:
        return (0.15 if vague else 0.55) + 0.5 * headers + values
    return 0.3 * headers + 0.8 * values


def _is_inside(part: Sample, whole: Sample, kind: str) -> bool:
    """Whether a one-line address also holds what the other file keeps in a column of its own."""
    if kind == "house_number":
        return whole.matching(r".*\d.*") > 0.5
    if kind == "postcode":
        return whole.matching(r"(?i).*(\D\d{4,6}\b|\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b).*") > 0.5
    vocabulary = {word for words in whole.words for word in words}
    return kind == "address" or part.share(vocabulary.issuperset) > 0.25


def _grams(texts: list[str]) -> Grams:
    counts = Counter(f" {text} "[start : start + 3] for text in texts for start in range(len(text)))
    total = counts.total()
    return {gram: math.sqrt(count / total) for gram, count in counts.items()}


def _cosine(one: Grams, other: Grams) -> float:
    return math.fsum(one[gram] * other[gram] for gram in one.keys() & other.keys())
