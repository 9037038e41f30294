"""The schema: the columns to compare, each with its type and the order of its parts in each source."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.levels.by_metric import metric_comparison
from linkwright.schema import COLUMN_TYPES, choosable_types, name_order, plain_type, reasons, type_named
from linkwright.schema.align import align
from linkwright.schema.column_type import ColumnType
from linkwright.schema.evidence import Aligned, Evidence
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import Proposal
from linkwright.schema.selection import left_out
from linkwright.schema.subject import with_subject
from linkwright.schema.whole_names import with_whole_name
from linkwright.schema.wholes import with_wholes
from linkwright.sources.sources import Sources, joined
from linkwright.spec import Choice, Column, SourceColumn, Spec
from linkwright.text import dates

# An earlier result's columns, which say nothing of a row.
_OWN_COLUMNS = ("reviewed_by", "reviewed_at", "geocode_precision", "geocode_probability")
COUNTED_ROWS = "rows counted"  # Starts the header of another: see `merge.counted_rows`.


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]  # Each has its `kind`, and its date or name order in each source.

    @property
    def types(self) -> list[ColumnType]:
        return [type_named(column.kind) for column in self.columns]


def compared_by(kind: ColumnType, metric: Choice | None) -> ColumnType:
    """Return the type with the user's metric, if there is one, in place of its own comparison."""
    return replace(kind, comparison=metric_comparison(metric)) if metric else kind


class ColumnChoice(NamedTuple):
    columns: tuple[Column, ...]
    reasons: tuple[reasons.ColumnReason, ...]  # For every column of every source, unless the spec chose.


def choose_columns(sources: Sources, spec: Spec) -> tuple[Column, ...]:
    """Return the spec's columns with all that is open filled in, or else every column worth comparing."""
    return read_columns(sources, spec).columns


def read_columns(sources: Sources, spec: Spec) -> ColumnChoice:
    """Return what `choose_columns` does, and why each column is compared or left out."""
    known = [kind.name for kind in choosable_types()]
    for column in spec.columns:
        if column.kind is not None and column.kind not in known:
            raise InputError(f"There is no kind of column {column.kind!r}. Choose from: {', '.join(known)}.")
    columns, why = (_with_types(sources, spec), ()) if spec.columns else _chosen(sources, spec)
    address = next(iter(_with_meaning(columns, Meaning.ADDRESS)), None)
    if address and not any(column.kind for column in spec.columns):
        columns = _with_names_unswapped(columns, address, sources)
    return ColumnChoice(tuple(_with_orders(column, address, sources) for column in columns), why)


def _chosen(sources: Sources, spec: Spec) -> ColumnChoice:
    """Type and pair the columns, decide what the rows are about, and keep what identifies them."""
    typed, verdicts = [], {}
    for source, table in enumerate(sources.tables):
        usable = table.columns_except(spec.id_of(source) or spec.id_a, spec.truth_column, *_OWN_COLUMNS)
        usable = [name for name in usable if not lists_counted_rows(name)]
        typed.append(TypedTable.of(table, usable).narrowed(len(sources.tables)))
        for name in table.columns:
            text = _why_unused(name, typed[-1]) if name in usable else reasons.RESERVED
            verdicts[source, name] = reasons.ColumnReason(source, name, False, text)

    def record(names: Aligned, is_compared: bool, text: str) -> None:
        for source, own in enumerate(names):
            for name in own:
                verdicts[source, name] = reasons.ColumnReason(source, name, is_compared, text)

    evidence = Evidence(typed, sources.scope.within)
    aligned = with_wholes(align(typed, sources.scope.within, evidence), typed)
    proposals = []
    for names in aligned:
        if _is_row_counter(names, typed):
            record(names, False, reasons.COUNTS_ROWS)
        elif len(typed) != 2 or all(names):
            proposals.append(Proposal.of(names, typed, evidence))
    if not proposals:
        files = " and ".join(table.name for table in sources.tables)
        raise InputError(
            f"Found nothing to compare in {files}. Choose the columns that hold the same things."
        )
    proposals = with_whole_name(with_subject(proposals, evidence), typed, evidence)
    dropped = left_out(proposals, evidence)
    for each in proposals:
        record(each.names, each not in dropped, dropped.get(each) or reasons.why_compared(each))
    columns = tuple(
        Column.of([SourceColumn(names=own) for own in each.names], kind=each.kind.name)
        for each in proposals
        if each not in dropped
    )
    return ColumnChoice(columns, tuple(verdicts.values()))


