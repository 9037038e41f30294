"""Agglomerative clustering by the model itself: it starts from the surest pairs, and weighs whole groups."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.assign.assigner import Assignment
from linkwright.cluster.average_linkage import average_linkage
from linkwright.cluster.group_score import GroupScorer
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.core.scope import Scope
from linkwright.progress import Progress
from linkwright.schema.meanings import Meaning

_SURE = 0.98
_MAX_ROUNDS = 30  # A group can double in each, so these are enough for any list.
_MAX_NEIGHBOURS = 12
_HOPELESS = 1e-5
_JUST_SHORT = 0.499  # The highest score between two clusters, which stay apart at the cut-off of 0.5.


class Edges(NamedTuple):
    """Pairs of rows or of groups, with a value for each."""

    one: np.ndarray
    other: np.ndarray
    value: np.ndarray

    def take(self, chosen: np.ndarray) -> "Edges":
        return Edges(self.one[chosen], self.other[chosen], self.value[chosen])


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


def agglomerate(
    scorer: GroupScorer,
    scope: Scope,
    pairs: Pairs,
    odds: np.ndarray,
    *,
    unique: tuple[bool, ...],
    nearly_unique: np.ndarray,
    masters: int,
    progress: Progress,
) -> Clusters:
    """Cluster the rows, given the plausible pairs and their odds.

    A cluster holds at most one row of a `unique` source, and of a `nearly_unique` one unless the pairs are
    sure. The first `masters` rows are an update's master list, and never leave a cluster.
    """
    rows = scope.rows
    cluster = core = average_linkage(scope, pairs.left, pairs.right, odds / (1 + odds), _SURE, unique=unique)
    source_bits = np.where(nearly_unique | unique, 1 << np.arange(len(unique)), 0)[scope.source]
    weakest_join, changed = np.ones(rows), np.bincount(cluster, minlength=rows) > 1
    edges = Edges(pairs.left, pairs.right, odds)
    for round_number in range(_MAX_ROUNDS + 1):
        progress.advance(0.8 * min(round_number / 10, 1), "Forming entities")
        groups, held = Groups.of(cluster, rows), _sources_held(cluster, source_bits)
        edges = Edges(cluster[edges.one], cluster[edges.other], edges.value)
        one, other, value = _strongest(edges.take((held[edges.one] & held[edges.other]) == 0), rows)
        stale = changed[one] | changed[other]
        # A stray row is likelier to come from a large entity than from a small one.
        ratio = groups.sizes[one[stale]] / groups.sizes[other[stale]]
        value[stale] = scorer.odds(groups, one[stale], other[stale]) * np.maximum(ratio, 1 / ratio)
        edges = Edges(one, other, value).take(value > _HOPELESS)
        likely = edges.take(edges.value > 1)
        if round_number == _MAX_ROUNDS or not len(likely.value):
            break
        likely = likely.take(np.argsort(-likely.value, kind="stable"))
        one, other, value = likely.take(_choose_joins(likely.one, likely.other, groups.sizes, held))
        larger = np.where(groups.sizes[one] >= groups.sizes[other], one, other)
        smaller = one + other - larger
        strength = np.ones(rows)
        strength[smaller] = value / (1 + value)
        weakest_join = np.minimum(weakest_join, strength[cluster])
        first = np.arange(rows, dtype=np.int32)
        np.minimum.at(first, larger, smaller)
        first[smaller] = first[larger]
        cluster, changed = first[cluster], np.bincount(first, minlength=rows) > 1
    between = edges._replace(value=edges.value / (1 + edges.value))
    fits = _fits(scorer, groups, cluster, pairs[odds > 0.01], source_bits, held, masters)
    layout = scorer.scorer.model.layout
    if (Meaning.ORGANISATION, "name") in zip(
        (kind.meaning for kind in layout.types), layout.roles, strict=True
    ):
        fits = _shared_by_closest(fits, Edges(pairs.left, pairs.right, odds), cluster, groups.sizes)
    return _reassigned(Clusters(cluster, np.zeros(rows), core, weakest_join, between), fits, masters)


def _sources_held(cluster: np.ndarray, source_bits: np.ndarray) -> np.ndarray:
    """Return, for each group, a bit for each unique source of which it holds a row."""
    held = np.zeros(len(cluster), np.int64)
    rows = np.flatnonzero(source_bits)
    np.bitwise_or.at(held, cluster[rows], source_bits[rows])
    return held


def _strongest(edges: Edges, groups: int) -> Edges:
    """Return each pair of different groups once, with its best value, and only each group's best few."""
    edges = Edges(np.minimum(edges.one, edges.other), np.maximum(edges.one, edges.other), edges.value)
    edges = edges.take(edges.one != edges.other)
    edges = edges.take(np.argsort(-edges.value, kind="stable"))
    edges = edges.take(np.sort(np.unique(pair_keys(edges.one, edges.other), return_index=True)[1]))
    return edges.take(_among_best(edges.one.astype(np.int32), edges.other.astype(np.int32), groups))


