"""The sources of a job, and which pairs of their rows it is about."""

import string
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

SOURCE_NAMES = tuple(string.ascii_lowercase)  # A source is called by its place: a, b, c and so on.
MAX_SOURCES = len(SOURCE_NAMES)


@dataclass(frozen=True)
class Scope:
    """Rows are numbered through all sources in turn. A pair across two sources is always in scope."""

    sizes: tuple[int, ...]  # The number of rows in each source.
    within: tuple[bool, ...]  # Whether pairs within each source are in scope too.

    @classmethod
    def all_pairs(cls, rows: int) -> "Scope":
        """Return the scope of one source that is deduplicated."""
        return cls((rows,), (True,))

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first row of each source, followed by the number of rows."""
        return np.cumsum([0, *self.sizes])

    @cached_property
    def source(self) -> np.ndarray:
        """The source of each row, as int8 of shape (rows,)."""
        return np.repeat(np.arange(len(self.sizes), dtype=np.int8), self.sizes)

    @property
    def names(self) -> tuple[str, ...]:
        return SOURCE_NAMES[: len(self.sizes)]

    @property
    def is_bipartite(self) -> bool:
        """Whether there are two sources, and only the pairs across them are in scope."""
        return self.within == (False, False)

    @property
    def pair_count(self) -> int:
        return int(self.pairs_among(np.array(self.sizes, np.int64)))

    def rows_of(self, source: int) -> slice:
        return slice(int(self.starts[source]), int(self.starts[source + 1]))

    def split(self, by_row: Any) -> list[Any]:
        """Cut a NumPy or Arrow array with an item for each row into one array for each source."""
        return [by_row[self.rows_of(source)] for source in range(len(self.sizes))]

    def counts(self, group: np.ndarray, groups: int, weights: np.ndarray | None = None) -> np.ndarray:
        """Return how many rows each source has in each group, of shape (sources, groups)."""
        own_weights = [None] * len(self.sizes) if weights is None else self.split(weights)
        sides = zip(self.split(group), own_weights, strict=True)
        return np.array([np.bincount(own, weight, groups) for own, weight in sides], np.int64)

    def pairs_among(self, counts: np.ndarray) -> np.ndarray:
        """Return how many pairs in scope are made by `counts[s]` rows of each source s."""
        total, left_out = counts.sum(axis=0), counts[~np.array(self.within)]
        return total * (total - 1) // 2 - (left_out * (left_out - 1) // 2).sum(axis=0)

    def contains(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return whether each pair is in scope, and has its smaller row on the left."""
        if all(self.within):
            return left < right
        source = self.source[left]
        return (left < right) & ((source != self.source[right]) | np.array(self.within)[source])
