"""Survivorship: the merged list, with one row per entity, each cell's source, and the values that lost."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.partitions import partitioned
from linkwright.core.spill import set_aside, taken
from linkwright.decide.classify import Decided
from linkwright.errors import InputError
from linkwright.merge import recency, totals
from linkwright.merge.columns import AS_OF, MergedColumn
from linkwright.merge.conflicts import Conflicts, Spellings, Values
from linkwright.merge.distinct_values import distinct_values
from linkwright.merge.layout import Origin
from linkwright.sources.inputs import Inputs
from linkwright.spec import TOTAL_RULES
from linkwright.tables.cells import blanks, is_filled, lists_by_group

_BYTES_PER_ROW = 60  # While one column, or one address, is being filled.


@dataclass(frozen=True)
class FilledColumn:
    """One column of the merged list."""

    column: MergedColumn
    written: pa.ChunkedArray  # For each row.
    cells: pa.ChunkedArray  # For each entity.
    source: np.ndarray  # For each entity, the row that its cell came from. With keep-all, the last of them.
    lost: np.ndarray  # The rows whose value is not in their entity's cell.
    all_sources: pa.LargeListArray | None = None  # With keep-all or a total: each entity's rows that count.
    is_edited: np.ndarray | None = None  # For each entity, if any cell was typed over.


def merge(
    inputs: Inputs, decided: Decided, columns: list[MergedColumn], sent_again: np.ndarray, *, held: bool
) -> list[FilledColumn]:
    """Fill each column. An empty cell or a placeholder never beats a real value, except within an address.

    An update's rows that are `sent_again` are in the master's totals already. If the master has `held` the
    whole new file before, the default rules leave its values alone.
    """
    scope = inputs.scope
    tie_breaker = next((column.name for column in columns if column.is_event_date), None)
    dated = {tie_breaker, *(column.rule.by for column in columns)}
    moments = {
        column.name: set_aside(recency.moments(column, column.cells(inputs), scope))
        for column in columns
        if column.name in dated
    }
    # The parts of an address are filled together, as are numbered phones or e-mails, and any other alone.
    groups: dict[tuple[str | None, ...], list[MergedColumn]] = defaultdict(list)
    for column in columns:
        together = column.address, column.slot_of
        groups[together if any(together) else (column.name,)].append(column)
    first_rows, _ = decided.members[decided.starts], decided.grouped_rows  # Made before the threads start.

    def fill(group: list[MergedColumn]) -> tuple[list[FilledColumn], np.ndarray]:
        """Return columns that come from one row and, under `newest`, the moment of each entity's value."""
        column, no_moments = group[0], np.empty(0, np.int64)
        if column.rule.rule == "keep-all":
            return _with_every_value(group, inputs, decided), no_moments
        if column.rule.rule in TOTAL_RULES:
            return [_with_total(column, inputs, decided, sent_again)], no_moments
        measure = _measure(column, inputs, moments)
        dates = moments[tie_breaker] if tie_breaker else None
        spellings = [Spellings(each, each.cells(inputs)) for each in group]
        traits = [each.codes for each in spellings] + [each for each in (measure, dates) if each is not None]
        conflicts = Conflicts(decided, scope, held, traits)
        parts = [Values(each, conflicts) for each in spellings]
        measures = np.zeros(len(conflicts.rows), np.int64) if measure is None else measure[conflicts.rows]
        chosen = conflicts.choose_value(parts, measures, None if dates is None else dates[conflicts.rows])
        winner = conflicts.choose_spelling(parts, chosen)
        source = first_rows.copy()
        source[conflicts.entities] = conflicts.rows[winner]
        source, filled = set_aside(source), []
        for each, part in zip(spellings, parts, strict=True):
            lost = (part.length > 0) & (part.spelling != part.spelling[winner][conflicts.entity])
            written, cells = pa.chunked_array([each.written]), pa.chunked_array([taken(each.written, source)])
            filled.append(FilledColumn(part.column, written, cells, source, set_aside(conflicts.rows[lost])))
        if measure is None:
            return filled, no_moments
        kept_moments = measure[first_rows]
        kept_moments[conflicts.entities] = measures[chosen]
        return filled, kept_moments

    def arrays_of(group: list[MergedColumn]) -> tuple[list[dict[str, Any]], np.ndarray]:
        """Return what `fill` does without the columns' declarations, which can't pass between workers."""
        filled, kept_moments = fill(group)
        arrays = [{name: value for name, value in vars(each).items() if name != "column"} for each in filled]
        return arrays, kept_moments

    # An address takes longest, so it starts first.
    longest_first = sorted(groups.values(), key=len, reverse=True)
    arrays = partitioned("merging", arrays_of, longest_first, bytes_each=_BYTES_PER_ROW * scope.rows)
    by_name: dict[str, FilledColumn] = {}
    moments_by_name = {}
    for group, (filled, kept_moments) in zip(longest_first, arrays, strict=True):
        by_name |= {each.name: FilledColumn(each, **own) for each, own in zip(group, filled, strict=True)}
        moments_by_name[group[0].name] = kept_moments
    own_dates = [
        _own_dates([by_name[each.name] for each in group], moments_by_name[group[0].name], by_name)
        for group in groups.values()
        if group[0].rule.by not in (None, group[0].name)
    ]
    return [by_name[column.name] for column in columns] + [each for each in own_dates if each]


