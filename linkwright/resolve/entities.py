"""Entities from weighted pairs, by average linkage, so that one stray link never chains two groups."""

import heapq

import numpy as np
from numba import njit

from linkwright.pairs import NO_PAIRS, Pairs, Scope, pair_keys


def group(
    scope: Scope,
    left: np.ndarray,
    right: np.ndarray,
    weight: np.ndarray,
    cut: float,
    *,
    same: Pairs = NO_PAIRS,
    different: Pairs = NO_PAIRS,
    one_a: bool = False,
    one_b: bool = False,
    followers: np.ndarray | None = None,
    rank: np.ndarray | None = None,
) -> np.ndarray:
    """For each row, the number of the first row of its entity.

    Two groups join, best first, while the mean weight of their pairs in scope is at least `cut`. A pair
    that isn't given counts 0. `same` rows always join, and `different` rows are kept apart unless `same`
    pairs connect them. With `one_a` or `one_b`, weights never put two rows of that file together.

    `followers` marks rows of very large entities that have a single pair each: they go where their partner
    goes, and count in no mean. Ties go by `rank`, a row's place in an order that its content decides.
    """
    rows = scope.rows
    followers = np.zeros(rows, bool) if followers is None else followers
    rank = np.arange(rows) if rank is None else rank
    start = components(rows, same.left, same.right)
    strong = weight >= cut
    reach = components(rows, np.r_[left[strong], same.left], np.r_[right[strong], same.right])
    in_a = np.arange(rows) < scope.rows_a

    # Most components have every pair above the cut, and need no search.
    a, b = (np.bincount(reach[side], minlength=rows) for side in (in_a, ~in_a))
    settled = np.bincount(reach[left[strong]], minlength=rows) == (
        a * b + scope.within_a * (a * (a - 1) // 2) + scope.within_b * (b * (b - 1) // 2)
    )
    settled &= ~(one_a & (a > 1)) & ~(one_b & (b > 1))
    settled[reach[different.left]] = False
    unsettled = (reach[left] == reach[right]) & ~settled[reach[left]]
    left, right, weight = left[unsettled], right[unsettled], weight[unsettled]

    follows = followers[left] | followers[right]
    one = start[np.r_[left[~follows], different.left]]
    other = start[np.r_[right[~follows], different.right]]
    sums = np.r_[weight[~follows], np.full(len(different), -np.inf)]
    order = np.argsort(pair_keys(rank[one], rank[other]), kind="stable")
    sizes = np.column_stack([np.bincount(start[side & ~followers], minlength=rows) for side in (in_a, ~in_a)])
    rules = np.array([scope.within_a, scope.within_b, one_a, one_b])
    joined = _agglomerate(one[order], other[order], sums[order], sizes, rules, float(cut))[start]

    left, right = left[follows & (weight >= cut)], right[follows & (weight >= cut)]
    follower = np.where(followers[left], left, right)
    free = ~np.isin(follower, np.r_[different.left, different.right, same.left, same.right])
    free &= ~np.where(in_a[follower], one_a, one_b)
    joined[follower[free]] = joined[(left + right - follower)[free]]
    return components(rows, np.arange(rows), np.where(settled[reach], reach, joined))


def components(rows: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each row, the first row that a chain of these pairs reaches: their transitive closure."""
    return _components(rows, left.astype(np.int32), right.astype(np.int32))


@njit(cache=True, nogil=True)
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row + 0  # Widens to 64 bits, which a key of two rows needs.


@njit(cache=True, nogil=True)
def _components(rows: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    parent = np.arange(rows, dtype=np.int32)
    for pair in range(len(left)):
        x, y = _root(parent, left[pair]), _root(parent, right[pair])
        parent[max(x, y)] = min(x, y)
    for row in range(rows):
        parent[row] = parent[parent[row]]
    return parent


@njit(cache=True, nogil=True)
def _mean(total: float, sizes: np.ndarray, x: int, y: int, rules: np.ndarray) -> float:
    both_a, both_b = sizes[x, 0] * sizes[y, 0], sizes[x, 1] * sizes[y, 1]
    if (rules[2] and both_a) or (rules[3] and both_b):
        return -np.inf
    pairs = sizes[x, 0] * sizes[y, 1] + sizes[x, 1] * sizes[y, 0] + rules[0] * both_a + rules[1] * both_b
    return total / max(pairs, 1)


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
        x, y = _root(parent, one[edge]), _root(parent, other[edge])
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
        x, y = _root(parent, one[edge]), _root(parent, other[edge])
        mean = _mean(sums[edge], sizes, x, y, rules)
        if mean < -promised:
            heapq.heappush(heap, (-mean, edge))
            continue
        if degree[x] < degree[y]:
            x, y = y, x
        alive[edge], parent[y] = False, x
        sizes[x, 0] += sizes[y, 0]
        sizes[x, 1] += sizes[y, 1]
        end = head[y]
        while end >= 0:
            moved, after = end // 2, following[end]
            if alive[moved]:
                z = _root(parent, one[moved] if end % 2 else other[moved])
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
        parent[row] = _root(parent, row)
    return parent
