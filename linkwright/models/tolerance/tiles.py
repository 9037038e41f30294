"""Counting the levels of all pairs between two runs of rows.

Each left row has a counter for each right row, stored bit-sliced: plane p holds bit p of 64 counters in a
word. One machine instruction then adds a column's verdict to hundreds of pairs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit

from linkwright.compare.by_metric import MetricColumn
from linkwright.core.encoded_column import MISSING
from linkwright.core.instructions import lowest, ones
from linkwright.core.scope import Scope
from linkwright.metrics.metric import packed
from linkwright.models.em import distinct_patterns
from linkwright.models.tolerance.levels import Levels

_ONE = np.uint64(1)
_ALL = ~np.uint64(0)


def tiles(scope: Scope, height: int, width: int) -> np.ndarray:
    """Return rectangles (top, bottom, first, last) of rows that hold each pair in scope once."""
    found = []
    for source, within in enumerate(scope.within):
        rows = scope.rows_of(source)
        for top, bottom in _even_runs(rows.start, rows.stop, height):
            first_partner = top + 1 if within else rows.stop
            found += [(top, bottom, *run) for run in _even_runs(first_partner, scope.rows, width)]
    return np.array(found, np.int64).reshape(-1, 4)


def _even_runs(start: int, end: int, max_length: int) -> list[tuple[int, int]]:
    """Cut the rows from `start` to `end` into as few runs as `max_length` allows, of nearly equal lengths."""
    if end <= start:
        return []
    count = math.ceil((end - start) / max_length)
    return list(pairwise(start + (end - start) * run // count for run in range(count + 1)))


@dataclass(frozen=True)
class Tile:
    """The counters of one rectangle. Only the pairs whose left row comes first are read from it."""

    top: int
    first: int
    width: int
    agreeing: np.ndarray  # [left row, plane, word]
    missing: np.ndarray  # [pattern, plane, word]: left rows with the same empty columns share their counters.
    patterns: np.ndarray  # Of each left row.
    levels: Levels

    @classmethod
    def compare(cls, columns: Sequence[MetricColumn], levels: Levels, rectangle: np.ndarray) -> "Tile":
        top, bottom, first, last = rectangle.tolist()
        shape = len(columns).bit_length(), math.ceil((last - first) / 64)  # Planes and words.
        blank = np.column_stack([column.codes[top:bottom] == MISSING for column in columns])
        distinct_blanks, patterns = distinct_patterns(blank)
        agreeing = np.zeros((bottom - top, *shape), np.uint64)
        missing = np.zeros((len(distinct_blanks), *shape), np.uint64)
        for number, column in enumerate(columns):
            left, right = column.codes[top:bottom], column.codes[first:last]
            left_values, *left_rows = _by_value(left)
            right_values, *right_rows = _by_value(right)
            planes = (number + 1).bit_length()
            if len(left_values) and len(right_values):
                grid = column.comparer.grid(left_values, right_values)
                _add_agreeing(agreeing, planes, grid, *left_rows, *right_rows)
            carry = np.where(distinct_blanks[:, number, None], _ALL, packed(right == MISSING))
            for plane in range(planes):
                missing[:, plane] ^= carry
                carry &= ~missing[:, plane]
        return cls(top, first, last - first, agreeing, missing, patterns, levels)

    def read(self, floor: int, room: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the count at each rank, and (left, right, rank) of at most `room` pairs from `floor` up."""
        counts, found = np.zeros(len(self.levels), np.int64), np.empty((room, 3), np.int32)
        counters, ranks = (self.agreeing, self.missing, self.patterns), self.levels.ranks.ravel()
        _read(*counters, self.top, self.first, self.width, ranks, floor, counts, found)
        return counts, found[: counts[floor:].sum()]


