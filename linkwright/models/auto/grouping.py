"""Entities, grown by weighing whole groups of rows against each other.

Two rows of one person may have little in common, one lacking the birth date and the other the address.
Between groups, each field is weighed over all the pairs of rows that have it.
"""

import os
from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.models.auto import grades
from linkwright.models.auto.comparing import Comparer
from linkwright.models.auto.grades import STEPS
from linkwright.models.auto.model import Model, close_fields, evidence
from linkwright.pairs import Pairs, Scope, pair_keys
from linkwright.prepare.bags import Bags
from linkwright.progress import Progress
from linkwright.resolve.entities import group
from linkwright.threads import in_parallel, slices

SURE = float(os.environ.get("SURE", 0.98))
POWER = float(os.environ.get("POWER", 0.5))
GAMMA = float(os.environ.get("GAMMA", 0))
GAMMA2 = float(os.environ.get("GAMMA2", 1))
_ROUNDS = 12
_SPOKESMEN = 6  # Rows that stand for a large group, against another group,
_SPOKESMEN_FOR_ROW = 16  # and against a single row.
_MOST_NEIGHBOURS = 12
_HOPELESS = 1e-5


@dataclass(frozen=True)
class Grouping:
    """Groups are known by their first rows."""

    entity: np.ndarray  # Each row's group.
    belonging: np.ndarray  # The probability that the row belongs there.
    core: np.ndarray  # The sure group that the row started in,
    bond: np.ndarray  # and the probability with which that joined the rest.
    one: np.ndarray  # Pairs of groups that may still be one entity.
    other: np.ndarray
    chance: np.ndarray

    @classmethod
    def of_pairs(cls, rows: int, left: np.ndarray, right: np.ndarray, chance: np.ndarray) -> "Grouping":
        alone = np.arange(rows, dtype=np.int32)
        return cls(alone, np.zeros(rows), alone, np.ones(rows), left, right, chance)


