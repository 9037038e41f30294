"""The value that clustering makes: each row's cluster, and how sure that is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.assign.assigner import Assignment
from linkwright.core.pairs import pair_keys

SURE = 0.98  # Rows that are linked with this probability start in one group.
HOPELESS_ODDS = 1e-5  # Two groups with lower odds are not weighed again.
_MAX_NEIGHBOURS = 12  # Of each group, so that the work grows no faster than the rows.


class Edges(NamedTuple):
    """Pairs of rows or of groups, with a value for each."""

    one: np.ndarray
    other: np.ndarray
    value: np.ndarray

    def take(self, chosen: np.ndarray) -> "Edges":
        return Edges(self.one[chosen], self.other[chosen], self.value[chosen])

    def best_first(self) -> "Edges":
        return self.take(np.argsort(-self.value, kind="stable"))

    def strongest(self, groups: int) -> "Edges":
        """Return each pair of different groups once, with its best value, and only each group's best few."""
        edges = Edges(np.minimum(self.one, self.other), np.maximum(self.one, self.other), self.value)
        edges = edges.take(edges.one != edges.other).best_first()
        _, first_places = np.unique(pair_keys(edges.one, edges.other), return_index=True)
        edges = edges.take(np.sort(first_places))
        return edges.take(_among_best(edges.one.astype(np.int32), edges.other.astype(np.int32), groups))


NO_EDGES = Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))


@dataclass(frozen=True)
class Clusters:
    """Each array has an item for each row. A group is known by its first row."""

    cluster: np.ndarray
    membership: np.ndarray  # The probability that the row belongs to its cluster.
    core: np.ndarray  # The sure group that the row started in,
    weakest_join: np.ndarray  # and the least probability with which that joined the rest.
    between: Edges  # The probability that two clusters are still one entity.
    bridges: Edges = NO_EDGES  # New rows of an update, each with a second master row that fits.

    @classmethod
    def singletons(cls, rows: int, assignment: Assignment) -> "Clusters":
        """Return every row alone, with the assignment's probabilities between them."""
        alone = np.arange(rows, dtype=np.int32)
        between = Edges(assignment.pairs.left, assignment.pairs.right, assignment.probability)
        return cls(alone, np.zeros(rows), alone, np.ones(rows), between)


@njit(cache=True, nogil=True)
def _among_best(one: np.ndarray, other: np.ndarray, groups: int) -> np.ndarray:
    """Flag the pairs, given best first, that are among the best few of either of their groups."""
    seen, kept = np.zeros(groups, np.int32), np.empty(len(one), np.bool_)
    for pair in range(len(one)):
        kept[pair] = min(seen[one[pair]], seen[other[pair]]) < _MAX_NEIGHBOURS
        seen[one[pair]] += 1
        seen[other[pair]] += 1
    return kept
