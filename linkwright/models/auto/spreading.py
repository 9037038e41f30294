"""From groups of distinct rows back to pairs of the input's rows, within a bounded number."""

from dataclasses import dataclass

import numpy as np

from linkwright.models.auto.grouping import Grouping
from linkwright.pairs import Scope, pair_keys
from linkwright.prepare.bags import Bags

_PAIRS = (2_000_000, 5)  # The most pairs within entities, and as many between them: in all, and per row.
_WHOLE = (1000, 300, 100, 30, 10)  # Sizes up to which an entity lists every pair.


@dataclass(frozen=True)
class Spread:
    left: np.ndarray
    right: np.ndarray
    chance: np.ndarray
    followers: np.ndarray
    kept_from: float


def spread(found: Grouping, of_row: np.ndarray, identical: np.ndarray, scope: Scope, least: float) -> Spread:
    """Every pair in scope with a probability of `least` or more.

    `identical` is the probability that the copies of each distinct row are one entity. In an entity too
    large to list whole, the rows past a number are followers, each paired with just one other.
    """
    budget = max(_PAIRS[0], _PAIRS[1] * scope.rows)
    entity, groups = found.entity[of_row], len(found.entity)
    sizes = np.bincount(entity, minlength=groups)
    whole = next((n for n in _WHOLE if (np.minimum(sizes, n) ** 2).sum() <= 2 * budget), _WHOLE[-1])
    followers = (
        _followers(entity, of_row, scope, whole) if sizes.max() > whole else np.zeros(scope.rows, bool)
    )
    bags = Bags.of(np.where(followers, groups + entity, entity), 2 * groups)

    order = np.argsort(-found.between[2], kind="stable")[: np.count_nonzero(found.between[2] >= least)]
    one, other, between = (array[order] for array in found.between)
    fits = (np.cumsum(bags.sizes[one] * bags.sizes[other]) <= budget) | (between >= 0.5)
    kept_from = least if fits.all() else float(np.nextafter(between[~fits][0], 1))
    within = np.flatnonzero((sizes > 1) & ((found.belonging > 0) | (identical >= least)))
    one, other = np.r_[within, one[fits]], np.r_[within, other[fits]]
    between = np.r_[np.ones(len(within)), between[fits]]
    left, right, source = bags.cross(one, other)

    led = np.flatnonzero((between >= 0.5) & (bags.sizes[groups + one] + bags.sizes[groups + other] > 0))
    for own, partner in ((one, other), (other, one)):
        for at in led:
            rows = bags.members[bags.starts[groups + own[at]] :][: bags.sizes[groups + own[at]]]
            leaders = bags.members[bags.starts[partner[at]] :][: bags.sizes[partner[at]]]
            # A's rows come first in a bag, so its two ends offer a row of each file.
            leader = np.where(rows < scope.rows_a, leaders[-1], leaders[0])
            left, right, source = (
                np.r_[left, rows],
                np.r_[right, leader],
                np.r_[source, np.full(len(rows), at)],
            )

    x, y = of_row[left], of_row[right]
    chance = np.minimum(found.belonging[x], found.belonging[y])
    chance = np.where(
        found.core[x] == found.core[y], chance, np.minimum(chance, np.minimum(found.bond[x], found.bond[y]))
    )
    chance = np.where(x == y, np.maximum(chance, identical[x]), np.maximum(chance, 0.5))
    chance = np.where(source < len(within), chance, between[source])
    if len(found.bridges[0]):
        # They come first, so that they stand in place of their groups' pairs.
        new, master, source = Bags.of(of_row).cross(*found.bridges[:2], whole)
        left, right, chance = np.r_[new, left], np.r_[master, right], np.r_[found.bridges[2][source], chance]
    keys, first = np.unique(pair_keys(left, right), return_index=True)
    left, right, chance = (keys >> 32).astype(np.int32), keys.astype(np.int32), chance[first]
    kept = scope.contains(left, right) & (chance >= kept_from)
    return Spread(left[kept], right[kept], chance[kept], followers, kept_from)


def _followers(entity: np.ndarray, of_row: np.ndarray, scope: Scope, whole: int) -> np.ndarray:
    """The rows of each entity and file after the first `whole`."""
    bag = 2 * entity.astype(np.int64) + (np.arange(scope.rows) >= scope.rows_a)
    order = np.lexsort((of_row, bag))
    followers = np.empty(scope.rows, bool)
    followers[order] = np.arange(scope.rows) - np.searchsorted(bag[order], bag[order]) >= whole
    return followers
