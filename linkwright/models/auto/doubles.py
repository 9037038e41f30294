"""Duplicates within one file of a merge. They aren't rivals for a partner: they share it."""

import numpy as np

from linkwright.models.auto.grouping import Weighted
from linkwright.models.auto.weighing import Weigher
from linkwright.prepare.bags import Bags

_MOST_SUITORS = 12
_SURE = 0.9
# Below this share of its partnered rows, a file's seeming duplicates are taken for twins and namesakes.
_USUAL = 0.04


def share_partners(weigher: Weigher, rows: int, pairs: Weighted, ones: list[bool]) -> np.ndarray:
    """The pairs' probabilities, each raised by those that its row's duplicates have with the same partner.

    `ones` says whether an entity may hold only one row of A, and of B. Then the best duplicate takes all.
    """
    left, right, chance = pairs
    for suitor, partner, only_one in ((left, right, ones[0]), (right, left, ones[1])):
        taken = np.bincount(partner, chance, rows) > 0.5
        live = np.flatnonzero(taken[partner])
        suitors = Bags.of(partner[live], rows)
        contested = np.flatnonzero(suitors.sizes > 1)
        if not len(contested):
            continue
        one, other = (live[at] for at in suitors.cross(contested, contested, _MOST_SUITORS)[:2])
        odds = weigher.odds(Bags.of(np.arange(rows)), suitor[one], suitor[other])
        same = odds / (1 + odds)
        one, other, same = one[same > _SURE], other[same > _SURE], same[same > _SURE]
        if not only_one and len(np.unique(partner[one])) < max(_USUAL * taken.sum(), 3):
            continue
        to, of, same = np.r_[one, other], np.r_[other, one], np.r_[same, same]
        most = np.zeros(len(chance))
        np.maximum.at(most, to, same)
        if only_one:
            most[to[(chance[to] < chance[of]) | (chance[to] == chance[of]) & (to > of)]] = 0
        chance = np.maximum(
            chance, np.minimum(chance + np.bincount(to, chance[of] * same, len(chance)), most)
        )
    return chance
