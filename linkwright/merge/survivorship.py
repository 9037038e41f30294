"""Survivorship: the merged list, with one row per entity, each cell's source, and the values that lost."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.core.threads import in_parallel
from linkwright.decide.classify import Decided
from linkwright.errors import InputError
from linkwright.merge import recency, totals
from linkwright.merge.columns import AS_OF, MergedColumn
from linkwright.merge.contest import Contest, Values
from linkwright.merge.distinct_values import distinct_values
from linkwright.merge.layout import Origin, blanks
from linkwright.sources.inputs import Inputs
from linkwright.spec import TOTAL_RULES


@dataclass(frozen=True)
class Filled:
    """One column of the merged list."""

    column: MergedColumn
    written: pa.ChunkedArray  # For each row.
    cells: pa.ChunkedArray  # For each entity.
    source: np.ndarray  # For each entity, the row that its cell came from. With keep-all, the last of them.
    lost: np.ndarray  # The rows whose value is not in their entity's cell.
    all_sources: pa.LargeListArray | None = None  # With keep-all or a total: each entity's rows that count.
    is_edited: np.ndarray | None = None  # For each entity, if any cell was typed over.


def merge(
    inputs: Inputs, decided: Decided, columns: list[MergedColumn], *, held: bool = False
) -> list[Filled]:
    """Fill each column. An empty cell or a placeholder never beats a real value, except within an address.

    If an update's master has `held` the new file before, the default rules leave its values alone.
    """
    scope = inputs.scope
    contest = Contest(decided, scope, held)
    values = in_parallel(lambda column: Values(column, column.cells(inputs), contest), columns)
    tie_breaker = next((column.name for column in columns if column.is_event_date), None)
    dated = {tie_breaker, *(column.rule.by for column in columns)}
    moments = {
        each.column.name: recency.moments(each.column, each.written, scope)
        for each in values
        if each.column.name in dated
    }
    tie_dates = moments[tie_breaker][contest.rows] if tie_breaker else None
    # The parts of an address are filled together, and every other column alone.
    groups: dict[tuple[str | None, str | None], list[Values]] = defaultdict(list)
    for each in values:
        groups[each.column.address, None if each.column.address else each.column.name].append(each)
    first_rows = decided.members[decided.starts]

    def fill(parts: list[Values]) -> tuple[list[Filled], np.ndarray]:
        """Return columns that come from one row and, under `newest`, the moment of each entity's value."""
        column = parts[0].column
        if column.rule.rule == "keep-all":
            return [_with_every_value(parts[0], decided, scope)], first_rows
        if column.rule.rule in TOTAL_RULES:
            return [_with_total(parts[0], inputs, decided, held)], first_rows
        newness = moments[column.rule.by] if column.rule.by else np.zeros(inputs.scope.rows, np.int64)
        if column.rule.rule in ("min", "max"):
            newness = totals.ranks(inputs, column, parts[0].written)
        if column.as_of:
            newness = recency.value_moments(column.as_of.cells(inputs), newness)
        chosen = contest.choose_value(parts, newness[contest.rows], tie_dates)
        winner = contest.choose_spelling(parts, chosen)
        source, dating = first_rows.copy(), first_rows.copy()
        source[contest.entities], dating[contest.entities] = contest.rows[winner], contest.rows[chosen]
        filled = []
        for part in parts:
            lost = (part.length > 0) & (part.spelling != part.spelling[winner][contest.entity])
            filled.append(
                Filled(part.column, part.written, part.written.take(source), source, contest.rows[lost])
            )
        return filled, newness[dating]

    outcomes = in_parallel(fill, groups.values())
    by_name = {each.column.name: each for filled, _ in outcomes for each in filled}
    own_dates = [
        _own_dates(filled, kept_moments, by_name)
        for filled, kept_moments in outcomes
        if filled[0].column.rule.by not in (None, filled[0].column.name)
    ]
    return [by_name[column.name] for column in columns] + [each for each in own_dates if each]


def check_rules(inputs: Inputs, columns: list[MergedColumn]) -> None:
    dated = {column.rule.by for column in columns}
    for column in columns:
        if column.name in dated and not recency.holds_dates(inputs, column):
            raise InputError(f"{column.name} holds no dates, so it can't say which row is the newest.")
        totals.check(inputs, column)


def _with_total(values: Values, inputs: Inputs, decided: Decided, held: bool) -> Filled:
    """Add or count a column's cells. A file that the master has `held` before is in its totals already."""
    column, written, scope = values.column, values.written, inputs.scope
    counted = scope.source == 0 if held and column.names[0] else np.ones(scope.rows, bool)
    if column.rule.rule == "sum":
        cells, is_in_total, lost = totals.sums(column, written, decided.entity, scope, counted)
    else:
        masters = scope.sizes[0] if column.follows_master else 0
        cells, is_in_total = totals.counts(column, written, decided.entity, masters, counted)
        lost = np.empty(0, np.int64)
    rows = decided.members[is_in_total[decided.members]]
    offsets = np.searchsorted(decided.entity[rows], np.arange(len(decided.sizes) + 1))
    source = decided.members[decided.starts]
    source[decided.entity[is_in_total]] = np.flatnonzero(is_in_total)
    all_sources = pa.LargeListArray.from_arrays(offsets, rows)
    return Filled(column, written, pa.chunked_array([cells]), source, lost, all_sources)


def _with_every_value(values: Values, decided: Decided, scope: Scope) -> Filled:
    cells, sources, lost = distinct_values(values.column, values.written, decided, scope)
    last = sources.values.to_numpy()[sources.offsets.to_numpy()[1:] - 1]
    return Filled(values.column, values.written, pa.chunked_array([cells]), last, lost, sources)


def _own_dates(parts: list[Filled], kept_moments: np.ndarray, by_name: dict[str, Filled]) -> Filled | None:
    """Return a column with the date of each newest value that the merged list's date column would misdate.

    A newer row with a blank address moves the date on and leaves the address. The next update must
    still know how old the address is. None if no entity needs it.
    """
    column, source = parts[0].column, parts[0].source
    dates = by_name[column.rule.by or ""]
    has_value = np.any([pc.not_equal(part.cells, "").to_numpy() for part in parts], axis=0)
    misdated = has_value & (kept_moments != recency.moments_in(dates.column, dates.cells))
    if not misdated.any() or column.name + AS_OF in by_name:
        return None
    cells = pc.replace_with_mask(blanks(len(source)), misdated, recency.moment_texts(kept_moments[misdated]))
    own = replace(column, name=column.name + AS_OF, origins=(Origin(),) * len(column.origins), address=None)
    return Filled(own, dates.written, pa.chunked_array([cells]), source, source[:0])
