"""Choosing which of an entity's rows gives a column its value.

Rows are ranked by a list of merits, each of which breaks the ties of the one before. Only entities with
several rows take part, and a "place" is a position among their rows.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.decide.classify import Decided
from linkwright.merge import opt_outs
from linkwright.merge.columns import MergedColumn
from linkwright.merge.equivalence import lost_zeros, value_codes
from linkwright.schema.placeholders import written_placeholders
from linkwright.spec import preferred_sources

_MAX_INITIAL_LENGTH = 2  # As in "A."


class Values:
    """One column's cells in the rows that compete. Each array has an item for each place."""

    def __init__(self, column: MergedColumn, written: pa.ChunkedArray, contest: "Contest") -> None:
        self.column, self.written = column, written
        encoded = written.take(contest.rows).combine_chunks().dictionary_encode()
        self._distinct, self.spelling = encoded.dictionary, encoded.indices.to_numpy()
        self.length = pc.utf8_length(pc.utf8_trim_whitespace(self._distinct)).to_numpy()[self.spelling]
        counts = np.bincount(self.spelling, minlength=len(self._distinct))
        self._distinct_is_real = ~written_placeholders(self._distinct, column.kind, counts)
        self.is_real = self._distinct_is_real[self.spelling]  # It is neither empty nor a placeholder.
        # Within an entity, `value` is equal for spellings of one value. Most entities have just one spelling.
        self.value, self.lost_zeros = self.spelling.copy(), np.zeros(len(self.spelling), bool)
        self._disputed = np.empty(0, np.int64)
        if not column.holds_ids:
            self._disputed = at = contest.disputed(self.spelling, self.length > 0)
            self.value[at] = len(self._distinct) + value_codes(
                column, written, contest.rows[at], contest.scope
            )
            self.lost_zeros[at] = lost_zeros(self._distinct.take(self.spelling[at]), contest.entity[at])

    def is_used_elsewhere(self, votes: np.ndarray) -> np.ndarray:
        """Return which spellings are in more rows than their `votes`. One with no rival counts as such.

        All rows are counted, however they are grouped, so a decision about one entity changes no other.
        """
        is_used, at = np.ones(len(votes), bool), self._disputed
        if len(at):
            rivals, which = np.unique(self.spelling[at], return_inverse=True)
            found = pc.index_in(self.written, self._distinct.take(rivals)).drop_null().to_numpy()
            is_used[at] = np.bincount(found, minlength=len(rivals))[which] > votes[at]
        return is_used

    def is_cautious(self) -> np.ndarray:
        """Return which cells win under the rule `any` or `all`."""
        rule = self.column.rule.rule
        return opt_outs.is_cautious(self._distinct, self._distinct_is_real, rule)[self.spelling]


class Contest:
    """The rows of the entities that have several, entity by entity and then by rank."""

    def __init__(self, decided: Decided, scope: Scope, master_holds_file: bool) -> None:
        self.scope, self._master_holds_file = scope, master_holds_file
        self.entities = np.flatnonzero(decided.sizes > 1)
        self.rows = decided.members[np.repeat(decided.sizes > 1, decided.sizes)]
        # Each place's entity, as a position in `entities`.
        self.entity = np.repeat(np.arange(len(self.entities)), decided.sizes[self.entities])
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

        merits = [*self._overriding(parts[0]), real_parts > 0, length > 0]
        # A town alone never wipes out a street, nor does a second address line the first.
        merits += [part.is_real for part in parts if part.column.is_street][:1]
        rule = column.usual_rule if column.rule.rule in opt_outs.CAUTIOUS_RULES else column.rule.rule
        if rule == "longest":
            merits.append(length)
        elif rule in ("newest", "max"):
            merits.append(measure)
        elif rule in ("oldest", "min"):
            merits.append(np.where(measure > 0, measure.max(initial=0) + 1 - measure, 0))
        merits += [self._source == source for source in preferred_sources(rule)]
        # A part that was split out of a whole is less sure than one that its source keeps apart, and many
        # payments by "A Cole" don't outvote one by "Ann Cole".
        is_split = np.array([origin.split is not None for origin in column.origins])
        if is_split.any():
            if is_name:
                merits.append(is_spelt_out)
            merits.append(~is_split[self._source])
        merits += [self._votes(_combined([part.value for part in parts])), real_parts]
        if is_name:
            merits.append(is_spelt_out)
        elif dates is not None and not column.lasting:
            merits.append(dates)
        # Between spellings with equal votes, one that other entities use too is the less likely typo.
        # That doesn't hold for initials and abbreviations, which are common and say less.
        is_used = [part.is_used_elsewhere(self._votes(part.spelling)) for part in parts]
        is_familiar = np.all(is_used, axis=0) & is_spelt_out
        return self._best([*merits, self._precedence, is_familiar, length])

    def choose_spelling(self, parts: list[Values], chosen: np.ndarray) -> np.ndarray:
        """Return, for each entity, the place of the row that best writes the value of its `chosen` place."""
        column, winner = parts[0].column, chosen[self.entity]
        votes = self._votes(_combined([part.spelling for part in parts]))
        merits = [
            *self._overriding(parts[0]),
            # A row that says all that the winner says, and more, has the same address in full.
            np.all([~part.is_real[winner] | (part.value == part.value[winner]) for part in parts], axis=0),
            np.sum([part.is_real for part in parts], axis=0),
            np.any([part.length > 0 for part in parts], axis=0),
            ~np.any([part.lost_zeros for part in parts], axis=0),
        ]
        if column.rule.rule == "commonest":
            merits += [self._precedence, votes]
        elif column.keeps_spelling:
            merits.append(self._precedence)
        is_winner = np.arange(len(self.rows)) == winner
        return self._best([*merits, is_winner, votes])

    def _overriding(self, values: Values) -> list[np.ndarray]:
        """Return the merits that come even before being real. "Refused" is a placeholder that says no."""
        column, merits = values.column, []
        if column.rule.rule in opt_outs.CAUTIOUS_RULES:
            merits.append(values.is_cautious())
        if self._master_holds_file and column.keeps_spelling and column.names[0]:
            merits.append(self._precedence)
        return merits

    def _votes(self, codes: np.ndarray) -> np.ndarray:
        """Return, for each place, how many rows of its entity have its code."""
        keys = self.entity << 32 | codes
        order = np.argsort(keys, kind="stable")  # Nearly sorted already, which this sort is quick at.
        run_edges = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
        run_lengths = np.diff(run_edges)
        votes = np.empty(len(keys), np.int64)
        votes[order] = np.repeat(run_lengths, run_lengths)
        return votes

    def _best(self, merits: list[np.ndarray]) -> np.ndarray:
        """Return each entity's best place by these merits, none of which is negative, and last by rank."""
        places = np.arange(len(self.rows))
        for merit in merits:
            values, entity = merit[places].astype(np.int64, copy=False), self.entity[places]
            best = np.full(len(self.entities), -1)
            np.maximum.at(best, entity, values)
            places = places[values == best[entity]]
        return places[np.diff(self.entity[places], prepend=-1) > 0]


def _combined(columns: list[np.ndarray]) -> np.ndarray:
    """Return one code for each distinct combination of these columns' codes."""
    codes = columns[0].astype(np.int64)
    for column in columns[1:]:
        codes = pa.array(codes << 32 | column).dictionary_encode().indices.to_numpy().astype(np.int64)
    return codes
