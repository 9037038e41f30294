"""Duplicates within one source. They are no rivals for a partner: they share it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linkwright.assign.assigner import Assignment
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope

_MAX_RIVALS = 12
_SURE = 0.9
# Below this share of its partnered rows, a source's seeming duplicates are taken for twins and namesakes.
_MIN_DUPLICATES = 0.04


def share_partners(
    assignment: Assignment,
    rows: int,
    odds_of: Callable[[np.ndarray, np.ndarray], np.ndarray],
    unique: tuple[bool, ...],
) -> Assignment:
    """Raise each pair's probability by those that its row's duplicates have with the same partner.

    `odds_of` scores two arrays of rows. In a source that is `unique`, the best duplicate takes all.
    """
    pairs, probability = assignment.pairs, assignment.probability
    for own, partner, is_unique in (
        (pairs.left, pairs.right, unique[0]),
        (pairs.right, pairs.left, unique[1]),
    ):
        is_taken = np.bincount(partner, probability, rows) > 0.5
        live = np.flatnonzero(is_taken[partner])
        rivals = Groups.of(partner[live], rows)
        contested = np.flatnonzero(rivals.sizes > 1)
        if not len(contested):
            continue
        one, other = (live[at] for at in rivals.cross(contested, contested, _MAX_RIVALS)[:2])
        odds = odds_of(np.minimum(own[one], own[other]), np.maximum(own[one], own[other]))
        same = odds / (1 + odds)
        one, other, same = one[same > _SURE], other[same > _SURE], same[same > _SURE]
        if not is_unique and len(np.unique(partner[one])) < max(_MIN_DUPLICATES * is_taken.sum(), 3):
            continue
        gainer, giver, same = np.r_[one, other], np.r_[other, one], np.r_[same, same]
        ceiling = np.zeros(len(probability))
        np.maximum.at(ceiling, gainer, same)
        if is_unique:
            is_tied = probability[gainer] == probability[giver]
            ceiling[gainer[(probability[gainer] < probability[giver]) | (is_tied & (gainer > giver))]] = 0
        raised = probability + np.bincount(gainer, probability[giver] * same, len(probability))
        probability = np.maximum(probability, np.minimum(raised, ceiling))
    return replace(assignment, probability=probability)


def seem_unique(pairs: Pairs, odds: np.ndarray, scope: Scope) -> np.ndarray:
    """Return, for each source, whether its rows match each other far more seldom than other sources'."""
    sure = pairs[odds > _SURE / (1 - _SURE)]
    is_within = scope.source[sure.left] == scope.source[sure.right]
    within, across = (
        np.bincount(scope.source[np.unique(np.r_[each.left, each.right])], minlength=len(scope.sizes))
        for each in (sure[is_within], sure[~is_within])
    )
    return within < _MIN_DUPLICATES * across
