"""Entities, grown from the surest pairs by weighing whole groups against each other."""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from linkwright.models.auto.weighing import Weigher
from linkwright.pairs import Pairs, Scope, pair_keys
from linkwright.prepare.bags import Bags
from linkwright.progress import Progress
from linkwright.resolve.entities import group

_SURE = 0.98
_ROUNDS = 30  # A group can double in each, so these are enough for any list.
_MOST_NEIGHBOURS = 12
_HOPELESS = 1e-5
_JUST_SHORT = 0.499
# Two arrays of rows or groups, and a value for each such pair.
Weighted = tuple[np.ndarray, np.ndarray, np.ndarray]


def _no_pairs() -> Weighted:
    return np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)


@dataclass(frozen=True)
class Grouping:
    """Groups are known by their first rows."""

    entity: np.ndarray  # Each row's group,
    belonging: np.ndarray  # and the probability that it belongs there.
    core: np.ndarray  # The sure group that the row started in,
    bond: np.ndarray  # and the probability with which that joined the rest.
    between: Weighted  # Pairs of groups that may still be one entity.
    bridges: Weighted = field(default_factory=_no_pairs)  # New rows, each with a second master row that fits.

    @classmethod
    def of_pairs(cls, rows: int, between: Weighted) -> "Grouping":
        alone = np.arange(rows, dtype=np.int32)
        return cls(alone, np.zeros(rows), alone, np.ones(rows), between)


def grow(weigher: Weigher, scope: Scope, pairs: Pairs, odds: np.ndarray, progress: Progress) -> Grouping:
    """From the plausible pairs and their odds. In an update, an entity holds at most one master row."""
    rows, masters = scope.rows, scope.rows_a * (scope.within_b and not scope.within_a)
    entity = core = group(scope, pairs.left, pairs.right, odds / (1 + odds), _SURE, one_a=masters > 0)
    bond, changed = np.ones(rows), np.bincount(entity, minlength=rows) > 1
    one, other, between = pairs.left, pairs.right, odds
    for turn in range(_ROUNDS + 1):
        progress.advance(0.8 * turn / _ROUNDS, "Forming entities")
        bags = Bags.of(entity, rows)
        one, other, between = _strongest((entity[one], entity[other], between), rows, masters)
        stale = changed[one] | changed[other]
        # A stray row is likelier to come from a large entity than from a small one.
        lean = bags.sizes[one[stale]] / bags.sizes[other[stale]]
        between[stale] = weigher.odds(bags, one[stale], other[stale]) * np.maximum(lean, 1 / lean)
        one, other, between = (array[between > _HOPELESS] for array in (one, other, between))
        chance, likely = between / (1 + between), np.flatnonzero(between > 1)
        if turn == _ROUNDS or not len(likely):
            break
        likely = likely[np.argsort(-between[likely], kind="stable")]
        joining = likely[_take_turns(one[likely], other[likely], bags.sizes, masters)]
        larger = np.where(bags.sizes[one] >= bags.sizes[other], one, other)[joining]
        smaller = one[joining] + other[joining] - larger
        strength = np.ones(rows)
        strength[smaller] = chance[joining]
        bond = np.minimum(bond, strength[entity])
        first = np.arange(rows, dtype=np.int32)
        np.minimum.at(first, larger, smaller)
        first[smaller] = first[larger]
        entity, changed = first[entity], np.bincount(first, minlength=rows) > 1
    grown = Grouping(entity, np.zeros(rows), core, bond, (one, other, chance))
    return _reconsider(grown, _fits(weigher, bags, entity, pairs[odds > 0.01], masters), masters)


def _strongest(pairs: Weighted, groups: int, masters: int = 0) -> Weighted:
    """Each pair of different groups once, with its best value, and only each group's best few."""
    one, other, value = np.minimum(*pairs[:2]), np.maximum(*pairs[:2]), pairs[2]
    order = np.flatnonzero((one != other) & (other >= masters))
    order = order[np.argsort(-value[order], kind="stable")]
    order = order[np.sort(np.unique(pair_keys(one[order], other[order]), return_index=True)[1])]
    order = order[_among_best(one[order].astype(np.int32), other[order].astype(np.int32), groups)]
    return one[order], other[order], value[order]


