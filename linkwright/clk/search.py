"""Finding each filter's most similar partners: among all, or by locality-sensitive hashing (LSH).

Similarity is the correlation of two filters' bits. Unlike the Dice coefficient, it doesn't rise by chance
as filters fill up.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.clk.bloom import BITS, WORDS
from linkwright.core.instructions import inner, ones, prefetch
from linkwright.core.pairs import pair_keys

MIN_SIMILARITY = 0.4  # Non-matches have about 0.15, and matches rarely less than 0.5.
MAX_PARTNERS = 8  # For each row of A.
# So many of B's filters fit in the first cache. With a power of 2, their words would collide.
_TILE_ROWS = 160
_MAX_BUCKET = 32  # A key that more of B's rows share is a common name's or town's, and is passed over.
_AHEAD = 16
_inlined = njit(cache=True, nogil=True, _nrt=False, forceinline=True)  # type: ignore[call-overload]


class Nearest(NamedTuple):
    """The best partners found so far, of shape (rows of A, MAX_PARTNERS), with the best first."""

    partners: np.ndarray
    similarity: np.ndarray

    @classmethod
    def none(cls, rows: int) -> "Nearest":
        shape = rows, MAX_PARTNERS
        return cls(np.full(shape, -1, np.int32), np.full(shape, MIN_SIMILARITY, np.float32))

    def keys(self, first_a: int, first_b: int) -> np.ndarray:
        """Return the pairs' keys, given the job's numbers for the first rows of A and B."""
        rows, places = np.nonzero(self.partners >= 0)
        return pair_keys(first_a + rows, first_b + self.partners[rows, places])


def bit_counts(filters: np.ndarray) -> np.ndarray:
    return np.bitwise_count(filters).sum(axis=1, dtype=np.int32)


def among_all(a: np.ndarray, b: np.ndarray) -> Nearest:
    nearest = Nearest.none(len(a))
    _compare_all(a, b, *_moments(a), *_moments(b), *nearest)
    return nearest


def lsh_masks(filters: np.ndarray, tables: int) -> np.ndarray:
    """Return the bits that make each table's key, of shape (tables, WORDS).

    Each has so many that a row shares its key with about one non-match. Bits that nearly all rows have, or
    nearly none, would say nothing, so each bit is drawn in proportion to its variance.
    """
    share = np.array(
        [np.unpackbits(filters[:, [word]].view(np.uint8), axis=1).mean(axis=0) for word in range(WORDS)]
    ).ravel()
    variance = share * (1 - share) + 1e-9
    information = -np.log2(1 - 2 * variance)
    random, masks = np.random.default_rng(0), np.zeros((tables, BITS), bool)
    for mask in masks:
        drawn = random.choice(BITS, BITS // 8, replace=False, p=variance / variance.sum())
        mask[drawn[np.cumsum(information[drawn]) <= np.log2(len(filters)) + 2]] = True
    return np.packbits(masks, axis=1).view(np.uint64)


def by_lsh(a: np.ndarray, b: np.ndarray, masks: np.ndarray) -> tuple[Nearest, int]:
    """Return the best of the pairs that agree in all bits of some mask, and how many were compared."""
    nearest, moments = Nearest.none(len(a)), (*_moments(a), *_moments(b))
    buckets = 1 << (2 * len(b)).bit_length()
    keys_a, keys_b, compared = _keys(a, masks), _keys(b, masks), 0
    for table in range(len(masks)):
        left, right = _colliding(keys_a[table], keys_b[table], buckets)
        _compare_listed(a, b, *moments, left, right, *nearest)
        compared += len(left)
    return nearest, compared


def similarities(filters: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlation and the Dice coefficient of each pair."""
    shared = np.empty(len(left), np.int32)
    _count_shared(filters, left, right, shared)
    counts, scale = _moments(filters)
    correlation = (shared - counts[left] * counts[right] / BITS) * scale[left] * scale[right]
    return correlation, 2 * shared / np.maximum(counts[left] + counts[right], 1)


