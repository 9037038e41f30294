"""Joining and grouping arrays by integer keys, in time that grows with the number of items and pairs."""

import numpy as np

from linkwright.core.hashing import order_of
from linkwright.core.pairs import ranges


class KeyIndex:
    """Some keys in sorted order, among which others are looked up."""

    def __init__(self, keys: np.ndarray) -> None:
        self._order = order_of(keys) if keys.dtype == np.uint64 else np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]

    def find(self, wanted: np.ndarray, max_block: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions of every `wanted` key and every indexed key that are equal.

        A key that more than `max_block` indexed items have finds none of them.
        """
        starts = np.searchsorted(self._sorted, wanted)
        counts = np.searchsorted(self._sorted, wanted, "right") - starts
        counts[counts > max_block] = 0
        return np.repeat(np.arange(len(wanted)), counts), self._order[ranges(starts, counts)]


def equal_keys(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of every key of `one` and every key of `other` that are equal."""
    return KeyIndex(other).find(one)


def neighbours(keys: np.ndarray, rank: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the items with equal keys that lie within `window` of each other by `rank`."""
    order = np.lexsort((rank, keys))
    ordered, ones, others = keys[order], [], []
    for gap in range(1, window + 1):
        at = np.flatnonzero(ordered[gap:] == ordered[:-gap])
        ones.append(order[at])
        others.append(order[at + gap])
    return np.concatenate(ones), np.concatenate(others)


def first_of_each(keys: np.ndarray, *criteria: np.ndarray) -> np.ndarray:
    """Return one position for each distinct key, in the keys' order.

    It is the highest by the first of the integer `criteria`, ties go by the next, and last by position.
    """
    order = np.lexsort((*(-criterion.astype(np.int64) for criterion in reversed(criteria)), keys))
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[order[1:]] != keys[order[:-1]]
    return order[is_first]


def first_with_same(keys: np.ndarray) -> np.ndarray:
    """Return, for each item, the position of the first one with its key."""
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first[which]


def packed(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Return one key for each two numbers from 0 to 2³¹."""
    return high.astype(np.int64) << 32 | low


def distinct_pairs(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs of two arrays of numbers from 0 to 2³¹, sorted by `one` and then `other`."""
    keys = np.sort(packed(one, other))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF


def distinct_per_group(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """Return how many different values other than 0 each group has."""
    return np.bincount(distinct_pairs(group[values > 0], values[values > 0])[0], minlength=groups)
