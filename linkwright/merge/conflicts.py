"""Conflict resolution: choosing which of an entity's rows gives a column its value.

Rows are ranked by a list of criteria, each of which breaks the ties of the one before. Only entities whose
rows differ take part, and a "place" is a position among their rows.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from linkwright.core.hashing import hash_rows, number_distinct
from linkwright.core.scope import Scope
from linkwright.core.spill import set_aside, whole_text
from linkwright.core.strings import distinct_texts
from linkwright.decide.classify import Decided
from linkwright.merge import opt_outs
from linkwright.merge.columns import MergedColumn
from linkwright.merge.equivalence import lost_zeros, value_codes
from linkwright.schema.placeholders import MAX_STANDARDISED, written_placeholders
from linkwright.spec import preferred_sources
from linkwright.text.patterns import matching

_MAX_INITIAL_LENGTH = 2  # As in "A."


class Spellings:
    """One column's cells in all rows, numbered by how they are written."""

    def __init__(self, column: MergedColumn, written: pa.ChunkedArray) -> None:
        self.column = column
        self.written = whole_text(written)
        codes, firsts = distinct_texts(self.written)
        self.codes, self.firsts = set_aside(codes), set_aside(firsts)
        self.counts = set_aside(np.bincount(codes).astype(np.int32))

    def placeholders(self, wanted: np.ndarray) -> np.ndarray:
        """Return which of some spellings are empty or placeholders, whichever others are wanted with them."""
        is_tested = np.zeros(len(self.counts), bool)
        # The test goes by the column's first values and its commonest.
        is_tested[wanted] = is_tested[: 2 * MAX_STANDARDISED] = True
        if len(repeated := np.flatnonzero(self.counts > 1)) > MAX_STANDARDISED + 1:
            repeated = repeated[np.argpartition(-self.counts[repeated], MAX_STANDARDISED + 1)]
        is_tested[repeated[: MAX_STANDARDISED + 1]] = True
        tested = np.flatnonzero(is_tested)
        texts = self.written.take(self.firsts[tested])
        is_tested[tested] = written_placeholders(texts, self.column.kind, self.counts[tested])
        return is_tested[wanted]


class Values:
    """One column's cells in the rows that compete. Each array has an item for each place."""

    def __init__(self, spellings: Spellings, conflicts: "Conflicts") -> None:
        self.column, codes = spellings.column, spellings.codes[conflicts.rows]
        self.spelling, firsts = number_distinct(codes.astype(np.uint64))
        self._distinct = spellings.written.take(conflicts.rows[firsts])
        self._holders = spellings.counts[codes]
        self.length = pc.utf8_length(pc.utf8_trim_whitespace(self._distinct)).to_numpy()[self.spelling]
        self._distinct_is_real = ~(
            spellings.placeholders(codes[firsts]) | self.column.stand_ins(self._distinct)
        )
        self.is_real = self._distinct_is_real[self.spelling]  # It is neither empty nor a placeholder.
        if self.column.type and len(codes):
            # A default such as 1970-01-01 shows only in how many rows of other entities have it.
            others = self._holders - conflicts.votes(self.spelling)
            self.is_real &= others <= self.column.type.max_holders(spellings.counts)
        # Within an entity, `value` is equal for spellings of one value.
        self.value, self.lost_zeros = self.spelling.copy(), np.zeros(len(self.spelling), bool)
        self._disputed = np.empty(0, np.int64)
        if not self.column.holds_ids:
            self._disputed = at = conflicts.disputed(self.spelling, self.length > 0)
            written = pa.chunked_array([spellings.written])
            meanings = value_codes(self.column, written, conflicts.rows[at], conflicts.scope)
            self.value[at] = len(self._distinct) + meanings
            self.lost_zeros[at] = lost_zeros(self._distinct.take(self.spelling[at]), conflicts.entity[at])

    def is_used_elsewhere(self, votes: np.ndarray) -> np.ndarray:
        """Return which spellings are in more rows than their `votes`. One with no rival counts as such.

        All rows are counted, however they are grouped, so a decision about one entity changes no other.
        """
        is_used, at = np.ones(len(votes), bool), self._disputed
        is_used[at] = self._holders[at] > votes[at]
        return is_used

    def has_noise(self) -> np.ndarray:
        """Return which cells of a compared column hold words that the job's vocabulary calls noise."""
        if not self.column.is_compared:
            return np.zeros(len(self.spelling), bool)
        return self.column.vocabulary.has_noise(self._distinct)[self.spelling]

    def is_default_value(self) -> np.ndarray:
        """Return which cells hold what people write when they don't know, such as a birth on 1 January."""
        kind = self.column.type
        if kind is None or kind.default_value is None:
            return np.zeros(len(self.spelling), bool)
        return matching(kind.standard_forms(self._distinct), kind.default_value.pattern)[self.spelling]

    def is_cautious(self) -> np.ndarray:
        """Return which cells win under the rule `any` or `all`."""
        rule = self.column.rule.rule
        return opt_outs.is_cautious(self._distinct, self._distinct_is_real, rule)[self.spelling]


