"""The merged list: one row per entity, each cell's source, and the values that lost."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.prepare import dates, stand_ins
from linkwright.prepare.kinds import KINDS, PERSON_NAMES
from linkwright.resolve.deciding import Decided
from linkwright.resolve.merged_columns import MergedColumn
from linkwright.resolve.spellings import lost_zeros, value_codes
from linkwright.threads import in_parallel

KEEP_ALL_SEPARATOR = " | "
# Only a long list's commonest values are standardised to find stand-ins: the rest would take seconds.
_TESTED_FOR_STAND_INS = 500
_FILLERS = " -.?_*/#()[]<>"
_NAMES = PERSON_NAMES | {"middle_name"}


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
    values = in_parallel(lambda column: _Values(column, column.cells(inputs), contest), columns)
    dating = next((column.name for column in columns if column.kind == "date"), None)
    dated = {dating, *(column.rule.by for column in columns)}
    newness = {v.column.name: v.newness(contest) for v in values if v.column.name in dated}
    recent = [newness[dating]] if dating else []
    groups: dict[tuple[str | None, str | None], list[_Values]] = defaultdict(list)
    for each in values:
        groups[each.column.address, None if each.column.address else each.column.name].append(each)
    winners = in_parallel(lambda parts: contest.winner(parts, newness, recent), groups.values())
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


def check_rules(inputs: Inputs, columns: list[MergedColumn]) -> None:
    dated = {column.rule.by for column in columns}
    for column in columns:
        if column.name in dated and not days_of(column.cells(inputs)).any():
            raise InputError(f"{column.name} holds no dates, so it can't say which row is the newest.")


def days_of(written: pa.ChunkedArray) -> np.ndarray:
    """The date in each cell as the number YYYYMMDD, or 0."""
    untimed = pc.replace_substring_regex(written.combine_chunks(), r"[Tt ]\s*\d\d?:\d\d.*", "")
    parsed = dates.standardise(untimed)
    known = (pc.utf8_length(parsed).to_numpy() == 8) & ~stand_ins.listed(parsed, "date")
    days = np.zeros(len(written), np.int64)
    days[known] = parsed.filter(known).cast(pa.int64()).to_numpy()
    return days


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
        self.real = (self.length > 0) & ~self._stand_ins()[self.codes]
        # Within an entity, `value` is equal for spellings of one value. Most entities have just one spelling.
        at = contest.disputed(self.codes, (self.length > 0) & (not column.holds_ids))
        self.value, self.lost_zeros = self.codes.copy(), np.zeros(len(self.codes), bool)
        self.value[at] = len(self.distinct) + value_codes(
            column.kind, written, contest.rows[at], contest.rows_a
        )
        self.lost_zeros[at] = lost_zeros(self.distinct.take(self.codes[at]), contest.owner[at])

    def newness(self, contest: "_Contest") -> np.ndarray:
        """A number for each row that grows with its date and time. A row with no date has the least."""
        rows, rows_a = contest.rows, contest.rows_a
        # Each file has its own order of day and month.
        days = np.r_[days_of(self.written[:rows_a]), days_of(self.written[rows_a:])]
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
        tested |= kind == "birth_date"  # There are few enough.
        # Words are looked for as written, since a date or a phone number loses them in standardising.
        bare = pc.utf8_trim(self.distinct, _FILLERS)
        words = pc.replace_substring(pc.ascii_lower(bare), "/", " ")
        found = stand_ins.listed(words, kind if kind in _NAMES else "category")
        found |= pc.is_in(bare, pa.array([*stand_ins.NULL_MARKS, ""], bare.type)).to_numpy(False)
        found[tested] |= stand_ins.listed(KINDS[kind].standardise(self.distinct.filter(tested)), kind)
        return found


class _Contest:
    """The rows of entities that have several, entity by entity. No other row has a rival."""

    def __init__(self, decided: Decided, rows_a: int) -> None:
        self._all_sizes = decided.sizes
        self.entities = np.flatnonzero(decided.sizes > 1)
        self.rows = decided.members[np.repeat(decided.sizes > 1, decided.sizes)]
        sizes = decided.sizes[self.entities]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.rows_a, self._in_a = rows_a, self.rows < rows_a

    def disputed(self, codes: np.ndarray, filled: np.ndarray) -> np.ndarray:
        """The places of the filled cells of the entities that have different ones."""
        places = np.flatnonzero(filled)
        owner, differing = self.owner[places], np.zeros(len(self.entities), bool)
        differing[owner[1:][(np.diff(owner) == 0) & (np.diff(codes[places]) != 0)]] = True
        return places[differing[owner]]

    def winner(
        self, parts: list[_Values], newness: dict[str, np.ndarray], recent: list[np.ndarray]
    ) -> np.ndarray:
        """For each entity, the place in `rows` of the one row that gives all these columns.

        The rule chooses a value. Then one of the rows that hold that value gives its spelling.
        """
        column, rule = parts[0].column, parts[0].column.rule
        real = np.sum([part.real for part in parts], axis=0)
        length = np.sum([part.length for part in parts], axis=0)
        spellings = _together([part.codes for part in parts])
        spelling_votes = self._votes(spellings)
        # Between spellings with equal votes, one that other entities use too is the less likely typo.
        # That doesn't hold for initials and abbreviations, which are common and say less.
        familiar = (np.bincount(spellings)[spellings] > spelling_votes) & (length > 2)
        by_rule = {
            "longest": [length],
            "newest": [newness.get(rule.by or "", length)],
            "prefer-a": [self._in_a],
            "prefer-b": [~self._in_a],
        }.get(rule.rule, [])
        streets = [part.real for part in parts if part.column.kind == "address"]
        if streets and column.keeps_spelling:  # Or a misspelt town would wipe out the master's street.
            by_rule = [np.any(streets, axis=0), *by_rule]
        votes = self._votes(_together([part.value for part in parts]))
        # A name that is spelt out beats an initial, and what can change is taken from the latest row.
        fuller = [length > 2] if column.kind in _NAMES else [] if column.lasting else recent
        winner = self._best(
            [real > 0, length > 0, *by_rule, votes, real, *fuller, self._in_a, familiar, length]
        )[self.owner]

        # A row that says all that the winner says, and more, has the same address in full.
        agrees = np.all([~part.real[winner] | (part.value == part.value[winner]) for part in parts], axis=0)
        whole = ~np.any([part.lost_zeros for part in parts], axis=0)
        usual = (
            [self._in_a, spelling_votes] if rule.rule == "commonest" else [self._in_a] * column.keeps_spelling
        )
        itself = np.arange(len(self.rows)) == winner
        return self._best([agrees, real, length > 0, whole, *usual, itself, spelling_votes])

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
