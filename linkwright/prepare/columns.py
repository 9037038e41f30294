"""Choosing the columns to compare: which are worth it, what each holds, and in what order its parts come."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.inputs import Inputs, joined
from linkwright.prepare import dates, name_order, stand_ins
from linkwright.prepare.kinds import DATES, KINDS
from linkwright.prepare.pairing import (
    ADDRESS_PARTS,
    NAME_PARTS,
    Side,
    pair_columns,
    with_whole_births,
    with_whole_titles,
)
from linkwright.prepare.recognise import Sample, recognise
from linkwright.prepare.strings import Strings
from linkwright.prepare.words import fold, map_words
from linkwright.spec import Column, Spec
from linkwright.tables.table import Table
from linkwright.threads import in_parallel

_OF_A_REVIEW = ("reviewed_by", "reviewed_at")  # An earlier result's columns, which say nothing of a row.
SAMPLE_CELLS = 400  # Tells a share to within a few percent.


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
    columns = [Column(a=(name,)) for name in a.kinds] if b is None else pair_columns(a, b)
    columns = [
        _with_kind(column, a, b)
        for column in with_whole_titles(with_whole_births(columns, a), a, b)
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


def _side(table: Table, id_column: str | None, spec: Spec) -> Side:
    reserved = {table.find(name) for name in (id_column, spec.truth_column, *_OF_A_REVIEW) if name}
    names = [name for name in table.columns if name not in reserved]
    samples = {s.header: s for s in in_parallel(lambda name: sample(table, (name,)), names) if s}
    return Side(table, samples, recognise(list(samples.values())))


def _with_kind(column: Column, a: Side, b: Side | None) -> Column:
    sides = [(a, column.a)] if b is None else [(a, column.a), (b, column.b or column.a)]
    for side, names in sides:
        joined(side.table, names)  # Refuses a name that the file lacks.
    kinds = [
        [side.kinds.get(side.table.find(name) or "", "category") for name in names] for side, names in sides
    ]
    for parts in kinds:
        if len(parts) > 1:
            whole = "address" if set(parts) <= set(ADDRESS_PARTS) else "text"
            whole = "title" if kinds[0][0] == "title" else whole
            whole = "birth_date" if set(parts) == {"birth_part"} else whole
            return column.replace(kind="full_name" if set(parts) <= set(NAME_PARTS) else whole)
    # Of two opinions, the more specific wins.
    return column.replace(kind=min((parts[0] for parts in kinds), key=list(KINDS).index))


def _numbers_rows(column: Column, a: Side, b: Side | None) -> bool:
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