@njit(cache=True, nogil=True)
def _among_best(one: np.ndarray, other: np.ndarray, groups: int) -> np.ndarray:
    seen, kept = np.zeros(groups, np.int32), np.empty(len(one), np.bool_)
    for pair in range(len(one)):
        kept[pair] = min(seen[one[pair]], seen[other[pair]]) < _MOST_NEIGHBOURS
        seen[one[pair]] += 1
        seen[other[pair]] += 1
    return kept


@njit(cache=True, nogil=True)
def _take_turns(one: np.ndarray, other: np.ndarray, sizes: np.ndarray, masters: int) -> np.ndarray:
    """Which pairs join in this round, best first. A group goes only to its best partner, and takes in only
    as many rows as it has: after that it has changed, and must be weighed again."""
    room, gone = sizes.copy(), np.zeros(len(sizes), np.bool_)
    offered, holds_master = np.zeros(len(sizes), np.bool_), np.arange(len(sizes)) < masters
    taken = np.zeros(len(one), np.bool_)
    for pair in range(len(one)):
        large, small = one[pair], other[pair]
        if sizes[large] < sizes[small]:
            large, small = small, large
        free = not (gone[large] or offered[small] or (holds_master[large] and holds_master[small]))
        if free and sizes[small] <= room[large]:
            taken[pair] = gone[small] = True
            room[large] -= sizes[small]
            holds_master[large] |= holds_master[small]
        offered[large] = offered[small] = True
    return taken


def _fits(weigher: Weigher, bags: Bags, entity: np.ndarray, plausible: Pairs, masters: int) -> Weighted:
    """The odds of each row with the rest of its own group, and with each group that it is near."""
    rivals = plausible[entity[plausible.left] != entity[plausible.right]]
    members = np.flatnonzero(bags.sizes[entity] > 1)
    row = np.r_[members, rivals.left, rivals.right].astype(np.int64)
    fits = Pairs.from_keys(row << 32 | entity[np.r_[members, rivals.right, rivals.left]])
    row, home = fits.left, fits.right
    own = home == entity[row]
    allowed = own | (row >= masters)
    row, home, others = row[allowed], home[allowed], (bags.sizes[home] - own)[allowed]
    return row, home, weigher.odds(bags.with_singles(), len(entity) + row, home) * others


def _reconsider(grown: Grouping, fits: Weighted, masters: int) -> Grouping:
    """Share each row's probability among the groups that it fits.

    A row that fits two entities equally well then stands alone, and isn't guessed into one.
    """
    entity, rows, (row, home, fit) = grown.entity, len(grown.entity), fits
    sizes, own = np.bincount(entity, minlength=rows), home == entity[row]
    chance = fit / (1 + np.bincount(row, fit, rows))[row]
    belonging = np.bincount(row[own], chance[own], rows)
    leaves = (belonging < 0.5) & (sizes[entity] > 1) & (np.arange(rows) >= masters)
    stays = np.bincount(entity, ~leaves, rows) > 0
    moves = ~own & leaves[row] & (chance > 0.5) & stays[home] & (sizes[home] > 1)
    label = np.where(leaves, rows + np.arange(rows), entity)
    label[row[moves]], belonging[row[moves]] = home[moves], chance[moves]
    name = np.full(2 * rows, rows, np.int32)  # Of each label: its first row, or `rows` if it is left empty.
    np.minimum.at(name, label, np.arange(rows, dtype=np.int32))
    renamed = name[label]
    alone = np.bincount(renamed, minlength=rows)[renamed] == 1
    belonging[alone] = 0

    # What is left open: between groups, and from each lone row to any group.
    one, other, between = grown.between
    one, other = np.r_[name[one], row[alone[row]]], np.r_[name[other], name[home[alone[row]]]]
    between, there = (
        np.minimum(np.r_[between, chance[alone[row]]], _JUST_SHORT),
        np.maximum(one, other) < rows,
    )
    still_open = _strongest((one[there], other[there], between[there]), rows)

    # Master rows may be duplicates of each other, so a second one counts even if it fits rather less well.
    second = (home < masters) & (renamed[row] != home) & (fit > 1)
    bridges = row[second], home[second], np.minimum(chance[second] ** 0.25, _JUST_SHORT)
    single = np.bincount(grown.core, minlength=rows)[grown.core] == 1
    return Grouping(
        renamed, belonging, grown.core, np.where(leaves | single, 1, grown.bond), still_open, bridges
    )
