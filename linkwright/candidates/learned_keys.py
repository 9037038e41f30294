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

from linkwright.core.threads import in_parallel
from linkwright.encode.encoded import Encoded
from linkwright.encode.fields import Field
from linkwright.schema.column_type import half_length, halves
from linkwright.schema.types.person import GIVEN_NAME, SURNAME

_TRIALS = 4096  # Imagined duplicates.
_MAX_PIECES = 30
_ROW_BITS = np.uint64(28)  # A sort key is a block's hash, then the row's rank.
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
    hashes: np.ndarray  # uint32 per row, 0 where missing.
    u: float  # That two rows share it.
    survives: np.ndarray  # In which imagined duplicates it is unchanged, as packed bits.


def keyed_pairs(rows: Encoded, per_row: float, max_keys: int) -> Iterator[np.ndarray]:
    """Yield the keys of the pairs that share a block, with about `per_row` chance pairs for each row."""
    scope = rows.scope
    keys = _choose(_pieces(rows.fields, rows.counted), scope.pair_count / scope.rows, per_row, max_keys)
    by_rank = np.argsort(rows.rank).astype(np.int32)
    # Only rows this close together in an oversized block are compared.
    window = int(max(per_row, 6))

    def pairs(key: tuple[_Piece, ...]) -> np.ndarray:
        entries = _entries(np.stack([piece.hashes for piece in key]), rows.rank)
        entries.sort()
        return _neighbours(entries, by_rank, scope.source, np.array(scope.within), window)

    for start in range(0, len(keys), 8):
        yield from in_parallel(pairs, keys[start : start + 8])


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
    wanted: list[tuple[KeyPart, np.ndarray, np.ndarray]] = []
    intact = {}
    for index, field in enumerate(fields):
        home = field.role in ("place", "contact")
        there = (random.random(_TRIALS) < np.mean(field.codes > 0) ** 1.5 * 0.92) & ~(moved & home)
        exact = there & (random.random(_TRIALS) < (0.95 if field.role == "sex" else 0.7))
        # A slip falls in a value's first half, its second half, or both.
        slip = random.random(_TRIALS)
        intact[field.type] = (index, exact)
        there, exact = (flags & ~(swapped & (field.role in ("given", "surname"))) for flags in (there, exact))
        wanted.append((KeyPart((index,)), field.values.hashes(), exact))
        half = half_length(field.values) if field.type.blocking_parts is halves else 0
        parts = zip(field.type.blocking_parts(field.values), (slip < 0.5, slip > 0.6), strict=False)
        for number, (values, kept) in enumerate(parts):
            wanted.append((KeyPart((index,), number, half), values, exact | there & kept))
    by_row = in_parallel(lambda piece: _short(piece[1])[fields[piece[0].fields[0]].codes], wanted)
    if GIVEN_NAME in intact and SURNAME in intact:
        (given, given_exact), (surname, surname_exact) = intact[GIVEN_NAME], intact[SURNAME]
        both = KeyPart((given, surname))
        by_row.append(both.hashes(fields))
        wanted.append((both, by_row[-1], given_exact & surname_exact))
    chance_agreements = in_parallel(lambda hashes: _u(hashes[counted]), by_row)
    pieces = []
    for (part, _, kept), hashes, u in zip(wanted, by_row, chance_agreements, strict=True):
        home = fields[min(part.fields)].role in ("place", "contact")
        pieces.append(_Piece(part, frozenset(part.fields), home, hashes, u, np.packbits(kept)))
    return sorted(pieces, key=lambda piece: np.log(piece.u) * _count(piece.survives))[:_MAX_PIECES]


def _short(hashes: np.ndarray) -> np.ndarray:
    return np.where(hashes > 0, hashes >> np.uint64(32) | np.uint64(1), 0).astype(np.uint32)


def _u(hashes: np.ndarray) -> float:
    """Return the probability that two rows share a piece.

    It is measured on rows spread through the order, so that a row's own duplicates seldom count.
    """
    drawn = hashes[:: max(len(hashes) // 100_000, 1)]
    counts = np.unique(drawn[drawn > 0], return_counts=True)[1].astype(float)
    return ((counts * (counts - 1)).sum() + 1) / (len(drawn) ** 2 + 1)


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


@njit(cache=True, nogil=True)
def _entries(hashes: np.ndarray, rank: np.ndarray) -> np.ndarray:
    entries = np.empty(len(rank), np.uint64)
    count = 0
    for row in range(len(rank)):
        block, whole = np.uint64(0), True
        for piece in range(len(hashes)):
            whole &= hashes[piece, row] != 0
            block = ((block ^ block >> np.uint64(32)) + hashes[piece, row]) * np.uint64(0x9E3779B97F4A7C15)
        entries[count] = block >> _ROW_BITS << _ROW_BITS | np.uint64(rank[row])
        count += whole
    return entries[:count]


@njit(cache=True, nogil=True)
def _neighbours(
    entries: np.ndarray, by_rank: np.ndarray, source: np.ndarray, within: np.ndarray, window: int
) -> np.ndarray:
    """Pair each row with the last `window` rows of each source that came before it in its block."""
    pairs = np.empty(1024, np.int64)
    recent = np.empty((len(within), window), np.int64)
    seen = np.zeros(len(within), np.int64)
    count = 0
    for at in range(len(entries)):
        block = entries[at] >> _ROW_BITS
        if at == 0 or entries[at - 1] >> _ROW_BITS != block:
            if at + 1 == len(entries) or entries[at + 1] >> _ROW_BITS != block:
                continue
            seen[:] = 0
        if count + recent.size > len(pairs):
            pairs = np.concatenate((pairs, np.empty(len(pairs) + recent.size, np.int64)))
        row = np.int64(by_rank[entries[at] - (block << _ROW_BITS)])
        side = source[row]
        for other_side in range(len(within)):
            if other_side != side or within[side]:
                for slot in range(min(seen[other_side], window)):
                    other = recent[other_side, slot]
                    pairs[count] = min(row, other) << 32 | max(row, other)
                    count += 1
        recent[side, seen[side] % window] = row
        seen[side] += 1
    return pairs[:count].copy()