def _why_unused(name: str, source: TypedTable) -> str:
    if name not in source.samples:
        return reasons.EMPTY
    return reasons.UNPAIRED if name in source.types else reasons.ENOUGH_OTHERS


def _with_types(sources: Sources, spec: Spec) -> tuple[Column, ...]:
    """Return the columns that the user chose, with a type for each that has none."""
    if all(column.kind for column in spec.columns):
        return spec.columns
    typed = []
    for source, table in enumerate(sources.tables):
        wanted = [table.spelling(name) for column in spec.columns for name in column.names_in(source)]
        typed.append(TypedTable.of(table, list(dict.fromkeys(wanted))))
    evidence = Evidence([each.narrowed(len(typed)) for each in typed], sources.scope.within)
    aligned = [
        tuple(
            tuple(found for name in column.names_in(at) if (found := source.table.find(name)) in source.types)
            for at, source in enumerate(typed)
        )
        for column in spec.columns
    ]
    proposals = []
    for column, names in zip(spec.columns, aligned, strict=True):
        if any(names):
            proposal = Proposal.of(names, typed, evidence)
            proposals.append(proposal.typed(COLUMN_TYPES[column.kind]) if column.kind else proposal)
    kinds = {each.names: each.kind for each in with_subject(proposals, evidence)}
    return tuple(
        column if column.kind else column.replace(kind=kinds.get(names, plain_type()).name)
        for column, names in zip(spec.columns, aligned, strict=True)
    )


def _is_row_counter(column: Aligned, typed: list[TypedTable]) -> bool:
    """Return whether a column only counts the rows. A member number that the files share does more."""
    holders = [(side, names[0]) for side, names in zip(typed, column, strict=True) if names]
    for side, name in holders:
        sample = side.samples[name]
        if sample.distinct < 1 or sample.matching(r"\D{0,8}\d{1,15}") < 1:
            return False
        digits = pc.replace_substring_regex(side.table.column(name), r"\D", "")
        digits = pc.utf8_slice_codeunits(digits.filter(pc.not_equal(digits, "")), -15)
        numbers = digits.cast(pa.int64()).to_numpy()
        if len(numbers) < 3 or np.ptp(numbers) >= (1.5 if len(holders) == 1 else 1) * len(numbers):
            return False
    return True


def _with_meaning(columns: tuple[Column, ...], meaning: Meaning) -> list[Column]:
    return [column for column in columns if type_named(column.kind).meaning is meaning]


def _with_names_unswapped(
    columns: tuple[Column, ...], address: Column, sources: Sources
) -> tuple[Column, ...]:
    given_names, surnames = (
        _with_meaning(columns, Meaning.GIVEN_NAME),
        _with_meaning(columns, Meaning.SURNAME),
    )
    if not (given_names and surnames):
        return columns
    given, surname = given_names[0], surnames[0]
    # A street without its number is shared by strangers, and so by the common given names.
    numbers = [name for each in _with_meaning(columns, Meaning.HOUSE_NUMBER) for name in each.names_in(0)]
    names = given.names_in(0), surname.names_in(0), (*numbers, *address.names_in(0))
    if not (all(names) and name_order.are_swapped(sources.tables[0], *names)):
        return columns
    swapped = {
        given.label: given.replace(kind=surname.kind),
        surname.label: surname.replace(kind=given.kind),
    }
    return tuple(swapped.get(column.label, column) for column in columns)


def _with_orders(column: Column, address: Column | None, sources: Sources) -> Column:
    """Return the column with the order of its date's or its name's parts told for each source."""
    kind = type_named(column.kind)
    for source, table in enumerate(sources.tables):
        own = column.in_source(source)
        if own.names and kind.is_date and not own.date_order:
            own = own.replace(date_order=dates.tell_order(joined(table, own.names))[0])
        elif own.names and kind.meaning is Meaning.FULL_NAME and not own.name_order:
            homes = address.names_in(source) if address else ()
            is_reversed = name_order.surname_is_first(table, own.names, homes)
            own = own.replace(name_order="surname-first" if is_reversed else "given-first")
        else:
            continue
        column = column.with_source(source, own, len(sources.tables))
    return column


def lists_counted_rows(name: str) -> bool:
    """Return whether a column is one in which a merged list records the rows of its totals."""
    return name.lower().startswith((f"{COUNTED_ROWS} (sum of ", f"{COUNTED_ROWS} (count of "))
