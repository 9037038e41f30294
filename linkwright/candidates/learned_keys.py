"""Blocking keys that choose themselves: combinations of columns that few rows share by chance.

Each key joins one to three pieces, such as a surname's first letters and a birth date. Keys are picked
greedily, for the most imagined duplicates found per pair compared.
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

_TRIALS = 4096  # Imagined duplicates.
_MAX_PIECES = 30
_MEASURED_ROWS = 100_000
_BYTES_PER_ROW = 30  # While the pairs of one key are being listed.
_ROW_BITS = np.uint64(28)  # A sort key is a block's hash, then the row's rank.
_ROW_MASK = np.uint64(2**28 - 1)
_AHEAD = 16  # Entries.
_SORT_COST = 0.4  # Sorting for one more key costs about as much as comparing this many pairs per row.


class KeyPart(NamedTuple):
    """How a piece is taken from any rows, so that a chosen key can be stored and used on later ones."""

    fields: tuple[int, ...]  # Two fields stand for both their values, in either order.
    part: int | None = None  # Which of the type's `blocking_parts`. None: the whole value.
    half: int = 0  # The length of a half, where those parts are halves.

    def hashes(self, fields: list[Field]) -> np.ndarray:
        """Return a uint32 for each row, which is 0 where the piece is missing."""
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
class _Piece:
    part: KeyPart
    fields: frozenset[int]
    home: bool  # Says where someone lives. Such pieces repeat each other, and change together.
    u: float  # That two rows share it.
    survives: np.ndarray  # In which imagined duplicates it is unchanged, as packed bits.


def keyed_pairs(rows: Encoded, per_row: float, max_keys: int, progress: Progress) -> Iterator[np.ndarray]:
    """Yield sorted keys of the pairs that share a block, with about `per_row` chance pairs for each row."""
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
    keys = _choose(_pieces(fields, counted), partners, per_row, max_keys)
    return [tuple(piece.part for piece in key) for key in keys]


def _pieces(fields: list[Field], counted: np.ndarray) -> list[_Piece]:
    random = np.random.default_rng(0)
    moved = random.random(_TRIALS) < 0.15
    swapped = random.random(_TRIALS) < 0.04
    wanted: list[tuple[KeyPart, np.ndarray]] = []
    intact = {}
    # Rows spread through the order are measured, so that a row's own duplicates seldom count.
    rows = np.flatnonzero(counted)[:: max(np.count_nonzero(counted) // _MEASURED_ROWS, 1)]
    measured = in_parallel(lambda field: field.take(rows), fields)
    for index, field in enumerate(fields):
        home = field.role in ("place", "contact")
        filled = np.count_nonzero(field.codes) / len(field.codes)
        there = (random.random(_TRIALS) < filled**1.5 * 0.92) & ~(moved & home)
        exact = there & (random.random(_TRIALS) < (0.95 if field.role == "sex" else 0.7))
        # A slip falls in a value's first half, its second half, or both.
        slip = random.random(_TRIALS)
        intact[field.type.meaning] = (index, exact)
        there, exact = (flags & ~(swapped & (field.role in ("given", "surname"))) for flags in (there, exact))
        wanted.append((KeyPart((index,)), exact))
        half = half_length(field.values) if field.type.blocking_parts is halves else 0
        count = len(field.type.blocking_parts(field.take(rows[:1]).values))
        for number, kept in enumerate((slip < 0.5, slip > 0.6)[:count]):
            wanted.append((KeyPart((index,), number, half), exact | there & kept))
    if Meaning.GIVEN_NAME in intact and Meaning.SURNAME in intact:
        given, given_exact = intact[Meaning.GIVEN_NAME]
        surname, surname_exact = intact[Meaning.SURNAME]
        wanted.append((KeyPart((given, surname)), given_exact & surname_exact))
    chance_agreements = in_parallel(lambda piece: _u(piece[0].hashes(measured)), wanted)
    pieces = []
    for (part, kept), u in zip(wanted, chance_agreements, strict=True):
        home = fields[min(part.fields)].role in ("place", "contact")
        pieces.append(_Piece(part, frozenset(part.fields), home, u, np.packbits(kept)))
    return sorted(pieces, key=lambda piece: np.log(piece.u) * _count(piece.survives))[:_MAX_PIECES]


def _short(hashes: np.ndarray) -> np.ndarray:
    return np.where(hashes > 0, hashes >> np.uint64(32) | np.uint64(1), 0).astype(np.uint32)


def _u(hashes: np.ndarray) -> float:
    """Return the probability that two rows share a piece."""
    counts = np.unique(hashes[hashes > 0], return_counts=True)[1].astype(float)
    return ((counts * (counts - 1)).sum() + 1) / (len(hashes) ** 2 + 1)


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _choose(pieces: list[_Piece], partners: float, budget: float, max_keys: int) -> list[tuple[_Piece, ...]]:
    keys = [
        key
        for size in (1, 2, 3)
        for key in combinations(pieces, size)
        if len(frozenset().union(*(piece.fields for piece in key))) == sum(len(piece.fields) for piece in key)
    ]
    cost = np.array([partners * _key_u(key) for key in keys])
    finds = np.array([reduce(np.bitwise_and, (piece.survives for piece in key)) for key in keys])
    unfound = np.full(_TRIALS // 8, 255, np.uint8)
    # With pairs to spare, a broad key beats several narrow ones.
    overhead = max(_SORT_COST, budget / max_keys)
    chosen: list[tuple[_Piece, ...]] = []
    while len(chosen) < max_keys:
        gain = _count(finds & unfound) / (cost + overhead) * (cost <= budget if chosen else 1)
        best = int(gain.argmax())
        if not gain[best]:
            break
        chosen.append(keys[best])
        budget -= cost[best]
        unfound &= ~finds[best]
    return chosen


def _key_u(key: tuple[_Piece, ...]) -> float:
    u = min((piece.u for piece in key if piece.home), default=1.0)
    for piece in key:
        u *= 1 if piece.home else piece.u
    return u


def _sorted_entries(pieces: list[np.ndarray], rank: np.ndarray) -> np.ndarray:
    """Return the sort keys of the rows that have every piece."""
    blocks, is_whole = np.zeros(len(rank), np.uint64), np.ones(len(rank), bool)
    for hashes in pieces:
        _add_piece(blocks, is_whole, hashes)
    entries = _entries(blocks, is_whole, rank)
    entries.sort()
    return entries


@njit(cache=True, nogil=True)
def _add_piece(blocks: np.ndarray, is_whole: np.ndarray, hashes: np.ndarray) -> None:
    for row, block in enumerate(blocks):
        is_whole[row] &= hashes[row] != 0
        blocks[row] = ((block ^ block >> np.uint64(32)) + hashes[row]) * np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True, nogil=True)
def _entries(blocks: np.ndarray, is_whole: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """The sort keys take the place of `blocks`."""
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
