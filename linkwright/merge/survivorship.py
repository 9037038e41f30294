"""The merged list: one row per entity, each cell's source, and the values that lost."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.core.threads import in_parallel
from linkwright.decide.classify import Decided
from linkwright.errors import InputError
from linkwright.merge import opt_outs, recency
from linkwright.merge.columns import AS_OF, MergedColumn
from linkwright.merge.distinct_values import distinct_values
from linkwright.merge.equivalence import lost_zeros, value_codes
from linkwright.merge.layout import Origin, blanks
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.placeholders import written_placeholders
from linkwright.sources.inputs import Inputs


@dataclass(frozen=True)
class Filled:
    """One column of the merged list."""

    column: MergedColumn
    written: pa.ChunkedArray  # For each row.
    cells: pa.ChunkedArray  # For each entity.
    source: np.ndarray  # For each entity, the row that its cell came from. With keep-all, the last of them.
    lost: np.ndarray  # The rows whose value is not in their entity's cell.
    all_sources: pa.LargeListArray | None = None  # With keep-all: for each entity, the row of each value.


def merge(
    inputs: Inputs, decided: Decided, columns: list[MergedColumn], *, held: bool = False
) -> list[Filled]:
    """An empty cell or a stand-in never beats a real value, except to keep an address whole.

    If an update's master has `held` the new file before, the default rules leave its values alone.
    """
    scope = inputs.scope
    contest = _Contest(decided, scope, held)
    values = in_parallel(lambda column: _Values(column, column.cells(inputs), contest), columns)
    tie_breaker = next((column.name for column in columns if column.kind == "date"), None)
    dated = {tie_breaker, *(column.rule.by for column in columns)}
    moments = {
        each.column.name: recency.moments(each.column, each.written, scope)
        for each in values
        if each.column.name in dated
    }
    recent = [moments[tie_breaker][contest.rows]] if tie_breaker else []
    groups: dict[tuple[str | None, str | None], list[_Values]] = defaultdict(list)
    for each in values:
        groups[each.column.address, None if each.column.address else each.column.name].append(each)
    first_rows = decided.members[decided.starts]

    def fill(parts: list[_Values]) -> tuple[list[Filled], np.ndarray]:
        """The columns that come from one row and, under `newest`, the moment of each entity's value."""
        column = parts[0].column
        if column.rule.rule == "keep-all":
            return [_with_every_value(parts[0], decided, scope)], first_rows
        newness = moments[column.rule.by] if column.rule.by else np.zeros(inputs.scope.rows, np.int64)
        if column.as_of:
            newness = recency.value_moments(column.as_of.cells(inputs), newness)
        chosen = contest.choose_value(parts, newness[contest.rows], recent)
        winner = contest.choose_spelling(parts, chosen)
        source, dating = first_rows.copy(), first_rows.copy()
        source[contest.entities], dating[contest.entities] = contest.rows[winner], contest.rows[chosen]
        filled = []
        for part in parts:
            lost = (part.length > 0) & (part.codes != part.codes[winner][contest.owner])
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


def _with_every_value(values: "_Values", decided: Decided, scope: Scope) -> Filled:
    cells, sources, lost = distinct_values(values.column, values.written, decided, scope)
    last = sources.values.to_numpy()[sources.offsets.to_numpy()[1:] - 1]
    return Filled(values.column, values.written, pa.chunked_array([cells]), last, lost, sources)


def _own_dates(parts: list[Filled], kept_moments: np.ndarray, by_name: dict[str, Filled]) -> Filled | None:
    """A column with the date of each newest value that the merged list's date column would misdate.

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


def _together(columns: list[np.ndarray]) -> np.ndarray:
    """One code for each distinct combination of these columns' codes."""
    codes = columns[0].astype(np.int64)
    for column in columns[1:]:
        codes = pa.array(codes << 32 | column).dictionary_encode().indices.to_numpy().astype(np.int64)
    return codes


class _Values:
    """One column's cells in the rows that compete."""

    def __init__(self, column: MergedColumn, written: pa.ChunkedArray, contest: "_Contest") -> None:
        self.column, self.written = column, written
        encoded = written.take(contest.rows).combine_chunks().dictionary_encode()
        self.distinct, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.length = pc.utf8_length(pc.utf8_trim_whitespace(self.distinct)).to_numpy()[self.codes]
        counts = np.bincount(self.codes, minlength=len(self.distinct))
        self._real_values = ~written_placeholders(self.distinct, column.kind, counts)
        self.real = self._real_values[self.codes]
        # Within an entity, `value` is equal for spellings of one value. Most entities have just one spelling.
        at = contest.disputed(self.codes, (self.length > 0) & (not column.holds_ids))
        self.value, self.lost_zeros = self.codes.copy(), np.zeros(len(self.codes), bool)
        self.value[at] = len(self.distinct) + value_codes(column, written, contest.rows[at], contest.scope)
        self.lost_zeros[at] = lost_zeros(self.distinct.take(self.codes[at]), contest.owner[at])

    def cautious(self) -> np.ndarray:
        """Under `any` or `all`, the cells that win."""
        return opt_outs.is_cautious(self.distinct, self._real_values, self.column.rule.rule)[self.codes]


