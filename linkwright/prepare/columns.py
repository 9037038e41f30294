"""Choosing the columns to compare: which are worth it, what each holds, and which of B's answers to A's."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.inputs import Inputs, joined
from linkwright.prepare import dates, name_order, stand_ins
from linkwright.prepare.kinds import DATES, KINDS
from linkwright.prepare.recognise import Sample, recognise
from linkwright.prepare.strings import Strings
from linkwright.prepare.words import fold, map_words
from linkwright.spec import Column, Spec
from linkwright.tables.table import Table, name_key
from linkwright.threads import in_parallel

SAMPLE_CELLS = 400  # Tells a share to within a few percent.
_NAME_PARTS = ("given_name", "middle_name", "surname")
_ADDRESS_PARTS = ("house_number", "address", "place", "region", "postcode")


@dataclass(frozen=True)
class _Side:
    """One file's usable columns."""

    table: Table
    samples: dict[str, Sample]
    kinds: dict[str, str]

    def of_kind(self, names: list[str], *kinds: str) -> list[str]:
        return [name for kind in kinds for name in names if self.kinds[name] == kind]


def choose_columns(inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
    """The spec's columns with their kinds told or, if it names none, every column that can be compared."""
    for column in spec.columns:
        if column.kind is not None and column.kind not in KINDS:
            raise InputError(f"There is no kind of column {column.kind!r}. Choose from: {', '.join(KINDS)}.")
    columns = _with_kinds(inputs, spec)
    address = next((column for column in columns if column.kind == "address"), None)
    if address and not any(column.kind for column in spec.columns):
        columns = _with_names_unswapped(columns, address, inputs.a)
    return tuple(_with_name_orders(_with_date_orders(column, inputs), address, inputs) for column in columns)


def _with_names_unswapped(columns: tuple[Column, ...], address: Column, table: Table) -> tuple[Column, ...]:
    kinds = [column.kind for column in columns]
    if not {"given_name", "surname"} <= set(kinds):
        return columns
    given, surname = columns[kinds.index("given_name")], columns[kinds.index("surname")]
    if not name_order.are_swapped(table, given.a, surname.a, address.a):
        return columns
    swapped = {given.a: given.replace(kind="surname"), surname.a: surname.replace(kind="given_name")}
    return tuple(swapped.get(column.a, column) for column in columns)


def _with_name_orders(column: Column, address: Column | None, inputs: Inputs) -> Column:
    if column.kind != "full_name":
        return column
    homes = (address.a, address.b or address.a) if address else ((), ())
    for setting, table, names, home in zip(
        ("name_order", "name_order_b"), inputs.tables, (column.a, column.b), homes, strict=False
    ):
        if getattr(column, setting) is None:
            first = name_order.surname_is_first(table, names or column.a, home)
            column = column.replace(**{setting: "surname-first" if first else "given-first"})
    return column


def _with_date_orders(column: Column, inputs: Inputs) -> Column:
    if column.kind not in DATES:
        return column
    for setting, table, names in zip(
        ("date_order", "date_order_b"), inputs.tables, (column.a, column.b), strict=False
    ):
        if getattr(column, setting) is None:
            column = column.replace(**{setting: date_order(table, names or column.a)[0]})
    return column


def date_order(table: Table, names: tuple[str, ...]) -> tuple[dates.Order, bool]:
    """Whether a column's day or month comes first, and whether that had to be assumed."""
    return dates.tell_order(joined(table, names))


def _with_kinds(inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
    if spec.columns and all(column.kind for column in spec.columns):
        return spec.columns
    a = _side(inputs.a, spec.id_a, spec)
    b = None if inputs.b is None else _side(inputs.b, spec.id_b or spec.id_a, spec)
    if spec.columns:
        return tuple(column if column.kind else _with_kind(column, a, b) for column in spec.columns)
    columns = [Column(a=(name,)) for name in a.kinds] if b is None else _pair(a, b)
    columns = [
        _with_kind(column, a, b)
        for column in _with_whole_births(columns, a)
        if not _numbers_rows(column, a, b)
    ]
    if not columns:
        files = inputs.a.name if inputs.b is None else f"{inputs.a.name} and {inputs.b.name}"
        raise InputError(
            f"Found nothing to compare in {files}. Choose the columns that hold the same things."
        )
    return tuple(columns)


def sample(table: Table, names: tuple[str, ...]) -> Sample | None:
    """Cells chosen by their hash, so that the rows' order has no say. None for an empty column."""
    cells = joined(table, names).combine_chunks()
    strings = Strings.of(cells)
    filled = np.flatnonzero(strings.lengths)
    hashes = strings.hashes()[filled]
    ordered = np.sort(hashes)
    if not len(ordered):
        return None
    first = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    drawn = ordered[np.linspace(0, len(ordered) - 1, min(SAMPLE_CELLS, len(ordered))).astype(int)]
    wanted, times = np.unique(drawn, return_counts=True)
    found = np.flatnonzero(pc.is_in(pa.array(hashes), pa.array(wanted)))
    rows = np.empty(len(wanted), int)
    rows[np.searchsorted(wanted, hashes[found])] = filled[found]
    chosen = cells.take(np.repeat(rows, times))
    folded = map_words(chosen, fold)
    real = chosen.filter(~stand_ins.listed(folded, "category") & (Strings.of(folded).lengths > 0)).to_pylist()
    return (
        Sample(" + ".join(names), real, len(first) / len(filled), len(filled) / len(cells)) if real else None
    )


def _side(table: Table, id_column: str | None, spec: Spec) -> _Side:
    reserved = {table.find(name) for name in (id_column, spec.truth_column) if name}
    names = [name for name in table.columns if name not in reserved]
    samples = {s.header: s for s in in_parallel(lambda name: sample(table, (name,)), names) if s}
    return _Side(table, samples, recognise(list(samples.values())))


def _with_kind(column: Column, a: _Side, b: _Side | None) -> Column:
    sides = [(a, column.a)] if b is None else [(a, column.a), (b, column.b or column.a)]
    for side, names in sides:
        joined(side.table, names)  # Refuses a name that the file lacks.
    kinds = [
        [side.kinds.get(side.table.find(name) or "", "category") for name in names] for side, names in sides
    ]
    for parts in kinds:
        if len(parts) > 1:
            whole = "address" if set(parts) <= set(_ADDRESS_PARTS) else "text"
            whole = "birth_date" if set(parts) == {"birth_part"} else whole
            return column.replace(kind="full_name" if set(parts) <= set(_NAME_PARTS) else whole)
    # Of two opinions, the more specific wins.
    return column.replace(kind=min((parts[0] for parts in kinds), key=list(KINDS).index))


def _numbers_rows(column: Column, a: _Side, b: _Side | None) -> bool:
    """Whether a column only counts the rows. A member number that both files share is no such column."""
    sides = [(a, column.a[0])] if b is None else [(a, column.a[0]), (b, (column.b or column.a)[0])]
    for side, name in sides:
        found = side.samples[name]
        if found.distinct < 1 or found.matching(r"\D{0,8}\d{1,15}") < 1:
            return False
        digits = pc.replace_substring_regex(side.table.column(name), r"\D", "")
        numbers = (
            pc.utf8_slice_codeunits(digits.filter(pc.not_equal(digits, "")), -15).cast(pa.int64()).to_numpy()
        )
        if len(numbers) < 3 or np.ptp(numbers) >= (1.5 if b is None else 1) * len(numbers):
            return False
    return True


def _pair(a: _Side, b: _Side) -> list[Column]:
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
            ("full_name", split.of_kind(free(parts), *_NAME_PARTS)),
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
                    for name in split.of_kind(free(parts), *_ADDRESS_PARTS)
                    if _is_inside(split.samples[name], full.samples[pair[whole][0]], split.kinds[name])
                ]
                pair[parts][:] = sorted(
                    pair[parts] + inside,
                    key=lambda name: (split.kinds[name] != "house_number", split.table.columns.index(name)),
                )
    pairs.sort(key=lambda pair: a.table.columns.index(pair[0][0]))
    return [Column(a=tuple(x), b=tuple(y)) for x, y in pairs]


def _false_friends(a: _Side, x: str, b: _Side, y: str) -> bool:
    """Two columns called "name" may hold a full name and a surname, and two called "field 1" anything."""
    kinds = {a.kinds[x], b.kinds[y]}
    return len(kinds) == 2 and (
        ("full_name" in kinds and bool(kinds & set(_NAME_PARTS))) or _likeness(a, x, b, y) < 0.15
    )


def _with_whole_births(columns: list[Column], a: _Side) -> list[Column]:
    """Year, month and day as one date, whose slips are told better than three numbers'."""
    single = {column.a[0]: column for column in columns if len(column.a) == 1 and len(column.b) <= 1}
    parts = [single[name] for name in _birth_parts(a, list(single))]
    if not parts:
        return columns
    whole = Column(a=[part.a[0] for part in parts], b=[name for part in parts for name in part.b])
    return [whole if column == parts[0] else column for column in columns if column not in parts[1:]]


def _birth_parts(side: _Side, names: list[str]) -> list[str]:
    """Year, month and day, if the file has all three."""
    parts = [name for name in side.of_kind(names, "birth_part") if "age" not in side.samples[name].label]
    years = [name for name in parts if side.samples[name].matching(r"\d{4}") > 0.5]
    rest = sorted(set(parts) - set(years), key=lambda name: side.samples[name].matching(r"1[3-9]|[23]\d"))
    return years + rest if len(years) == 1 and len(rest) == 2 else []


def _likeness(a: _Side, x: str, b: _Side, y: str) -> float:
    """From 0 to about 2: the same kind, like headers, and values made of the same pieces."""
    one, other = a.samples[x], b.samples[y]
    kinds = {a.kinds[x], b.kinds[y]}
    if kinds <= DATES:
        return 0.6 + (len(kinds) == 1) * ("birth_date" in kinds) - 0.2 * (kinds != {"birth_date"})
    headers = _cosine(_grams([one.label]), _grams([other.label]))
    values = _cosine(*(_grams([" ".join(words) for words in found.words]) for found in (one, other)))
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


def _grams(texts: list[str]) -> Counter[str]:
    return Counter(f" {text} "[start : start + 3] for text in texts for start in range(len(text)))


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    shared = sum(math.sqrt(count * other[gram]) for gram, count in one.items())
    return shared / max(math.sqrt(one.total() * other.total()), 1)
