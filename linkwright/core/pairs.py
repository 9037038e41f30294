"""Pairs of rows.

Rows are numbered from 0 through all sources in turn. A pair is (left, right), left < right.
"""

from dataclasses import dataclass

import numpy as np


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
        keys = np.sort(keys)
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls((keys >> 32).astype(np.int32), keys.astype(np.int32))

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
        keys, wanted = self.keys, pair_keys(left, right)
        return keys[np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)] == wanted


NO_PAIRS = Pairs(np.empty(0, np.int32), np.empty(0, np.int32))