def _measure(column: MergedColumn, inputs: Inputs, moments: dict[str, np.ndarray]) -> np.ndarray | None:
    """Return, for each row, what a rule of dates or of numbers goes by. Other rules have nothing."""
    measure = moments[column.rule.by] if column.rule.by else None
    if column.rule.rule in ("min", "max"):
        measure = totals.ranks(inputs, column, column.cells(inputs))
    if column.as_of:
        undated = np.zeros(inputs.scope.rows, np.int64) if measure is None else measure
        return recency.value_moments(column.as_of.cells(inputs), undated)
    return measure


def check_rules(inputs: Inputs, columns: list[MergedColumn]) -> None:
    dated = {column.rule.by for column in columns}
    for column in columns:
        if column.name in dated and not recency.holds_dates(inputs, column):
            raise InputError(f"{column.name} holds no dates, so it can't say which row is the newest.")
        totals.check(inputs, column)


def _with_total(
    column: MergedColumn, inputs: Inputs, decided: Decided, sent_again: np.ndarray
) -> FilledColumn:
    """Add or count a column's cells."""
    written, scope = column.cells(inputs), inputs.scope
    counted = np.ones(scope.rows, bool)
    if column.names[0]:  # A column that is new to the master holds no row yet.
        counted[sent_again] = False
    if column.rule.rule == "sum":
        cells, is_in_total, lost = totals.sums(column, written, decided.entity, scope, counted)
    else:
        masters = scope.sizes[0] if column.follows_master else 0
        cells, is_in_total = totals.counts(column, written, decided.entity, masters, counted)
        lost = np.empty(0, np.int64)
    rows = decided.members[is_in_total[decided.members]]
    source = decided.members[decided.starts]
    source[decided.entity[is_in_total]] = np.flatnonzero(is_in_total)
    all_sources = lists_by_group(rows, decided.entity[rows], len(decided.sizes))
    return FilledColumn(column, written, pa.chunked_array([cells]), source, lost, all_sources)


def _with_every_value(columns: list[MergedColumn], inputs: Inputs, decided: Decided) -> list[FilledColumn]:
    written, filled = [column.cells(inputs) for column in columns], []
    found = distinct_values(columns[0], written, decided, inputs.scope)
    for column, own, (cells, sources, lost) in zip(columns, written, found, strict=True):
        last, rows = decided.members[decided.starts], sources.values.to_numpy()
        last[decided.entity[rows]] = rows
        filled.append(FilledColumn(column, own, pa.chunked_array([cells]), last, lost, sources))
    return filled


def _own_dates(
    parts: list[FilledColumn], kept_moments: np.ndarray, by_name: dict[str, FilledColumn]
) -> FilledColumn | None:
    """Return a column with the date of each newest value that the merged list's date column would misdate.

    A newer row with a blank address moves the date on and leaves the address. The next update must
    still know how old the address is. None if no entity needs it.
    """
    column, source = parts[0].column, parts[0].source
    dates = by_name[column.rule.by or ""]
    has_value = np.any([is_filled(part.cells) for part in parts], axis=0)
    misdated = has_value & (kept_moments != recency.moments_in(dates.column, dates.cells))
    if not misdated.any() or column.name + AS_OF in by_name:
        return None
    cells = pc.replace_with_mask(blanks(len(source)), misdated, recency.moment_texts(kept_moments[misdated]))
    own = replace(column, name=column.name + AS_OF, origins=(Origin(),) * len(column.origins), address=None)
    return FilledColumn(own, dates.written, pa.chunked_array([cells]), source, source[:0])
