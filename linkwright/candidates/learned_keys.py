"""Learning blocking keys: conjunctions of predicates that few rows share by chance.

A predicate is agreement in a field or a part of one, such as a surname's first letters, and a key joins one
to three. Keys are chosen by greedy set cover, for the most simulated duplicates found per pair compared.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.core.instructions import inner, prefetch
from linkwright.core.partitions import partitioned
from linkwright.core.spill import set_aside
from linkwright.core.threads import in_parallel
from linkwright.encode.encoded import Encoded
from linkwright.encode.fields import Field
from linkwright.progress import Progress
from linkwright.schema.column_type import half_length, halves
from linkwright.schema.meanings import Meaning

_TRIALS = 4096  # Simulated duplicates.
# The shares of those that have moved, that have their names swapped, and that have a full column's value.
_MOVED, _SWAPPED, _PRESENT = 0.15, 0.04, 0.92
_EXACT, _EXACT_SEX = 0.7, 0.95  # The shares of their values that have no error.
_HOME_ROLES = ("place", "contact")  # Such fields repeat each other, and change together.
_MAX_PREDICATES = 30
_MEASURED_ROWS = 100_000
_BYTES_PER_ROW = 30  # While the pairs of one key are being listed.
_ROW_BITS = np.uint64(28)  # A sort key is a block's hash, then the row's rank.
_ROW_MASK = np.uint64(2**28 - 1)
_AHEAD = 16  # Entries.
_SORT_COST = 0.4  # Sorting for one more key costs about as much as comparing this many pairs per row.


class KeyPart(NamedTuple):
    """How a predicate's value is taken from rows, so that a key can be stored and used on later ones."""

    fields: tuple[int, ...]  # Two fields stand for both their values, in either order.
    part: int | None = None  # Which of the type's `blocking_parts`. None: the whole value.
    half: int = 0  # The length of a half, where those parts are halves.

    def hashes(self, fields: list[Field]) -> np.ndarray:
        """Return a uint32 for each row, which is 0 where the value is missing."""
        found = [_short(self._of_values(fields[at]))[fields[at].codes] for at in self.fields]
        if len(found) == 1:
            return found[0]
        return np.where((found[0] > 0) & (found[1] > 0), found[0] + found[1], 0).astype(np.uint32)

    def _of_values(self, field: Field) -> np.ndarray:
        if self.part is None:
            return field.values.hashes()
        parts = halves(field.values, self.half) if self.half else field.type.blocking_parts(field.values)
        return parts[self.part]


@dataclass(frozen=True)
class _Predicate:
    part: KeyPart
    is_home: bool
    u: float  # The probability that two random rows share it.
    survives: np.ndarray  # In which simulated duplicates it is unchanged, as packed bits.


def keyed_pairs(rows: Encoded, per_row: float, max_keys: int, progress: Progress) -> Iterator[np.ndarray]:
    """Yield sorted keys of the pairs that share a block, with about `per_row` non-matches for each row."""
    scope, room = rows.scope, _BYTES_PER_ROW * rows.scope.rows
    keys = choose_keys(rows.fields, rows.counted, scope.pair_count / scope.rows, per_row, max_keys)
    parts = list(dict.fromkeys(part for key in keys for part in key))
    hashes = in_parallel(lambda part: set_aside(part.hashes(rows.fields)), parts, room)
    by_rank = np.empty_like(rows.rank)
    by_rank[rows.rank] = np.arange(scope.rows)
    # Only rows this close together in an oversized block are compared.
    window = int(max(per_row, 6))

    def pairs(key: tuple[KeyPart, ...]) -> np.ndarray:
        entries = _sorted_entries([hashes[parts.index(part)] for part in key], rows.rank)
        found = _neighbours(entries, by_rank, scope.source, np.array(scope.within), window)
        found.sort()
        return set_aside(found)

    return partitioned(
        "blocking", pairs, keys, lambda done: progress.advance(done, "Choosing pairs to compare"), room
    )


