"""Clustering a list in partitions, each of which holds whole connected components of the plausible pairs.

No cluster can span two components, so the partitions are independent. They depend on the pairs alone, and
never on the machine.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkwright.cluster.clusters import NO_EDGES, Clusters, Edges
from linkwright.core.components import components
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs
from linkwright.core.partitions import partitioned
from linkwright.core.scope import Scope
from linkwright.core.spill import set_aside, stacked
from linkwright.progress import Progress

_PARTITION_ROWS = 40_000  # A partition is filled up to about this many, so that its arrays stay in the cache.


@dataclass(frozen=True)
class Partition:
    """Some rows, which are numbered from 0 in `scope` and `pairs`."""

    rows: np.ndarray  # Their numbers in the whole list, ascending.
    scope: Scope
    pairs: Pairs
    places: np.ndarray  # Where those pairs stand among all.


def cluster_by_component(
    scope: Scope, pairs: Pairs, cluster: Callable[[Partition], Clusters], progress: Progress
) -> Clusters:
    """Return the clusters of the whole list, given how to `cluster` one partition."""
    of_row = _partition_of_rows(scope.rows, pairs)
    rows_by_partition = Groups.of(of_row)
    pairs_by_partition = Groups.of(of_row[pairs.left], len(rows_by_partition.sizes))
    own_number = np.empty(scope.rows, np.int32)

    def of_partition(number: int) -> tuple[np.ndarray, list[np.ndarray], list[list[np.ndarray]]]:
        """Return its rows, their arrays of `Clusters`, and its edges, all by the whole list's row numbers."""
        rows, places = rows_by_partition.rows(number), pairs_by_partition.rows(number)
        own_number[rows] = np.arange(len(rows))
        own_scope = Scope(tuple(np.diff(np.searchsorted(rows, scope.starts)).tolist()), scope.within)
        own_pairs = Pairs(own_number[pairs.left[places]], own_number[pairs.right[places]])
        own = cluster(Partition(rows, own_scope, own_pairs, places))
        edges = [[rows[each.one], rows[each.other], each.value] for each in (own.between, own.bridges)]
        return rows, [rows[own.cluster], rows[own.core], own.membership, own.weakest_join], edges

    cluster_of, core = (set_aside(np.arange(scope.rows, dtype=np.int32)) for _ in range(2))
    membership, weakest_join = set_aside(np.zeros(scope.rows)), set_aside(np.ones(scope.rows))
    between, bridges = [NO_EDGES], [NO_EDGES]
    numbers = np.flatnonzero(pairs_by_partition.sizes).tolist()
    for rows, by_row, (own_between, own_bridges) in partitioned(
        "clustering", of_partition, numbers, lambda done: progress.advance(done, "Forming entities")
    ):
        cluster_of[rows], core[rows], membership[rows], weakest_join[rows] = by_row
        between.append(Edges(*own_between))
        bridges.append(Edges(*own_bridges))
    all_between, all_bridges = (Edges(*map(stacked, zip(*each, strict=True))) for each in (between, bridges))
    return Clusters(cluster_of, membership, core, weakest_join, all_between, all_bridges)


def _partition_of_rows(rows: int, pairs: Pairs) -> np.ndarray:
    """Return each row's partition. Partition 0 has the rows that are in no pair."""
    component = components(rows, pairs.left, pairs.right)
    sizes = np.bincount(component, minlength=rows).astype(np.int32)
    sizes[sizes == 1] = 0
    rows_before = np.cumsum(sizes, dtype=np.int32) - sizes
    return ((1 + rows_before // _PARTITION_ROWS) * (sizes > 0))[component]