class _Contest:
    """The rows of entities that have several, entity by entity. No other row has a rival."""

    def __init__(self, decided: Decided, scope: Scope, held: bool) -> None:
        self._held = held
        self.entities = np.flatnonzero(decided.sizes > 1)
        self.rows = decided.members[np.repeat(decided.sizes > 1, decided.sizes)]
        sizes = decided.sizes[self.entities]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.scope, self._source = scope, scope.source[self.rows]
        self._precedence = len(scope.sizes) - self._source  # An earlier source has more.

    def disputed(self, codes: np.ndarray, filled: np.ndarray) -> np.ndarray:
        """The places of the filled cells of the entities that have different ones."""
        places = np.flatnonzero(filled)
        owner, differing = self.owner[places], np.zeros(len(self.entities), bool)
        differing[owner[1:][(np.diff(owner) == 0) & (np.diff(codes[places]) != 0)]] = True
        return places[differing[owner]]

    def choose_value(self, parts: list[_Values], newness: np.ndarray, recent: list[np.ndarray]) -> np.ndarray:
        """For each entity, the place in `rows` of a row with the value that the rule chooses."""
        column = parts[0].column
        real = np.sum([part.real for part in parts], axis=0)
        length = np.sum([part.length for part in parts], axis=0)
        spellings = _together([part.codes for part in parts])
        # Between spellings with equal votes, one that other entities use too is the less likely typo.
        # That doesn't hold for initials and abbreviations, which are common and say less.
        familiar = (np.bincount(spellings)[spellings] > self._votes(spellings)) & (length > 2)
        is_cautious = column.rule.rule in opt_outs.CAUTIOUS_RULES
        # A town alone never wipes out a street, nor does a second address line the first.
        streets = [part.real for part in parts if part.column.kind == "address"]
        by_rule = {
            "longest": [length],
            "newest": [newness],
            "prefer-a": [self._source == 0],
            "prefer-b": [self._source == 1],
        }.get(column.usual_rule if is_cautious else column.rule.rule, [])
        votes = self._votes(_together([part.value for part in parts]))
        # A name that is spelt out beats an initial, and what can change is taken from the latest row.
        fuller = (
            [length > 2]
            if column.kind and COLUMN_TYPES[column.kind].role in ("given", "surname")
            else []
            if column.lasting
            else recent
        )
        # A part that was split out of a whole is less sure than one that its source keeps apart, and many
        # payments by "A Cole" don't outvote one "Ann".
        is_split = np.array([origin.split is not None for origin in column.origins])
        if is_split.any():
            by_rule += [*(fuller if column.lasting else []), ~is_split[self._source]]
        has_value = [real > 0, length > 0, *streets[:1]]
        return self._best(
            [
                *self._overriding(parts[0]),
                *has_value,
                *by_rule,
                votes,
                real,
                *fuller,
                self._precedence,
                familiar,
                length,
            ]
        )

    def choose_spelling(self, parts: list[_Values], chosen: np.ndarray) -> np.ndarray:
        """For each entity, the place of the one row that gives these columns, among those with its value."""
        column, winner = parts[0].column, chosen[self.owner]
        real = np.sum([part.real for part in parts], axis=0)
        filled = np.any([part.length > 0 for part in parts], axis=0)
        votes = self._votes(_together([part.codes for part in parts]))
        # A row that says all that the winner says, and more, has the same address in full.
        agrees = np.all([~part.real[winner] | (part.value == part.value[winner]) for part in parts], axis=0)
        whole = ~np.any([part.lost_zeros for part in parts], axis=0)
        usual = (
            [self._precedence, votes]
            if column.rule.rule == "commonest"
            else [self._precedence] * column.keeps_spelling
        )
        itself = np.arange(len(self.rows)) == winner
        return self._best([*self._overriding(parts[0]), agrees, real, filled, whole, *usual, itself, votes])

    def _overriding(self, values: _Values) -> list[np.ndarray]:
        """The merits that come even before being real, as "Refused" is a stand-in that withholds consent."""
        column = values.column
        cautious = [values.cautious()] if column.rule.rule in opt_outs.CAUTIOUS_RULES else []
        return cautious + (
            [self._precedence] if self._held and column.keeps_spelling and column.names[0] else []
        )

    def _votes(self, codes: np.ndarray) -> np.ndarray:
        """For each row, how many rows of its entity have its code."""
        keys = self.owner << 32 | codes
        order = np.argsort(keys, kind="stable")  # Nearly sorted already, which this sort is quick at.
        runs = np.diff(np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)))
        votes = np.empty(len(keys), np.int64)
        votes[order] = np.repeat(runs, runs)
        return votes

    def _best(self, merits: list[np.ndarray]) -> np.ndarray:
        """Each merit breaks the ties of the one before, and rank breaks the last. None is negative."""
        places = np.arange(len(self.rows))
        for merit in merits:
            values, owner = merit[places].astype(np.int64, copy=False), self.owner[places]
            best = np.full(len(self.entities), -1)
            np.maximum.at(best, owner, values)
            places = places[values == best[owner]]
        return places[np.diff(self.owner[places], prepend=-1) > 0]