def choose_keys(
    fields: list[Field], counted: np.ndarray, partners: float, per_row: float, max_keys: int
) -> list[tuple[KeyPart, ...]]:
    """Return the keys that `keyed_pairs` would use, where each row has so many possible `partners`."""
    keys = _choose(_predicates(fields, counted), partners, per_row, max_keys)
    return [tuple(predicate.part for predicate in key) for key in keys]


def _predicates(fields: list[Field], counted: np.ndarray) -> list[_Predicate]:
    """Return the predicates that best tell simulated duplicates from random pairs."""
    # Rows spread through the order are measured, so that a row's own duplicates seldom count.
    rows = np.flatnonzero(counted)[:: max(np.count_nonzero(counted) // _MEASURED_ROWS, 1)]
    measured = in_parallel(lambda field: field.take(rows), fields)
    simulated = _simulate_duplicates(fields, rows[:1])

    def predicate(part: KeyPart) -> _Predicate:
        is_home = fields[min(part.fields)].role in _HOME_ROLES
        return _Predicate(part, is_home, _u(part.hashes(measured)), np.packbits(simulated[part]))

    found = in_parallel(predicate, list(simulated))
    return sorted(found, key=lambda each: np.log(each.u) * _count(each.survives))[:_MAX_PREDICATES]


def _simulate_duplicates(fields: list[Field], any_row: np.ndarray) -> dict[KeyPart, np.ndarray]:
    """Return, for each possible part of a key, in which of the simulated duplicates it is unchanged."""
    draw = np.random.default_rng(0).random
    moved, swapped = draw(_TRIALS) < _MOVED, draw(_TRIALS) < _SWAPPED
    unchanged, by_meaning = {}, {}
    for index, field in enumerate(fields):
        filled = np.count_nonzero(field.codes) / len(field.codes)
        present = draw(_TRIALS) < filled**1.5 * _PRESENT
        if field.role in _HOME_ROLES:
            present &= ~moved
        exact = present & (draw(_TRIALS) < (_EXACT_SEX if field.role == "sex" else _EXACT))
        by_meaning[field.type.meaning] = (index, exact)
        if field.role in ("given", "surname"):
            present, exact = present & ~swapped, exact & ~swapped
        unchanged[KeyPart((index,))] = exact
        error = draw(_TRIALS)  # It spares the value's first half, its second half, or neither.
        half = half_length(field.values) if field.type.blocking_parts is halves else 0
        count = len(field.type.blocking_parts(field.take(any_row).values))
        for number, is_spared in enumerate((error < 0.5, error > 0.6)[:count]):
            unchanged[KeyPart((index,), number, half)] = exact | (present & is_spared)
    if Meaning.GIVEN_NAME in by_meaning and Meaning.SURNAME in by_meaning:
        given, given_exact = by_meaning[Meaning.GIVEN_NAME]
        surname, surname_exact = by_meaning[Meaning.SURNAME]
        unchanged[KeyPart((given, surname))] = given_exact & surname_exact
    return unchanged


def _short(hashes: np.ndarray) -> np.ndarray:
    return np.where(hashes > 0, hashes >> np.uint64(32) | np.uint64(1), 0).astype(np.uint32)


def _u(hashes: np.ndarray) -> float:
    """Return the probability that two rows share a predicate."""
    counts = np.unique(hashes[hashes > 0], return_counts=True)[1].astype(float)
    return ((counts * (counts - 1)).sum() + 1) / (len(hashes) ** 2 + 1)


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _choose(
    predicates: list[_Predicate], partners: float, budget: float, max_keys: int
) -> list[tuple[_Predicate, ...]]:
    keys = [key for size in (1, 2, 3) for key in combinations(predicates, size) if _has_no_field_twice(key)]
    cost = np.array([partners * _key_u(key) for key in keys])
    finds = np.array([reduce(np.bitwise_and, (predicate.survives for predicate in key)) for key in keys])
    unfound = np.full(_TRIALS // 8, 255, np.uint8)
    # With pairs to spare, a broad key beats several narrow ones.
    overhead = max(_SORT_COST, budget / max_keys)
    chosen: list[tuple[_Predicate, ...]] = []
    while len(chosen) < max_keys:
        gain = _count(finds & unfound) / (cost + overhead) * (cost <= budget if chosen else 1)
        best = int(gain.argmax())
        if not gain[best]:
            break
        chosen.append(keys[best])
        budget -= cost[best]
        unfound &= ~finds[best]
    return chosen


def _has_no_field_twice(key: tuple[_Predicate, ...]) -> bool:
    fields = [field for each in key for field in each.part.fields]
    return len(set(fields)) == len(fields)


def _key_u(key: tuple[_Predicate, ...]) -> float:
    """Return the product of the predicates' u. Of those about the home, only the rarest counts."""
    u = min((predicate.u for predicate in key if predicate.is_home), default=1.0)
    for predicate in key:
        u *= 1 if predicate.is_home else predicate.u
    return u


def _sorted_entries(predicates: list[np.ndarray], rank: np.ndarray) -> np.ndarray:
    """Return the sort keys of the rows that have every predicate."""
    blocks, is_whole = np.zeros(len(rank), np.uint64), np.ones(len(rank), bool)
    for hashes in predicates:
        _add_part(blocks, is_whole, hashes)
    entries = _entries(blocks, is_whole, rank)
    entries.sort()
    return entries


@njit(cache=True, nogil=True)
def _add_part(blocks: np.ndarray, is_whole: np.ndarray, hashes: np.ndarray) -> None:
    for row, block in enumerate(blocks):
        is_whole[row] &= hashes[row] != 0
        blocks[row] = ((block ^ block >> np.uint64(32)) + hashes[row]) * np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True, nogil=True)
def _entries(blocks: np.ndarray, is_whole: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Return the sort key of each row that `is_whole`. They overwrite `blocks`."""
    count = 0
    for row in range(len(rank)):
        blocks[count] = blocks[row] >> _ROW_BITS << _ROW_BITS | np.uint64(rank[row])
        count += is_whole[row]
    return blocks[:count]


@njit(cache=True, nogil=True)
def _neighbours(
    entries: np.ndarray, by_rank: np.ndarray, source: np.ndarray, within: np.ndarray, window: int
) -> np.ndarray:
    """Pair each row with the last `window` rows of each source that came before it in its block."""
    recent, seen = np.empty((len(within), window), np.int64), np.zeros(len(within), np.int64)
    pairs = np.empty(len(entries) // 2 + recent.size, np.int64)
    at = count = 0
    while True:
        at, count = _list_pairs(entries, by_rank, source, within, recent, seen, pairs, at, count)
        if at == len(entries):
            return pairs[:count]
        pairs = np.concatenate((pairs, np.empty_like(pairs)))


@inner
def _list_pairs(
    entries: np.ndarray, by_rank: np.ndarray, source: np.ndarray, within: np.ndarray,
    recent: np.ndarray, seen: np.ndarray, pairs: np.ndarray, start: int, count: int,
) -> tuple[int, int]:  # fmt: skip
    """Go on from the entry `start` until `pairs` may overflow. Return the next entry and the count."""
    window = recent.shape[1]
    for at in range(start, len(entries)):
        if count + recent.size > len(pairs):
            return at, count
        prefetch(by_rank, np.int64(entries[min(at + _AHEAD, len(entries) - 1)] & _ROW_MASK))
        block = entries[at] >> _ROW_BITS
        if at == 0 or entries[at - 1] >> _ROW_BITS != block:
            if at + 1 == len(entries) or entries[at + 1] >> _ROW_BITS != block:
                continue
            for side in range(len(seen)):
                seen[side] = 0
        row = np.int64(by_rank[entries[at] & _ROW_MASK])
        side = source[row] if len(within) > 1 else 0
        for other_side in range(len(within)):
            if other_side != side or within[side]:
                for slot in range(min(seen[other_side], window)):
                    other = recent[other_side, slot]
                    pairs[count] = min(row, other) << 32 | max(row, other)
                    count += 1
        recent[side, seen[side] if seen[side] < window else seen[side] % window] = row
        seen[side] += 1
    return len(entries), count
