"""Rows gathered into numbered bags, such as the copies of one row or the members of one entity."""

from dataclasses import dataclass

import numpy as np
from numba import njit


@dataclass(frozen=True)
class Bags:
    members: np.ndarray  # int32: the rows, bag by bag, ascending within each.
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, bag: np.ndarray, bags: int = 0) -> "Bags":
        """`bag` gives each row's bag."""
        sizes = np.bincount(bag, minlength=bags)
        members = np.sort(bag.astype(np.int64) << 32 | np.arange(len(bag))).astype(np.int32)
        return cls(members, np.cumsum(sizes) - sizes, sizes)

    def with_singles(self) -> "Bags":
        """These bags, and after them one more for each row, holding it alone."""
        rows = np.arange(len(self.members), dtype=np.int32)
        return Bags(
            np.r_[self.members, rows],
            np.r_[self.starts, len(rows) + rows],
            np.r_[self.sizes, np.ones_like(rows)],
        )

    def cross(
        self, one: np.ndarray, other: np.ndarray, most: int | np.ndarray = 2**31
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row of bag `one[i]` with each of bag `other[i]`, and the `i` of each such pair.

        Of a bag with more than `most` rows, that many are taken, evenly spread. A bag with itself gives
        each of its pairs once.
        """
        counts = np.minimum(self.sizes[one], most), np.minimum(self.sizes[other], most)
        return _cross(
            self.members, self.starts, self.sizes, one.astype(np.int64), other.astype(np.int64), *counts
        )


@njit(cache=True, nogil=True)
def _cross(
    members: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    one: np.ndarray,
    other: np.ndarray,
    one_count: np.ndarray,
    other_count: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    total = 0
    for at in range(len(one)):
        total += (
            one_count[at] * (one_count[at] - 1) // 2
            if one[at] == other[at]
            else one_count[at] * other_count[at]
        )
    left, right, source = np.empty(total, np.int32), np.empty(total, np.int32), np.empty(total, np.int32)
    pair = 0
    for at in range(len(one)):
        x, y = one[at], other[at]
        for i in range(one_count[at]):
            for j in range(i + 1 if x == y else 0, other_count[at]):
                left[pair] = members[starts[x] + i * sizes[x] // one_count[at]]
                right[pair] = members[starts[y] + j * sizes[y] // other_count[at]]
                source[pair] = at
                pair += 1
    return left, right, source