def _by_value(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the values that occur, the rows sorted by value, and where each value's rows start."""
    keys = np.sort(codes.astype(np.int64) << 32 | np.arange(len(codes)))
    starts = np.flatnonzero(np.diff(keys >> 32, prepend=MISSING))
    return (keys[starts] >> 32).astype(np.int32), keys.astype(np.uint32), np.append(starts, len(codes))


@njit(cache=True, nogil=True)
def _add_agreeing(
    counters: np.ndarray,
    planes: int,
    grid: np.ndarray,
    left_rows: np.ndarray,
    left_starts: np.ndarray,
    right_rows: np.ndarray,
    right_starts: np.ndarray,
) -> None:
    """Add 1 to the counter of each pair of rows whose values agree in the `grid` of distinct values."""
    bits, carry = np.empty(counters.shape[2], np.uint64), np.empty(counters.shape[2], np.uint64)
    for value in range(len(grid)):
        bits[:] = 0
        agrees = False
        for word in range(grid.shape[1]):
            rest = grid[value, word]
            while rest:
                other = word * 64 + lowest(rest)
                rest &= rest - _ONE
                agrees = True
                for place in range(right_starts[other], right_starts[other + 1]):
                    row = right_rows[np.uint64(place)]
                    bits[row >> 6] |= _ONE << np.uint64(row & 63)
        if not agrees:
            continue
        for place in range(left_starts[value], left_starts[value + 1]):
            own = counters[left_rows[place]]
            for word in range(len(bits)):
                carry[word] = bits[word]
            for plane in range(planes):
                for word in range(len(bits)):
                    before = own[plane, word]
                    own[plane, word] = before ^ carry[word]
                    carry[word] &= before


@njit(cache=True, nogil=True)
def _read(
    agreeing: np.ndarray,
    missing: np.ndarray,
    patterns: np.ndarray,
    top: int,
    first: int,
    width: int,
    ranks: np.ndarray,
    floor: int,
    counts: np.ndarray,
    found: np.ndarray,
) -> None:
    """Split each row's pairs by one plane after another, until those left together have equal counters."""
    rows, half, words = agreeing.shape
    planes = 2 * half
    # A stack of sets of pairs, each with the planes still to split it by and the bits that it has so far.
    sets = np.empty((planes + 1, words), np.uint64)
    unread, keys = np.empty(planes + 1, np.int64), np.empty(planes + 1, np.int64)
    filled = 0
    for row in range(rows):
        skipped = max(top + row + 1 - first, 0)
        if skipped >= width:
            break
        sets[0] = _ALL
        sets[0, : skipped >> 6] = 0
        sets[0, skipped >> 6] &= _ALL << np.uint64(skipped & 63)
        sets[0, words - 1] &= _ALL >> np.uint64(-width & 63)
        depth, unread[0], keys[0] = 0, planes, 0
        while depth >= 0:
            if unread[depth]:
                plane = unread[depth] = unread[depth] - 1
                bits = agreeing[row, plane] if plane < half else missing[patterns[row], plane - half]
                high = low = np.uint64(0)
                for word in range(words):
                    high |= sets[depth, word] & bits[word]
                    low |= sets[depth, word] & ~bits[word]
                if high and low:
                    kept, split = sets[depth], sets[depth + 1]
                    for word in range(words):
                        split[word] = kept[word] & bits[word]
                        kept[word] &= ~bits[word]
                    depth += 1
                    unread[depth], keys[depth] = plane, keys[depth - 1]
                if high:
                    keys[depth] |= 1 << plane
                continue
            rank, size = ranks[keys[depth]], 0
            for word in range(words):
                size += ones(sets[depth, word])
            counts[rank] += size
            if rank >= floor:
                for word in range(words):
                    rest = sets[depth, word]
                    while rest and filled < len(found):
                        found[filled, 0], found[filled, 1] = top + row, first + word * 64 + lowest(rest)
                        found[filled, 2] = rank
                        rest &= rest - _ONE
                        filled += 1
            depth -= 1
