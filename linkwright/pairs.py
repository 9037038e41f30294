"""Pairs of rows.

Rows are numbered through both files: A's from 0, and B's after them. A pair is (left, right), left < right.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Count = TypeVar("Count", int, np.ndarray)


@dataclass(frozen=True)
class Scope:
    """Which pairs a job is about. Pairs across the two files always are."""

    rows_a: int
    rows_b: int
    within_a: bool
    within_b: bool

    @property
    def rows(self) -> int:
        return self.rows_a + self.rows_b

    @property
    def pair_count(self) -> int:
        return self.pairs_among(self.rows_a, self.rows_b)

    def pairs_among(self, a: Count, b: Count) -> Count:
        """How many pairs in scope so many rows of A and of B make."""
        return a * b + self.within_a * a * (a - 1) // 2 + self.within_b * b * (b - 1) // 2

    def contains(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return (
            (left < right) & ((right >= self.rows_a) | self.within_a) & ((left < self.rows_a) | self.within_b)
        )


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`counts[i]` consecutive numbers from `starts[i]`, for each i in turn."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def pair_keys(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One int64 per pair, the same whichever row comes first. Keys sort by left, then right."""
    return np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)


@dataclass(frozen=True)
class Pairs:
    """Distinct pairs as two int32 arrays, sorted by left, then right."""

    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, one: np.ndarray, other: np.ndarray) -> "Pairs":
        """From row numbers in any order. Repeats and a row's pair with itself are dropped."""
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
