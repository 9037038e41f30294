"""Rows gathered into numbered groups, such as the copies of one row or the members of one entity."""

from dataclasses import dataclass

import numpy as np
from numba import njit


@dataclass(frozen=True)
class Groups:
    members: np.ndarray  # The rows as int32, group by group, and ascending within each group.
    starts: np.ndarray  # Where each group starts in `members`.
    sizes: np.ndarray

    @classmethod
    def of(cls, group: np.ndarray, groups: int = 0) -> "Groups":
        """Gather rows by `group`, which has each row's group. There are at least `groups` groups."""
        sizes = np.bincount(group, minlength=groups)
        starts = np.cumsum(sizes, dtype=np.int32)
        return cls(_counting_sort(group.astype(np.int32, copy=False), starts), starts, sizes)

    def rows(self, group: int) -> np.ndarray:
        return self.members[self.starts[group] : self.starts[group] + self.sizes[group]]

    def with_singletons(self) -> "Groups":
        """Return these groups, followed by one more for each row that holds it alone."""
        rows = np.arange(len(self.members), dtype=np.int32)
        return Groups(
            np.r_[self.members, rows],
            np.r_[self.starts, np.int32(len(rows)) + rows],
            np.r_[self.sizes, np.ones_like(rows)],
        )

    def cross(
        self, one: np.ndarray, other: np.ndarray, max_rows: int | np.ndarray = 2**31
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pair each row of group `one[i]` with each row of group `other[i]`. Return both rows and `i`.

        Of a group with more than `max_rows` rows, that many are taken, evenly spread. A group that is
        crossed with itself gives each of its pairs once.
        """
        counts = np.minimum(self.sizes[one], max_rows), np.minimum(self.sizes[other], max_rows)
        one, other = one.astype(np.int64), other.astype(np.int64)
        return _cross(self.members, self.starts, self.sizes, one, other, *counts)


@njit(cache=True, nogil=True)
def _counting_sort(group: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the rows by group. Each group's end is moved back to its start."""
    members = np.empty(len(group), np.int32)
    for row in range(len(group) - 1, -1, -1):
        ends[group[row]] -= 1
        members[ends[group[row]]] = row
    return members


@njit(cache=True, nogil=True)
def _cross(
    members: np.ndarray, starts: np.ndarray, sizes: np.ndarray,
    one: np.ndarray, other: np.ndarray, one_count: np.ndarray, other_count: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    total = 0
    for at in range(len(one)):
        if one[at] == other[at]:
            total += one_count[at] * (one_count[at] - 1) // 2
        else:
            total += one_count[at] * other_count[at]
    left, right, origin = np.empty(total, np.int32), np.empty(total, np.int32), np.empty(total, np.int32)
    pair = 0
    for at in range(len(one)):
        x, y = one[at], other[at]
        for i in range(one_count[at]):
            for j in range(i + 1 if x == y else 0, other_count[at]):
                left[pair] = members[starts[x] + i * sizes[x] // one_count[at]]
                right[pair] = members[starts[y] + j * sizes[y] // other_count[at]]
                origin[pair] = at
                pair += 1
    return left, right, origin
