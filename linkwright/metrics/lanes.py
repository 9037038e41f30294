"""Laying out pairs of short values so that one vector instruction works on several pairs.

A batch of pairs is an array `equal[i, pair]`, whose bit j says that character i of the pair's left value is
character j of its right one. All left values of a batch have one length.
"""

import numpy as np
from numba import njit

from linkwright.core.instructions import lowest
from linkwright.metrics.count_filter import LETTERS

MAX_LENGTH = 32  # Characters in a value that fits a lane.
BLOCK = 256  # Pairs that a kernel takes through all characters together, so that its state stays in cache.
_ONE = np.uint64(1)


@njit(cache=True, nogil=True)
def letter_places(letters: np.ndarray, starts: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return where each value has each letter, as bits of shape (letters, values)."""
    places = np.zeros((LETTERS, len(codes)), np.uint32)
    for value in range(len(codes)):
        start = starts[codes[value]]
        for place in range(min(starts[codes[value] + 1] - start, MAX_LENGTH)):
            places[letters[start + place], value] |= 1 << place
    return places


@njit(cache=True, nogil=True)
def set_bits(grid: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the columns of a packed grid's set bits, row after row. Row r's stop at `ends[r]`."""
    columns, filled = np.empty(ends[-1], np.uint32), np.uint64(0)
    for row in range(len(grid)):
        for word in range(grid.shape[1]):
            rest = grid[row, word]
            while rest:
                columns[filled] = word * 64 + lowest(rest)
                filled += _ONE
                rest &= rest - _ONE
    return columns


@njit(cache=True, nogil=True)
def mark(grid: np.ndarray, ends: np.ndarray, columns: np.ndarray, chosen: np.ndarray) -> None:
    """Set the chosen ones of the bits that `set_bits` listed."""
    start = 0
    for row in range(len(grid)):
        own, flags = columns[start : ends[row]], chosen[start : ends[row]]
        for pair in range(len(own)):
            if flags[pair]:
                grid[row, own[pair] >> 6] |= _ONE << np.uint64(own[pair] & 63)
        start = ends[row]


@njit(cache=True, nogil=True)
def batch(
    letters: np.ndarray,
    starts: np.ndarray,
    left: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    lengths: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return `equal` and the right values' lengths, for the pairs that `set_bits` listed."""
    equal = np.empty((starts[left[0] + 1] - starts[left[0]], len(columns)), np.uint32)
    start = 0
    for row in range(len(left)):
        own = columns[start : ends[row]]
        text, end = letters[starts[left[row]] :], ends[row]
        # Two characters at a time share the loading of each pair's column, which saves a fifth of the time.
        for i in range(0, len(equal) if len(own) else 0, 2):
            j = min(i + 1, len(equal) - 1)
            one, other = places[text[i]], places[text[j]]
            first, second = equal[i, start:end], equal[j, start:end]
            for pair in range(len(own)):
                first[pair], second[pair] = one[own[pair]], other[own[pair]]
        start = ends[row]
    own_lengths = np.empty(len(columns), np.uint32)
    for pair in range(len(columns)):
        own_lengths[pair] = lengths[columns[pair]]
    return equal, own_lengths