@dataclass(frozen=True)
class Weigher:
    comparer: Comparer
    model: Model
    rarity: np.ndarray

    def odds(self, bags: Bags, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """That two bags of rows are one entity. A row isn't compared with itself."""
        return np.concatenate(
            [self._odds(bags, one[part], other[part]) for part in slices(len(one), 100_000)]
        )

    def _odds(self, bags: Bags, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        smaller, larger = (
            np.minimum(bags.sizes[one], bags.sizes[other]),
            np.maximum(bags.sizes[one], bags.sizes[other]),
        )
        left, right, source = bags.cross(one, other, np.where(smaller == 1, _SPOKESMEN_FOR_ROW, _SPOKESMEN))
        apart = left != right
        left, right = np.minimum(left, right)[apart], np.maximum(left, right)[apart]
        starts = np.searchsorted(source[apart], np.arange(len(one) + 1))
        outcomes, model = self.comparer.outcomes(left, right), self.model
        shared = (
            outcomes,
            left,
            right,
            self.rarity,
            model.layout.leaders,
            model.layout.closeness,
            model.flat_table**POWER,
        )

        def weigh(part: slice) -> np.ndarray:
            return model.odds(
                model.prior * _pooled(starts[part.start : part.stop + 1], *shared) ** (1 / POWER)
            )

        return np.concatenate(in_parallel(weigh, slices(len(one), 25_000))) * np.where(
            np.isin(0, [0]) & (len(bags.sizes) > len(self.rarity)), larger**GAMMA2, larger**GAMMA
        )


def sure_groups(scope: Scope, pairs: Pairs, chance: np.ndarray, cut: float, one_a: bool) -> np.ndarray:
    return group(scope, pairs.left, pairs.right, chance, cut, one_a=one_a)


def grow(
    weigher: Weigher, scope: Scope, pairs: Pairs, odds: np.ndarray, one_a: bool, progress: Progress
) -> Grouping:
    """From the plausible pairs and their odds. With `one_a`, an entity holds at most one row of A."""
    rows = scope.rows
    entity = core = group(scope, pairs.left, pairs.right, odds / (1 + odds), SURE, one_a=one_a)
    bond = np.ones(rows)
    # Groups are known by their first rows, so those that hold a row of A have the lowest numbers.
    among_groups = Scope(scope.rows_a, scope.rows_b, not one_a, True)
    one, other, between = pairs.left, pairs.right, odds
    changed = np.bincount(entity, minlength=rows) > 1
    for turn in range(_ROUNDS + 1):
        progress.advance(0.8 * turn / _ROUNDS, "Forming entities")
        bags = Bags.of(entity, rows)
        one, other, between = _strongest(entity[one], entity[other], between, among_groups)
        stale = changed[one] | changed[other]
        between[stale] = weigher.odds(bags, one[stale], other[stale])
        one, other, between = (array[between > _HOPELESS] for array in (one, other, between))
        chance = between / (1 + between)
        if turn == _ROUNDS or not (between > 1).any():
            break
        joining = _joining(one, other, between, bags.sizes, one_a and scope.rows_a)
        larger = np.where(bags.sizes[one] >= bags.sizes[other], one, other)[joining]
        smaller = one[joining] + other[joining] - larger
        strength = np.ones(rows)
        strength[smaller] = chance[joining]
        bond = np.minimum(bond, strength[entity])
        first = np.arange(rows, dtype=np.int32)
        np.minimum.at(first, larger, smaller)
        first[smaller] = first[larger]
        entity, changed = first[entity], np.bincount(first, minlength=rows) > 1
    return _reconsider(
        weigher,
        Grouping(entity, np.zeros(rows), core, bond, one, other, chance),
        pairs,
        odds,
        one_a and scope.rows_a,
    )


def _strongest(one: np.ndarray, other: np.ndarray, odds: np.ndarray, scope: Scope) -> tuple[np.ndarray, ...]:
    """Each pair of different groups once, with its best odds, and only each group's best few."""
    one, other = np.minimum(one, other), np.maximum(one, other)
    order = np.flatnonzero(scope.contains(one, other))
    order = order[np.argsort(-odds[order], kind="stable")]
    order = order[np.sort(np.unique(pair_keys(one[order], other[order]), return_index=True)[1])]
    order = order[_among_best(one[order], other[order], scope.rows, _MOST_NEIGHBOURS)]
    return one[order], other[order], odds[order]


@njit(cache=True, nogil=True)
def _among_best(one: np.ndarray, other: np.ndarray, groups: int, most: int) -> np.ndarray:
    seen, kept = np.zeros(groups, np.int32), np.empty(len(one), np.bool_)
    for pair in range(len(one)):
        kept[pair] = min(seen[one[pair]], seen[other[pair]]) < most
        seen[one[pair]] += 1
        seen[other[pair]] += 1
    return kept


def _joining(
    one: np.ndarray, other: np.ndarray, odds: np.ndarray, sizes: np.ndarray, masters: int
) -> np.ndarray:
    order = np.flatnonzero(odds > 1)
    order = order[np.argsort(-odds[order], kind="stable")]
    return order[_take_turns(one[order], other[order], sizes, masters)]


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


def _reconsider(weigher: Weigher, found: Grouping, pairs: Pairs, odds: np.ndarray, masters: int) -> Grouping:
    """Weigh each row against the rest of its group and against rival groups, which share its probability.

    A row that fits two entities equally well then stands alone, and isn't guessed into one.
    """
    entity, rows = found.entity, len(found.entity)
    bags = Bags.of(entity, rows)
    across = (entity[pairs.left] != entity[pairs.right]) & (odds > 0.01)
    members = np.flatnonzero(bags.sizes[entity] > 1)
    row = np.r_[members, pairs.left[across], pairs.right[across]].astype(np.int64)
    home = entity[np.r_[members, pairs.right[across], pairs.left[across]]]
    keys = np.unique(row << 32 | home)
    row, home = keys >> 32, keys & 0xFFFFFFFF
    allowed = (row >= masters) | (home == entity[row])
    row, home = row[allowed], home[allowed]
    fit = weigher.odds(bags.with_singles(), rows + row, home)
    chance = fit / (1 + np.bincount(row, fit, rows))[row]

    own = home == entity[row]
    belonging = np.zeros(rows)
    belonging[row[own]] = chance[own]
    leaves = (belonging < 0.5) & (bags.sizes[entity] > 1) & (np.arange(rows) >= masters)
    stays = np.bincount(entity, ~leaves, rows) > 0
    moves = ~own & leaves[row] & (chance > 0.5) & stays[home] & (bags.sizes[home] > 1)
    label = np.where(leaves, rows + np.arange(rows), entity)
    label[row[moves]], belonging[row[moves]] = home[moves], chance[moves]
    _, first, inverse = np.unique(label, return_index=True, return_inverse=True)
    renamed = first[inverse].astype(np.int32)
    alone = np.bincount(renamed, minlength=rows)[renamed] == 1
    belonging[alone] = 0

    # What is left open: between groups that stand as they were, and from each lone row to any group.
    new_name = np.full(2 * rows, -1)
    new_name[label] = renamed
    groups = (new_name[found.one] >= 0) & (new_name[found.other] >= 0)
    lone = alone[row] & (new_name[home] >= 0) & (new_name[home] != row)
    one, other = (
        np.r_[new_name[found.one[groups]], row[lone]],
        np.r_[new_name[found.other[groups]], new_name[home[lone]]],
    )
    chances = np.minimum(np.r_[found.chance[groups], chance[lone]], 0.499)
    one, other, chances = _strongest(one, other, chances, Scope(rows, 0, True, False))
    single = np.bincount(found.core, minlength=rows)[found.core] == 1
    bond = np.where(leaves | single, 1, found.bond)
    return Grouping(renamed, belonging, found.core, bond, one, other, chances)


@njit(cache=True, nogil=True)
def _pooled(
    starts: np.ndarray,
    outcomes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    rarity: np.ndarray,
    leaders: np.ndarray,
    closeness: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    """By pair of groups and relation: the product over fields of the mean likelihood over pairs of rows."""
    found, total = np.ones((len(starts) - 1, table.shape[2])), np.empty(table.shape[2])
    for at in range(len(found)):
        near = agreeing = 0
        for pair in range(starts[at], starts[at + 1]):
            bits = close_fields(outcomes, pair, closeness)
            near, agreeing = near | bits[0], agreeing | bits[1]
        for field in range(outcomes.shape[1]):
            total[:] = 0
            count = 0.0
            for pair in range(starts[at], starts[at + 1]):
                outcome = outcomes[pair, field]
                if outcome:
                    code = evidence(
                        outcome,
                        rarity[left[pair], field],
                        rarity[right[pair], field],
                        leaders[field],
                        near,
                        agreeing,
                    )
                    # "J." agrees with Jane and with John, and says nothing where both are spelt out.
                    say = 1e-4 if outcome // STEPS == grades.INITIAL else 1.0
                    count += say
                    for relation in range(len(total)):
                        total[relation] += say * table[field, code, relation]
            for relation in range(len(total)):
                found[at, relation] *= total[relation] / count if count else table[field, 0, relation]
    return found