class Conflicts:
    """The rows of the entities whose rows differ in any of some `traits`, entity by entity and then by rank.

    In any other entity, every criterion is a tie, and its first row wins.
    """

    def __init__(
        self, decided: Decided, scope: Scope, master_holds_file: bool, traits: list[np.ndarray]
    ) -> None:
        self.scope, self._master_holds_file = scope, master_holds_file
        rows, entity = decided.grouped_rows
        differs = np.zeros(max(len(rows) - 1, 0), bool)
        if len(scope.sizes) > 1:
            traits = [*traits, scope.source]
        for trait in traits:
            own = trait[rows]
            differs |= own[1:] != own[:-1]
        has_conflict = np.zeros(len(decided.sizes), bool)
        has_conflict[entity[1:][differs & (entity[1:] == entity[:-1])]] = True
        self.entities, self.rows = np.flatnonzero(has_conflict), rows[has_conflict[entity]]
        # Each place's entity, as a position in `entities`.
        self.entity = np.repeat(np.arange(len(self.entities)), decided.sizes[self.entities])
        self._starts = np.r_[0, np.cumsum(decided.sizes[self.entities])]
        self._source = scope.source[self.rows]
        self._precedence = len(scope.sizes) - self._source  # An earlier source has more.

    def disputed(self, codes: np.ndarray, filled: np.ndarray) -> np.ndarray:
        """Return the places of the filled cells of the entities that have different ones."""
        places = np.flatnonzero(filled)
        entity, is_disputed = self.entity[places], np.zeros(len(self.entities), bool)
        differs_from_previous = (np.diff(entity) == 0) & (np.diff(codes[places]) != 0)
        is_disputed[entity[1:][differs_from_previous]] = True
        return places[is_disputed[entity]]

    def choose_value(self, parts: list[Values], measure: np.ndarray, dates: np.ndarray | None) -> np.ndarray:
        """Return, for each entity, the place of a row with the value that the rule chooses.

        `parts` are columns that come from one row. `measure` is what a rule of dates or numbers goes by,
        with 0 for none. `dates` are those of the list's first date column, which break ties.
        """
        column = parts[0].column
        real_parts = np.sum([part.is_real for part in parts], axis=0)
        length = np.sum([part.length for part in parts], axis=0)
        is_spelt_out = length > _MAX_INITIAL_LENGTH
        is_name = column.type is not None and column.type.role in ("given", "surname")

        criteria = [*self._overriding(parts[0]), real_parts > 0, length > 0]
        # A town alone never wipes out a street, nor does a second address line the first.
        criteria += [part.is_real for part in parts if part.column.is_street][:1]
        rule = column.usual_rule if column.rule.rule in opt_outs.CAUTIOUS_RULES else column.rule.rule
        if rule == "longest":
            criteria.append(length)
        elif rule in ("newest", "max"):
            criteria.append(measure)
        elif rule in ("oldest", "min"):
            criteria.append(np.where(measure > 0, measure.max(initial=0) + 1 - measure, 0))
        criteria += [self._source == source for source in preferred_sources(rule)]
        # A part that was split out of a whole is less sure than one that its source keeps apart, and many
        # payments by "A Cole" don't outvote one by "Ann Cole".
        is_split = np.array([origin.split is not None for origin in column.origins])
        if is_split.any():
            if is_name:
                criteria.append(is_spelt_out)
            criteria.append(~is_split[self._source])
        criteria += [
            ~parts[0].is_default_value(),
            self.votes(_combined([part.value for part in parts])),
            real_parts,
        ]
        criteria.append(~np.any([part.has_noise() for part in parts], axis=0))
        if is_name:
            criteria.append(is_spelt_out)
        elif dates is not None and not column.lasting:
            criteria.append(dates)
        # Between spellings with equal votes, one that other entities use too is the less likely typo.
        # That doesn't hold for initials and abbreviations, which are common and say less.
        is_used = [part.is_used_elsewhere(self.votes(part.spelling)) for part in parts]
        is_familiar = np.all(is_used, axis=0) & is_spelt_out
        return self._best([*criteria, self._precedence, is_familiar, length])

    def choose_spelling(self, parts: list[Values], chosen: np.ndarray) -> np.ndarray:
        """Return, for each entity, the place of the row that best writes the value of its `chosen` place."""
        column, winner = parts[0].column, chosen[self.entity]
        votes = self.votes(_combined([part.spelling for part in parts]))
        criteria = [
            *self._overriding(parts[0]),
            # A row that says all that the winner says, and more, has the same address in full.
            np.all([~part.is_real[winner] | (part.value == part.value[winner]) for part in parts], axis=0),
            np.sum([part.is_real for part in parts], axis=0),
            np.any([part.length > 0 for part in parts], axis=0),
            ~np.any([part.lost_zeros for part in parts], axis=0),
        ]
        if column.rule.rule == "commonest":
            criteria += [self._precedence, votes]
        elif column.keeps_spelling:
            criteria.append(self._precedence)
        is_winner = np.arange(len(self.rows)) == winner
        return self._best([*criteria, is_winner, votes])

    def _overriding(self, values: Values) -> list[np.ndarray]:
        """Return the criteria that come even before being real. "Refused" is a placeholder that says no."""
        column, criteria = values.column, []
        if column.rule.rule in opt_outs.CAUTIOUS_RULES:
            criteria.append(values.is_cautious())
        if self._master_holds_file and column.keeps_spelling and column.names[0]:
            criteria.append(self._precedence)
        return criteria

    def votes(self, codes: np.ndarray) -> np.ndarray:
        """Return, for each place, how many rows of its entity have its code."""
        return _count_votes(self._starts, codes.astype(np.int32, copy=False))

    def _best(self, criteria: list[np.ndarray]) -> np.ndarray:
        """Return each entity's best place by these criteria, and last by rank."""
        is_left = np.ones(len(self.rows), bool)
        for criterion in criteria:
            _keep_best(self._starts, criterion.astype(np.int64, copy=False), is_left)
        places = np.flatnonzero(is_left)
        return places[np.diff(self.entity[places], prepend=-1) > 0]


@njit(cache=True, nogil=True)
def _count_votes(starts: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return how many of its entity's places have each place's code. `starts` has shape (entities + 1,)."""
    votes, tally = np.empty(len(codes), np.int32), np.zeros(codes.max() + 1 if len(codes) else 0, np.int32)
    for entity in range(len(starts) - 1):
        places = range(starts[entity], starts[entity + 1])
        for place in places:
            tally[codes[place]] += 1
        for place in places:
            votes[place] = tally[codes[place]]
        for place in places:
            tally[codes[place]] = 0
    return votes


@njit(cache=True, nogil=True)
def _keep_best(starts: np.ndarray, criterion: np.ndarray, is_left: np.ndarray) -> None:
    """Keep each entity's remaining places that are highest by a criterion, which is never negative."""
    for entity in range(len(starts) - 1):
        best = 0
        for place in range(starts[entity], starts[entity + 1]):
            best = max(best, criterion[place] * is_left[place])
        for place in range(starts[entity], starts[entity + 1]):
            is_left[place] &= criterion[place] == best


def _combined(columns: list[np.ndarray]) -> np.ndarray:
    """Return one code for each distinct combination of these columns' codes."""
    return columns[0] if len(columns) == 1 else number_distinct(hash_rows(columns))[0]
