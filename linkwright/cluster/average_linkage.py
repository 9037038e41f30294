"""Entities from weighted pairs, by average linkage, so that one stray link never chains two groups."""

import heapq

import numpy as np
from numba import njit

from linkwright.core.components import components, find_root
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.core.scope import Scope


def average_linkage(
    scope: Scope,
    left: np.ndarray,
    right: np.ndarray,
    weight: np.ndarray,
    cut: float,
    *,
    same: Pairs = NO_PAIRS,
    different: Pairs = NO_PAIRS,
    unique: tuple[bool, ...] = (),
    satellites: np.ndarray | None = None,
    rank: np.ndarray | None = None,
) -> np.ndarray:
    """Return, for each row, the first row of its cluster.

    Two groups join, best first, while the mean weight of their pairs in scope is at least `cut`. A pair
    that is not given counts 0. The `same` pairs always join, and the `different` ones stay apart unless
    `same` pairs connect them. Weights never put together two rows of a source that is `unique`.

    `satellites` flags rows of very large clusters that have one pair each: they go where their partner goes,
    and count in no mean. Ties go by `rank`, a row's place in an order that its content decides.
    """
    rows, is_unique = scope.rows, per_source(unique, scope)
    satellites = np.zeros(rows, bool) if satellites is None else satellites
    rank = np.arange(rows) if rank is None else rank
    start = components(rows, same.left, same.right)
    is_strong = weight >= cut
    component = components(rows, np.r_[left[is_strong], same.left], np.r_[right[is_strong], same.right])

    # Most components have every pair above the cut, and need no search.
    counts = scope.counts(component, rows)
    is_clique = np.bincount(component[left[is_strong]], minlength=rows) == scope.pairs_among(counts)
    is_clique &= (counts[is_unique] <= 1).all(axis=0)
    is_clique[component[different.left]] = False
    searched = (component[left] == component[right]) & ~is_clique[component[left]]
    left, right, weight = left[searched], right[searched], weight[searched]

    has_satellite = satellites[left] | satellites[right]
    one = start[np.r_[left[~has_satellite], different.left]]
    other = start[np.r_[right[~has_satellite], different.right]]
    sums = np.r_[weight[~has_satellite], np.full(len(different), -np.inf)]
    order = np.argsort(pair_keys(rank[one], rank[other]), kind="stable")
    sizes = np.ascontiguousarray(scope.counts(start, rows, ~satellites).T)
    rules = np.array([scope.within, is_unique])
    joined = _agglomerate(one[order], other[order], sums[order], sizes, rules, float(cut))[start]

    left, right = left[has_satellite & (weight >= cut)], right[has_satellite & (weight >= cut)]
    satellite = np.where(satellites[left], left, right)
    is_free = ~np.isin(satellite, np.r_[different.left, different.right, same.left, same.right])
    is_free &= ~is_unique[scope.source[satellite]]
    joined[satellite[is_free]] = joined[(left + right - satellite)[is_free]]
    return components(rows, np.arange(rows), np.where(is_clique[component], component, joined))


def per_source(flags: tuple[bool, ...], scope: Scope) -> np.ndarray:
    """Return one flag for each source. Those that are not given are false."""
    return np.array([*flags, *[False] * len(scope.sizes)][: len(scope.sizes)])


@njit(cache=True, nogil=True)
def _mean(total: float, sizes: np.ndarray, x: int, y: int, rules: np.ndarray) -> float:
    """Return the mean weight between two groups. `rules` flags each source as in scope, and as unique."""
    in_x = in_y = left_out = 0
    for source in range(sizes.shape[1]):
        within = sizes[x, source] * sizes[y, source]
        if within and rules[1, source]:
            return -np.inf
        in_x, in_y = in_x + sizes[x, source], in_y + sizes[y, source]
        left_out += 0 if rules[0, source] else within
    return total / max(in_x * in_y - left_out, 1)


@njit(cache=True, nogil=True)
def _agglomerate(
    one: np.ndarray, other: np.ndarray, sums: np.ndarray, sizes: np.ndarray, rules: np.ndarray, cut: float
) -> np.ndarray:
    """Each group keeps a linked list of its edges, and the shorter list is folded into the longer.

    A join can only lower the mean of an edge that it doesn't touch, so the heap's stale entries are
    too high, never too low, and are corrected when they come to the top.
    """
    parent = np.arange(len(sizes), dtype=np.int32)
    head, degree = np.full(len(sizes), -1), np.zeros(len(sizes), np.int64)
    following, alive = np.empty(2 * len(one), np.int64), np.zeros(len(one), np.bool_)
    between = {-1: -1}
    for edge in range(len(one)):
        x, y = find_root(parent, one[edge]), find_root(parent, other[edge])
        key = min(x, y) << 32 | max(x, y)
        if key in between:
            sums[between[key]] += sums[edge]
        elif x != y:
            between[key], alive[edge] = edge, True
            following[2 * edge], following[2 * edge + 1] = head[x], head[y]
            head[x], head[y] = 2 * edge, 2 * edge + 1
            degree[x] += 1
            degree[y] += 1
    heap = [(-_mean(sums[e], sizes, one[e], other[e], rules), e) for e in range(len(one)) if alive[e]]
    heapq.heapify(heap)
    while heap and -heap[0][0] >= cut:
        promised, edge = heapq.heappop(heap)
        if not alive[edge]:
            continue
        x, y = find_root(parent, one[edge]), find_root(parent, other[edge])
        mean = _mean(sums[edge], sizes, x, y, rules)
        if mean < -promised:
            heapq.heappush(heap, (-mean, edge))
            continue
        if degree[x] < degree[y]:
            x, y = y, x
        alive[edge], parent[y] = False, x
        sizes[x] += sizes[y]
        end = head[y]
        while end >= 0:
            moved, after = end // 2, following[end]
            if alive[moved]:
                z = find_root(parent, one[moved] if end % 2 else other[moved])
                key = min(x, z) << 32 | max(x, z)
                if key in between:
                    kept = between[key]
                    sums[kept] += sums[moved]
                    alive[moved] = False
                    heapq.heappush(heap, (-_mean(sums[kept], sizes, x, z, rules), kept))
                else:
                    between[key], following[end], head[x] = moved, head[x], end
                    degree[x] += 1
            end = after
    for row in range(len(parent)):
        parent[row] = find_root(parent, row)
    return parent
