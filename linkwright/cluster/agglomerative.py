"""Agglomerative clustering by the model itself: it starts from the surest pairs, and weighs whole groups."""

import numpy as np
from numba import njit

from linkwright.cluster.average_linkage import average_linkage
from linkwright.cluster.clusters import HOPELESS_ODDS, SURE, Clusters, Edges
from linkwright.cluster.group_score import GroupScorer
from linkwright.cluster.reassignment import membership_odds, reassigned, shared_by_closest
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.schema.meanings import Meaning

_MAX_ROUNDS = 30  # A group can double in each, so these are enough for any list.
_MIN_RIVAL_ODDS = 0.01  # A row is weighed against another group only if it has such a pair with it.


def agglomerate(
    scorer: GroupScorer,
    scope: Scope,
    pairs: Pairs,
    odds: np.ndarray,
    *,
    unique: tuple[bool, ...],
    nearly_unique: np.ndarray,
    masters: int,
) -> Clusters:
    """Cluster the rows, given the plausible pairs and their odds.

    A cluster holds at most one row of a `unique` source, and of a `nearly_unique` one unless the pairs are
    sure. The first `masters` rows are an update's master list, and never leave a cluster.
    """
    edges = Edges(pairs.left, pairs.right, odds)
    core = average_linkage(scope, pairs.left, pairs.right, odds / (1 + odds), SURE, unique=unique)
    source_bits = np.where(nearly_unique | unique, 1 << np.arange(len(unique)), 0)[scope.source]
    grown = _grown(scorer, core, edges, source_bits)

    held = _sources_held(grown.cluster, source_bits)
    fits = membership_odds(scorer, grown.cluster, pairs[odds > _MIN_RIVAL_ODDS], source_bits, held, masters)
    layout = scorer.scorer.model.layout
    fields = zip(layout.types, layout.roles, strict=True)
    if any(kind.meaning is Meaning.ORGANISATION and role == "name" for kind, role in fields):
        fits = shared_by_closest(fits, edges, grown.cluster)
    return reassigned(grown, fits, masters)


def _grown(scorer: GroupScorer, core: np.ndarray, edges: Edges, source_bits: np.ndarray) -> Clusters:
    """Join the `core` groups best first, in rounds, while any two are likelier one entity than not."""
    rows, cluster = len(core), core
    weakest_join, has_changed = np.ones(rows), np.bincount(cluster, minlength=rows) > 1
    for round_number in range(_MAX_ROUNDS + 1):
        groups, held = Groups.of(cluster, rows), _sources_held(cluster, source_bits)
        edges = Edges(cluster[edges.one], cluster[edges.other], edges.value)
        one, other, odds = edges.take((held[edges.one] & held[edges.other]) == 0).strongest(rows)
        is_stale = has_changed[one] | has_changed[other]
        # A stray row is likelier to come from a large entity than from a small one.
        ratio = groups.sizes[one[is_stale]] / groups.sizes[other[is_stale]]
        odds[is_stale] = scorer.odds(groups, one[is_stale], other[is_stale]) * np.maximum(ratio, 1 / ratio)
        edges = Edges(one, other, odds).take(odds > HOPELESS_ODDS)
        likely = edges.take(edges.value > 1).best_first()
        if round_number == _MAX_ROUNDS or not len(likely.value):
            break

        one, other, odds = likely.take(_choose_joins(likely.one, likely.other, groups.sizes, held))
        larger = np.where(groups.sizes[one] >= groups.sizes[other], one, other)
        smaller = one + other - larger
        join_probability = np.ones(rows)
        join_probability[smaller] = odds / (1 + odds)
        weakest_join = np.minimum(weakest_join, join_probability[cluster])
        first_row = np.arange(rows, dtype=np.int32)  # Of the group that each one becomes part of.
        np.minimum.at(first_row, larger, smaller)
        first_row[smaller] = first_row[larger]
        cluster, has_changed = first_row[cluster], np.bincount(first_row, minlength=rows) > 1
    between = edges._replace(value=edges.value / (1 + edges.value))
    return Clusters(cluster, np.zeros(rows), core, weakest_join, between)


def _sources_held(cluster: np.ndarray, source_bits: np.ndarray) -> np.ndarray:
    """Return, for each group, a bit for each unique source of which it holds a row."""
    held = np.zeros(len(cluster), np.int64)
    rows = np.flatnonzero(source_bits)
    np.bitwise_or.at(held, cluster[rows], source_bits[rows])
    return held


@njit(cache=True, nogil=True)
def _choose_joins(one: np.ndarray, other: np.ndarray, sizes: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Flag the pairs, given best first, that join in this round.

    A group goes only to its best partner, and takes in only as many rows as it has. After that it has
    changed, and must be weighed again.
    """
    room, held = sizes.copy(), held.copy()
    is_gone, has_had_offer = np.zeros(len(sizes), np.bool_), np.zeros(len(sizes), np.bool_)
    joins = np.zeros(len(one), np.bool_)
    for pair in range(len(one)):
        large, small = one[pair], other[pair]
        if sizes[large] < sizes[small]:
            large, small = small, large
        is_free = not (is_gone[large] or has_had_offer[small] or held[large] & held[small])
        if is_free and sizes[small] <= room[large]:
            joins[pair] = is_gone[small] = True
            room[large] -= sizes[small]
            held[large] |= held[small]
        has_had_offer[large] = has_had_offer[small] = True
    return joins
