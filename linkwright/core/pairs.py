"""Pairs of rows.

Rows are numbered from 0 through all sources in turn. A pair is (left, right), left < right.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.core.spill import Spool
from linkwright.core.threads import in_turn, slices

_LEFT_ROWS_AT_ONCE = 32_768  # Their keys are sorted within the processor's cache.


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return `counts[i]` consecutive numbers from `starts[i]`, for each i in turn."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def pair_keys(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return one int64 per pair, the same whichever row comes first. Keys sort by left, then right."""
    return np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)


@dataclass(frozen=True)
class Pairs:
    """Distinct pairs as two int32 arrays, sorted by left, then right."""

    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, one: np.ndarray, other: np.ndarray) -> "Pairs":
        """Make pairs from row numbers in any order. Repeats and a row's pair with itself are dropped."""
        return cls.from_keys(pair_keys(one, other)[one != other])

    @classmethod
    def from_keys(cls, keys: np.ndarray) -> "Pairs":
        return cls(*_distinct_pairs(np.sort(keys)))

    @classmethod
    def from_sorted_keys(cls, runs: Sequence[np.ndarray], rows: int) -> "Pairs":
        """Return the union of some sorted arrays of keys, taking a range of left rows at a time."""

        def union(part: slice) -> Pairs:
            bounds = (run.searchsorted([part.start << 32, part.stop << 32]) for run in runs)
            own = [run[start:stop] for run, (start, stop) in zip(runs, bounds, strict=True)]
            return cls.from_keys(np.concatenate([np.empty(0, np.int64), *own]))

        left, right = Spool(NO_PAIRS.left), Spool(NO_PAIRS.right)
        for pairs in in_turn(union, slices(rows, _LEFT_ROWS_AT_ONCE)):
            left.append(pairs.left)
            right.append(pairs.right)
        return cls(left.array(), right.array())

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(self.left[chosen], self.right[chosen])

    def __or__(self, other: "Pairs") -> "Pairs":
        return Pairs.from_keys(np.concatenate([self.keys, other.keys]))

    @property
    def keys(self) -> np.ndarray:
        return pair_keys(self.left, self.right)

    def contains(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if not len(self):
            return np.zeros(len(left), bool)
        return self.places(left, right) >= 0

    def places(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return where each of some pairs stands among these, or -1. Sorted pairs are found soonest."""
        return _places(self.left, self.right, pair_keys(left, right))


@njit(cache=True, nogil=True)
def _distinct_pairs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = min(len(keys), 1)
    for at in range(1, len(keys)):
        count += keys[at] != keys[at - 1]
    left, right, place = np.empty(count, np.int32), np.empty(count, np.int32), -1
    for at in range(len(keys)):
        place += at == 0 or keys[at] != keys[at - 1]
        left[place], right[place] = keys[at] >> 32, keys[at] & 0xFFFFFFFF
    return left, right


@njit(cache=True, nogil=True)
def _places(left: np.ndarray, right: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.full(len(wanted), -1)
    low = 0
    for at, key in enumerate(wanted):
        # An exponential search goes on from the last pair's place, unless this one comes before it.
        high = len(left)
        if at and key >= wanted[at - 1]:
            step = 4
            while low + step < high and np.int64(left[low + step]) << 32 | right[low + step] < key:
                low, step = low + step, 2 * step
            high = min(low + step, high)
        else:
            low = 0
        while low < high:
            middle = (low + high) >> 1
            if np.int64(left[middle]) << 32 | right[middle] < key:
                low = middle + 1
            else:
                high = middle
        if low < len(left) and np.int64(left[low]) << 32 | right[low] == key:
            places[at] = low
    return places


NO_PAIRS = Pairs(np.empty(0, np.int32), np.empty(0, np.int32))
