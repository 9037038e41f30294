"""The merged list: one row per entity, each cell's source, and the values that lost."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.prepare import dates, stand_ins
from linkwright.prepare.kinds import KINDS
from linkwright.resolve.deciding import Decided
from linkwright.resolve.merged_columns import MergedColumn
from linkwright.threads import in_parallel

KEEP_ALL_SEPARATOR = " | "
# A long list's stand-ins are among its commonest values, and standardising the rest would take seconds.
_TESTED_FOR_STAND_INS = 500


@dataclass(frozen=True)
class Filled:
    """One column of the merged list."""

    column: MergedColumn
    written: pa.ChunkedArray  # For each row.
    cells: pa.ChunkedArray  # For each entity.
    source: np.ndarray  # For each entity, the row that its cell came from. With keep-all, the first of them.
    lost: np.ndarray  # The rows whose value is not in their entity's cell.


def merge(inputs: Inputs, decided: Decided, columns: list[MergedColumn]) -> list[Filled]:
    """An empty cell or a stand-in never beats a real value, except to keep an address whole."""
    contest = _Contest(decided, inputs.scope.rows_a)
    values = in_parallel(lambda column: _Values(column, column.cells(inputs), contest.rows), columns)
    dated = {column.rule.by for column in columns}
    newness = {v.column.name: v.newness(inputs, contest.rows) for v in values if v.column.name in dated}
    groups: dict[tuple[str | None, str | None], list[_Values]] = defaultdict(list)
    for each in values:
        groups[each.column.address, None if each.column.address else each.column.name].append(each)
    winners = in_parallel(lambda parts: contest.winner(parts, newness), groups.values())
    winner_of = {each: won for parts, won in zip(groups.values(), winners, strict=True) for each in parts}

    def fill(each: _Values) -> Filled:
        column, winner = each.column, winner_of[each]
        source = decided.members[decided.starts]
        source[contest.entities] = contest.rows[winner]
        cells = each.written.take(source)
        if column.rule.rule == "keep-all":
            return Filled(column, each.written, contest.with_all(each, cells), source, contest.rows[:0])
        lost = (each.length > 0) & (each.codes != each.codes[winner][contest.owner])
        return Filled(column, each.written, cells, source, contest.rows[lost])

    return in_parallel(fill, values)


def days_of(written: pa.ChunkedArray) -> np.ndarray:
    """The date in each cell as the number YYYYMMDD, or 0."""
    untimed = pc.replace_substring_regex(written.combine_chunks(), r"[Tt ]\s*\d\d?:\d\d.*", "")
    parsed = dates.standardise(untimed)
    known = (pc.utf8_length(parsed).to_numpy() == 8) & ~stand_ins.listed(parsed, "date")
    days = np.zeros(len(written), np.int64)
    days[known] = parsed.filter(known).cast(pa.int64()).to_numpy()
    return days


class _Values:
    """One column's cells in the rows that compete."""

    def __init__(self, column: MergedColumn, written: pa.ChunkedArray, rows: np.ndarray) -> None:
        self.column, self.written = column, written
        encoded = written.take(rows).combine_chunks().dictionary_encode()
        self.distinct, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.length = pc.utf8_length(pc.utf8_trim_whitespace(self.distinct)).to_numpy()[self.codes]
        self.real = (self.length > 0) & ~self._stand_ins()[self.codes]

    def newness(self, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        """A number for each row that grows with its date and time. A row with no date has the least."""
        rows_a = inputs.scope.rows_a
        # Each file has its own order of day and month.
        days = np.r_[days_of(self.written[:rows_a]), days_of(self.written[rows_a:])]
        if not days.any():
            raise InputError(f"{self.column.name} holds no dates, so it can't say which row is the newest.")
        clock = pc.extract_regex(
            self.distinct, r"(?P<h>\d\d?):(?P<m>\d\d):?(?P<s>\d{0,2})[.\d ]*(?P<half>(?i)[ap]?)"
        )
        hour, minute, second = (
            pc.utf8_lpad(clock.field(n), 1, "0").cast(pa.int64()).to_numpy() for n in "hms"
        )
        am, pm = (pc.equal(pc.utf8_lower(clock.field("half")), half).to_numpy(False) for half in "ap")
        seconds = (np.where(am | pm, hour % 12 + 12 * pm, hour) * 60 + minute) * 60 + second
        return days[rows] * 10**6 + seconds[self.codes]

    def _stand_ins(self) -> np.ndarray:
        kind, counts = self.column.kind or "category", np.bincount(self.codes, minlength=len(self.distinct))
        tested = counts > np.sort(counts)[::-1][_TESTED_FOR_STAND_INS:].max(initial=0)
        found = np.zeros(len(counts), bool)
        found[tested] = stand_ins.listed(KINDS[kind].standardise(self.distinct.filter(tested)), kind)
        return found


class _Contest:
    """The rows of entities that have several, entity by entity. No other row has a rival."""

    def __init__(self, decided: Decided, rows_a: int) -> None:
        self._all_sizes = decided.sizes
        self.entities = np.flatnonzero(decided.sizes > 1)
        self.rows = decided.members[np.repeat(decided.sizes > 1, decided.sizes)]
        sizes = decided.sizes[self.entities]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self._rows_a = rows_a

    @cached_property
    def _in_a(self) -> np.ndarray:
        return self.rows < self._rows_a

    def winner(self, parts: list[_Values], newness: dict[str, np.ndarray]) -> np.ndarray:
        """For each entity, the place in `rows` of the one row that gives all these columns."""
        rule = parts[0].column.rule
        real = np.sum([part.real for part in parts], axis=0)
        length = np.sum([part.length for part in parts], axis=0)
        codes = parts[0].codes.astype(np.int64)
        for part in parts[1:]:
            codes = np.unique(codes << 32 | part.codes, return_inverse=True)[1]
        votes = self._votes(codes)
        by_rule = {
            "longest": [length],
            "newest": [newness.get(rule.by or "", length)],
            "prefer-a": [self._in_a],
            "prefer-b": [~self._in_a],
        }.get(rule.rule, [])
        # Between spellings with equal votes, one that other entities use too is the less likely typo.
        # That doesn't hold for initials and abbreviations, which are common and say less.
        familiar = (np.bincount(codes)[codes] > votes) & (length > 2)
        winner = self._best([real > 0, length > 0, *by_rule, votes, real, familiar, length])
        if len(parts) == 1:
            return winner
        # A row that says all that the winner says, and more, has the same address in full.
        agrees = [
            ~part.real[winner][self.owner] | (part.codes == part.codes[winner][self.owner]) for part in parts
        ]
        return self._best(
            [np.all(agrees, axis=0), real, np.arange(len(self.rows)) == winner[self.owner], votes]
        )

    def with_all(self, values: _Values, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """`cells`, with each of these entities given all its distinct values, also those joined earlier."""
        text = pa.large_string()
        pieces = pc.split_pattern(values.distinct.take(values.codes), KEEP_ALL_SEPARATOR)
        owner = self.owner[pc.list_parent_indices(pieces).to_numpy()]
        flat = pieces.flatten()
        filled = np.flatnonzero(pc.utf8_length(pc.utf8_trim_whitespace(flat)).to_numpy())
        keys = owner << 32 | flat.dictionary_encode().indices.to_numpy()
        kept = np.sort(filled[np.unique(keys[filled], return_index=True)[1]])
        offsets = np.searchsorted(owner[kept], np.arange(len(self.entities) + 1))
        lists = pa.LargeListArray.from_arrays(offsets, flat.take(kept))
        joined = pc.binary_join(lists, pa.scalar(KEEP_ALL_SEPARATOR, text))
        return pa.chunked_array([pc.replace_with_mask(cells.combine_chunks(), self._all_sizes > 1, joined)])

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