@njit(cache=True, nogil=True)
def _among_best(one: np.ndarray, other: np.ndarray, groups: int) -> np.ndarray:
    """Flag the pairs, given best first, that are among the best few of either of their groups."""
    seen, kept = np.zeros(groups, np.int32), np.empty(len(one), np.bool_)
    for pair in range(len(one)):
        kept[pair] = min(seen[one[pair]], seen[other[pair]]) < _MAX_NEIGHBOURS
        seen[one[pair]] += 1
        seen[other[pair]] += 1
    return kept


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


def _fits(
    scorer: GroupScorer, groups: Groups, cluster: np.ndarray, plausible: Pairs,
    source_bits: np.ndarray, held: np.ndarray, masters: int,
) -> Edges:  # fmt: skip
    """Return the odds of each row with the rest of its own group, and with each group that it could join."""
    rivals = plausible[cluster[plausible.left] != cluster[plausible.right]]
    members = np.flatnonzero(groups.sizes[cluster] > 1)
    rows = np.r_[members, rivals.left, rivals.right].astype(np.int64)
    fits = Pairs.from_keys(rows << 32 | cluster[np.r_[members, rivals.right, rivals.left]])
    row, home = fits.left, fits.right
    is_own = home == cluster[row]
    allowed = is_own | ((row >= masters) & ((source_bits[row] & held[home]) == 0))
    row, home, others = row[allowed], home[allowed], (groups.sizes[home] - is_own)[allowed]
    return Edges(row, home, scorer.odds(groups.with_singletons(), len(cluster) + row, home) * others)


def _shared_by_closest(fits: Edges, pairs: Edges, cluster: np.ndarray, sizes: np.ndarray) -> Edges:
    """Share a row's odds among the groups that it surely fits by its closest row in each, and by their sizes.

    A company's acronym or trading name lowers the mean over its rows, but makes it no less likely a home than
    a sister firm with a single name. The row's odds of fitting any of them stay as they are.
    """
    row, home, odds = fits
    is_sure = odds > _SURE / (1 - _SURE)
    contested = np.flatnonzero(is_sure & (np.bincount(row[is_sure], minlength=len(cluster)) > 1)[row])
    if not len(contested):
        return fits
    row, home = row[contested], home[contested]
    keys = row.astype(np.int64) << 32 | home
    seen = np.r_[pairs.one, pairs.other].astype(np.int64) << 32 | cluster[np.r_[pairs.other, pairs.one]]
    place = np.minimum(np.searchsorted(keys, seen), len(keys) - 1)
    is_asked = keys[place] == seen
    closest = np.full(len(keys), _HOPELESS)
    np.maximum.at(closest, place[is_asked], np.r_[pairs.value, pairs.value][is_asked])
    weights = closest * (sizes[home] - (home == cluster[row]))
    shared = odds.copy()
    shared[contested] = (
        weights * (np.bincount(row, odds[contested]) / np.maximum(np.bincount(row, weights), _HOPELESS))[row]
    )
    return fits._replace(value=shared)


def _reassigned(grown: Clusters, fits: Edges, masters: int) -> Clusters:
    """Share each row's probability among the groups that it fits, and move it to where most of that lies.

    A row that fits two entities equally well then stands alone, and is not guessed into one.
    """
    cluster, rows, (row, home, odds) = grown.cluster, len(grown.cluster), fits
    sizes, is_own = np.bincount(cluster, minlength=rows), home == cluster[row]
    probability = odds / (1 + np.bincount(row, odds, rows))[row]
    membership = np.bincount(row[is_own], probability[is_own], rows)
    leaves = (membership < 0.5) & (sizes[cluster] > 1) & (np.arange(rows) >= masters)
    survives = np.bincount(cluster, ~leaves, rows) > 0
    moves = ~is_own & leaves[row] & (probability > 0.5) & survives[home] & (sizes[home] > 1)
    label = np.where(leaves, rows + np.arange(rows), cluster)
    label[row[moves]], membership[row[moves]] = home[moves], probability[moves]
    first_row = np.full(2 * rows, rows, np.int32)  # Of each label. One that is left empty has `rows`.
    np.minimum.at(first_row, label, np.arange(rows, dtype=np.int32))
    cluster = first_row[label]
    is_alone = np.bincount(cluster, minlength=rows)[cluster] == 1
    membership[is_alone] = 0

    # What is left open lies between groups, and from each lone row to any group.
    lone = Edges(row, first_row[home], probability).take(is_alone[row])
    one, other = (
        np.r_[first_row[grown.between.one], lone.one],
        np.r_[first_row[grown.between.other], lone.other],
    )
    still_open = Edges(one, other, np.minimum(np.r_[grown.between.value, lone.value], _JUST_SHORT))
    still_open = _strongest(still_open.take(np.maximum(one, other) < rows), rows)

    # Master rows may be duplicates of each other, so a second one counts even if it fits rather less well.
    bridges = Edges(row, home, np.minimum(probability**0.25, _JUST_SHORT))
    bridges = bridges.take((home < masters) & (cluster[row] != home) & (odds > 1))
    had_no_core = np.bincount(grown.core, minlength=rows)[grown.core] == 1
    weakest_join = np.where(leaves | had_no_core, 1, grown.weakest_join)
    return replace(
        grown,
        cluster=cluster,
        membership=membership,
        weakest_join=weakest_join,
        between=still_open,
        bridges=bridges,
    )
