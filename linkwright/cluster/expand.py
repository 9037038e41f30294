"""From clusters of distinct rows back to scored pairs of the input's rows, within a bounded number."""

from dataclasses import dataclass

import numpy as np

from linkwright.cluster.clusters import Clusters, Edges
from linkwright.core.components import components
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.core.scope import Scope
from linkwright.core.spill import set_aside

# There are at most so many pairs within clusters, and as many between them: in all, or else for each row.
_MAX_PAIRS, _MAX_PAIRS_PER_ROW = 2_000_000, 5
_LISTED_SIZES = (1000, 300, 100, 30, 10)  # Up to one of these sizes, a cluster lists all of its pairs.


@dataclass(frozen=True)
class Expanded:
    pairs: Pairs
    score: np.ndarray
    satellites: np.ndarray  # Flags the rows of very large clusters that are paired with just one other row.
    kept_from: float

    def entity(self, scope: Scope) -> np.ndarray:
        """Return, for each input row, the first row of its cluster. Only pairs within one reach 0.5."""
        within = self.pairs[self.score >= 0.5]
        return set_aside(components(scope.rows, within.left, within.right))


def expand(
    clusters: Clusters, of_row: np.ndarray, identical: np.ndarray, scope: Scope, min_score: float
) -> Expanded:
    """Return every pair in scope that scores `min_score` or more, as far as there is room.

    `identical` is the probability that the copies of each distinct row are one entity.
    """
    budget = max(_MAX_PAIRS, _MAX_PAIRS_PER_ROW * scope.rows)
    cluster, count = clusters.cluster[of_row], len(clusters.cluster)
    sizes = np.bincount(cluster, minlength=count)
    listed, satellites = _listed_size(sizes, budget), np.zeros(scope.rows, bool)
    if sizes.max() > listed:
        satellites = _satellites(cluster, of_row, scope, listed)
    # The satellites of cluster c are the group count + c.
    groups = Groups.of(np.where(satellites, count + cluster, cluster), 2 * count)

    between = clusters.between.take(clusters.between.value >= min_score).best_first()
    pairs_so_far = np.cumsum(groups.sizes[between.one] * groups.sizes[between.other])
    has_room = (pairs_so_far <= budget) | (between.value >= 0.5)
    kept_from = min_score if has_room.all() else float(np.nextafter(between.value[~has_room][0], 1))
    between = between.take(has_room)
    within = np.flatnonzero((sizes > 1) & ((clusters.membership > 0) | (identical >= min_score)))
    edges = Edges(
        np.r_[within, between.one], np.r_[within, between.other], np.r_[np.ones(len(within)), between.value]
    )
    parts = [groups.cross(edges.one, edges.other), *_satellite_pairs(groups, edges, count, scope)]
    left, right, origin = map(np.concatenate, zip(*parts, strict=True))

    score = np.where(
        origin < len(within),
        _scores_within(clusters, of_row[left], of_row[right], identical),
        edges.value[origin],
    )
    if len(clusters.bridges.value):
        # They come first, so that they stand in place of their clusters' pairs.
        new, master, origin = Groups.of(of_row).cross(clusters.bridges.one, clusters.bridges.other, listed)
        left, right = np.r_[new, left], np.r_[master, right]
        score = np.r_[clusters.bridges.value[origin], score]
    keys, first = np.unique(pair_keys(left, right), return_index=True)
    pairs, score = Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32)), score[first]
    kept = scope.contains(pairs.left, pairs.right) & (score >= kept_from)
    return Expanded(
        Pairs(set_aside(pairs.left[kept]), set_aside(pairs.right[kept])),
        set_aside(score[kept]),
        satellites,
        kept_from,
    )


def _listed_size(sizes: np.ndarray, budget: int) -> int:
    """Return how many rows of a cluster can have all their pairs listed, within a budget for all clusters."""
    affordable = (size for size in _LISTED_SIZES if (np.minimum(sizes, size) ** 2).sum() <= 2 * budget)
    return next(affordable, _LISTED_SIZES[-1])


def _scores_within(clusters: Clusters, x: np.ndarray, y: np.ndarray, identical: np.ndarray) -> np.ndarray:
    """Return the weakest step by which distinct rows x and y came into one cluster, which is at least 0.5."""
    score = np.minimum(clusters.membership[x], clusters.membership[y])
    joined = np.minimum(score, np.minimum(clusters.weakest_join[x], clusters.weakest_join[y]))
    score = np.where(clusters.core[x] == clusters.core[y], score, joined)
    return np.maximum(score, np.where(x == y, identical[x], 0.5))


def _satellites(cluster: np.ndarray, of_row: np.ndarray, scope: Scope, listed: int) -> np.ndarray:
    """Flag the rows of each cluster and source after the first `listed`."""
    group = len(scope.sizes) * cluster.astype(np.int64) + scope.source
    order = np.lexsort((of_row, group))
    satellites = np.empty(scope.rows, bool)
    satellites[order] = np.arange(scope.rows) - np.searchsorted(group[order], group[order]) >= listed
    return satellites


def _satellite_pairs(groups: Groups, edges: Edges, count: int, scope: Scope) -> list[tuple[np.ndarray, ...]]:
    """Pair each satellite with a listed row at the other end of each linking edge, as `cross` would."""
    has_satellites = groups.sizes[count + edges.one] + groups.sizes[count + edges.other] > 0
    found: list[tuple[np.ndarray, ...]] = []
    for own, partner in ((edges.one, edges.other), (edges.other, edges.one)):
        for at in np.flatnonzero((edges.value >= 0.5) & has_satellites):
            rows, listed = groups.rows(count + own[at]), groups.rows(partner[at])
            # A group's rows are in the order of their sources, so one of its two ends is of another source.
            anchor = np.where(scope.source[rows] == scope.source[listed[0]], listed[-1], listed[0])
            found.append((rows, anchor, np.full(len(rows), at)))
    return found
