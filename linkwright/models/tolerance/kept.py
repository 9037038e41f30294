"""Keeping the best pairs in bounded memory."""

import threading

import numpy as np

# About 500 MB in the result's arrays.
MAX_KEPT = 10_000_000


class Kept:
    """Counts pairs by rank, and keeps whole levels from the top down while they hold at most `room` pairs.

    Ranks from `wanted` up are kept beyond that, up to `MAX_KEPT` pairs. What is kept in the end depends on
    the counts alone, and so not on the order in which threads or shards deliver their pairs.
    """

    def __init__(self, ranks: int, room: int, wanted: int) -> None:
        self.counts = np.zeros(ranks, np.int64)
        self.floor = 0  # Every pair of this rank or more is kept.
        self._room, self._wanted = room, wanted
        self._found = [np.empty((0, 3), np.int32)]
        self._lock = threading.Lock()

    def count(self, counts: np.ndarray, floor: int = 0) -> int:
        """Count more pairs, of which those from rank `floor` up are at hand. Return the new floor."""
        with self._lock:
            self.counts += counts
            at_or_above = self.counts[::-1].cumsum()
            floor_for_room = int(np.sum(at_or_above > self._room))
            floor_for_limit = int(np.sum(at_or_above > MAX_KEPT))
            raised = max(min(floor_for_room, self._wanted), floor_for_limit, floor)
            if raised > self.floor:
                self.floor = raised
                self._found = [found[found[:, 2] >= raised] for found in self._found]
            return self.floor

    def add(self, found: np.ndarray) -> None:
        """Offer rows of (left, right, rank) that have been counted."""
        with self._lock:
            self._found.append(found[found[:, 2] >= self.floor])

    def pairs(self) -> np.ndarray:
        return np.concatenate(self._found)
