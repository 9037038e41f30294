"""Pairs of items that share a key, in time that grows with the number of items and pairs."""

import numpy as np

from linkwright.core.pairs import ranges


def equal_keys(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of every key of `one` and every key of `other` that are equal."""
    order = np.argsort(other, kind="stable")
    starts = np.searchsorted(other[order], one)
    counts = np.searchsorted(other[order], one, "right") - starts
    return np.repeat(np.arange(len(one)), counts), order[ranges(starts, counts)]


def neighbours(keys: np.ndarray, rank: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the items with equal keys that lie within `window` of each other by `rank`."""
    order = np.lexsort((rank, keys))
    ordered, ones, others = keys[order], [], []
    for gap in range(1, window + 1):
        at = np.flatnonzero(ordered[gap:] == ordered[:-gap])
        ones.append(order[at])
        others.append(order[at + gap])
    return np.concatenate(ones), np.concatenate(others)


def first_of_each(keys: np.ndarray, *merits: np.ndarray) -> np.ndarray:
    """Return one position for each distinct key: the best by these merits in turn, and then the first."""
    order = np.lexsort((*(-merit.astype(np.int64) for merit in reversed(merits)), keys))
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[order[1:]] != keys[order[:-1]]
    return order[is_first]


def packed(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Return one key for each two numbers from 0 to 2³¹."""
    return high.astype(np.int64) << 32 | low


def distinct_per_group(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """Return how many different values other than 0 each group has."""
    return np.bincount(np.unique(packed(group, values)[values > 0]) >> 32, minlength=groups)