def _moments(filters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how many bits each filter has set, and 1 / sqrt(BITS * variance), or 0 for an empty filter."""
    counts = bit_counts(filters).astype(np.float32)
    spread = np.sqrt(counts * (1 - counts / BITS))
    return counts, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)


@_inlined
def _shared_bits(a: np.ndarray, row: int, b: np.ndarray, other: int) -> int:
    shared = 0
    for word in range(WORDS):
        shared += ones(a[row, word] & b[other, word])
    return shared


@inner
def _count_shared(filters: np.ndarray, left: np.ndarray, right: np.ndarray, shared: np.ndarray) -> None:
    for pair in range(len(left)):
        shared[pair] = _shared_bits(filters, left[pair], filters, right[pair])


@inner
def _keep(partners: np.ndarray, best: np.ndarray, other: int, similarity: float) -> None:
    """Insert a partner that beats a row's worst, unless the row has it already."""
    for partner in partners:
        if partner == other:
            return
    place = MAX_PARTNERS - 1
    while place and best[place - 1] < similarity:
        partners[place], best[place] = partners[place - 1], best[place - 1]
        place -= 1
    partners[place], best[place] = other, similarity


@njit(cache=True, nogil=True)
def _compare_all(
    a: np.ndarray, b: np.ndarray, counts_a: np.ndarray, scale_a: np.ndarray, counts_b: np.ndarray,
    scale_b: np.ndarray, partners: np.ndarray, best: np.ndarray,
) -> None:  # fmt: skip
    """Keep each row of A's best `partners` in B. The counts and scales are the `_moments`."""
    # With a tile's words side by side, the compiler works on several filters in one instruction.
    tile, shared = np.zeros(WORDS * _TILE_ROWS, np.uint64), np.empty(_TILE_ROWS, np.int32)
    counts, scales = np.zeros(_TILE_ROWS, np.float32), np.zeros(_TILE_ROWS, np.float32)
    similarity, own = np.empty(_TILE_ROWS, np.float32), np.empty(WORDS, np.uint64)
    for start in range(0, len(b), _TILE_ROWS):
        scales[:] = 0
        for place in range(min(_TILE_ROWS, len(b) - start)):
            counts[place], scales[place] = counts_b[start + place], scale_b[start + place]
            for word in range(WORDS):
                tile[word * _TILE_ROWS + place] = b[start + place, word]
        for row in range(len(a)):
            for word in range(WORDS):
                own[word] = a[row, word]
            for place in range(_TILE_ROWS):
                shared[place] = _shared_in_tile(own, tile, place)
            share, scale, worst, better = counts_a[row] / np.float32(BITS), scale_a[row], best[row, -1], 0
            for place in range(_TILE_ROWS):
                similarity[place] = (
                    (np.float32(shared[place]) - share * counts[place]) * scale * scales[place]
                )
                better += similarity[place] > worst
            for place in range(_TILE_ROWS if better else 0):
                if similarity[place] > best[row, -1]:
                    _keep(partners[row], best[row], start + place, similarity[place])


@_inlined
def _shared_in_tile(own: np.ndarray, tile: np.ndarray, place: int) -> int:
    """Count by Harley and Seal's carry-save adders, which need 5 population counts in place of 16."""
    units, twos, one_four = _add_seven(own, tile, place, 0)
    more_units, more_twos, other_four = _add_seven(own, tile, place, 7)
    units, carry = _add(units, more_units, _both(own, tile, place, 14))
    twos, carry = _add(twos, more_twos, carry)
    fours, eights = _add(one_four, other_four, carry)
    return (
        ones(_both(own, tile, place, 15)) + ones(units) + 2 * ones(twos) + 4 * ones(fours) + 8 * ones(eights)
    )


@_inlined
def _add_seven(own: np.ndarray, tile: np.ndarray, place: int, word: int) -> tuple[int, int, int]:
    """Return the units, twos and fours of the bitwise sum of seven shared words."""
    units, first = _add(
        _both(own, tile, place, word), _both(own, tile, place, word + 1), _both(own, tile, place, word + 2)
    )
    units, second = _add(units, _both(own, tile, place, word + 3), _both(own, tile, place, word + 4))
    units, third = _add(units, _both(own, tile, place, word + 5), _both(own, tile, place, word + 6))
    twos, fours = _add(first, second, third)
    return units, twos, fours


@_inlined
def _both(own: np.ndarray, tile: np.ndarray, place: int, word: int) -> int:
    return own[word] & tile[np.uint64(word * _TILE_ROWS + place)]


@_inlined
def _add(x: int, y: int, z: int) -> tuple[int, int]:
    """Return the bitwise sum of three words, and its carry."""
    return x ^ y ^ z, x & y | (x ^ y) & z


@inner
def _compare_listed(
    a: np.ndarray, b: np.ndarray, counts_a: np.ndarray, scale_a: np.ndarray, counts_b: np.ndarray,
    scale_b: np.ndarray, left: np.ndarray, right: np.ndarray, partners: np.ndarray, best: np.ndarray,
) -> None:  # fmt: skip
    for pair in range(len(left)):
        if pair + _AHEAD < len(left):
            for word in (0, WORDS // 2, WORDS - 1):
                prefetch(b, np.int64(right[pair + _AHEAD]) * WORDS + word)
        row, other = left[pair], right[pair]
        expected = counts_a[row] * counts_b[other] / BITS
        similarity = (_shared_bits(a, row, b, other) - expected) * scale_a[row] * scale_b[other]
        if similarity > best[row, -1]:
            _keep(partners[row], best[row], other, similarity)


@njit(cache=True, nogil=True)
def _keys(filters: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Return a hash of each filter's bits under each mask, as uint32 of shape (tables, rows)."""
    keys = np.empty((len(masks), len(filters)), np.uint32)
    for row in range(len(filters)):
        for table in range(len(masks)):
            key = np.uint64(0)
            for word in range(WORDS):
                key = (key << np.uint64(7) | key >> np.uint64(57)) ^ (filters[row, word] & masks[table, word])
            key = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
            keys[table, row] = key >> np.uint64(32)
    return keys


@njit(cache=True, nogil=True)
def _colliding(keys_a: np.ndarray, keys_b: np.ndarray, buckets: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs with equal keys. B's rows are chained by bucket, of which there are a power of 2."""
    last, sizes = np.full(buckets, -1, np.int32), np.zeros(buckets, np.uint8)
    before = np.empty(len(keys_b), np.int32)
    for other in range(len(keys_b)):
        bucket = keys_b[other] & (buckets - 1)
        before[other], last[bucket] = last[bucket], other
        sizes[bucket] = min(sizes[bucket] + 1, _MAX_BUCKET + 1)
    max_pairs = 0
    for key in keys_a:
        size = sizes[key & (buckets - 1)]
        max_pairs += size if size <= _MAX_BUCKET else 0
    left, right, pairs = np.empty(max_pairs, np.int32), np.empty(max_pairs, np.int32), 0
    for row in range(len(keys_a)):
        bucket = keys_a[row] & (buckets - 1)
        other = last[bucket] if 0 < sizes[bucket] <= _MAX_BUCKET else -1
        while other >= 0:
            if keys_b[other] == keys_a[row]:
                left[pairs], right[pairs] = row, other
                pairs += 1
            other = before[other]
    return left[:pairs], right[:pairs]
