"""The margin by which a pair of names beats its rivals, calibrated on decoys.

Product names come in families, so a similarity that is common among non-matches is still convincing where
no other row comes close. Decoys measure how convincing: without the pairs that are each other's best, those
that are then best can't be matches. Whatever the real best pairs have in excess of them is matches.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.pairs import Pairs
from linkwright.levels.comparison import EXACT, OVERLAP, STEPS, TYPO, WITHIN, level_of

_SIMILARITIES = [0.2, 0.35, 0.5, 0.65, 0.8]
_MARGINS = [0.04, 0.1, 0.2]
_BANDS = (len(_SIMILARITIES) + 1) * (len(_MARGINS) + 1) + 1
# A row's second best beats its third by less than its best would beat its second, by up to half.
_PER_DECOY = 1.5
_EXTRA_DECOYS = 3  # These are added to each band, so that a short list proves nothing.
_MAX_PROBABILITY = 0.9
_MAX_BOOST = 300


@dataclass(frozen=True)
class Margins:
    band: np.ndarray  # For each pair: 0, or for a mutual best its band of similarity and margin.
    decoys: np.ndarray  # How many each band has.
    boost: np.ndarray  # For each band, the factor on the odds that gives it as many matches as it must hold.

    @classmethod
    def of(cls, pairs: Pairs, outcomes: np.ndarray, rows: int) -> "Margins":
        """Measure the margins of candidates whose names had these outcomes."""
        similarity = _cosines(outcomes)
        band = _bands(pairs, similarity, rows)
        decoys = _bands(pairs, np.where(band > 0, 0, similarity), rows)
        return cls(band, np.bincount(decoys, minlength=_BANDS), np.ones(_BANDS))

    def adjusted(self, chosen: np.ndarray, probability: np.ndarray, free: float) -> "Margins":
        """Move each band's boost towards its goal, given the probabilities of the `chosen` candidates.

        A false best pair takes two rows that have no partner, and `free` is the probability of that.
        """
        sizes = np.maximum(np.bincount(self.band, minlength=_BANDS), 1)
        goal = np.clip(1 - (_PER_DECOY * free * self.decoys + _EXTRA_DECOYS) / sizes, 0, _MAX_PROBABILITY)
        reached = np.clip(np.bincount(self.band[chosen], probability, _BANDS) / sizes, 1e-3, 1 - 1e-3)
        boost = np.clip(self.boost * goal / (1 - goal) * (1 - reached) / reached, 1, _MAX_BOOST)
        boost[0] = 1
        return replace(self, boost=boost)


def _cosines(outcomes: np.ndarray) -> np.ndarray:
    """Return the cosine that each outcome stands for."""
    place, level = outcomes / STEPS, level_of(outcomes)
    conditions = [(level == EXACT) | (level == TYPO), level >= OVERLAP, level >= WITHIN]
    return np.select(conditions, [1, 0.1 + (place - OVERLAP) / 10, 0.25 + (place - WITHIN) / 4])


def _bands(pairs: Pairs, similarity: np.ndarray, rows: int) -> np.ndarray:
    margins = []
    for owner in (pairs.left, pairs.right):
        best, second = np.zeros(rows), np.zeros(rows)
        np.maximum.at(best, owner, similarity)
        is_top = similarity == best[owner]
        np.maximum.at(second, owner[~is_top], similarity[~is_top])
        is_alone = np.bincount(owner[is_top], minlength=rows)[owner] == 1
        margins.append(np.where(is_top & is_alone, similarity - second[owner], -np.inf))
    margin = (margins[0] + margins[1]) / 2
    band = (
        np.searchsorted(_SIMILARITIES, similarity) * (len(_MARGINS) + 1)
        + np.searchsorted(_MARGINS, margin)
        + 1
    )
    return np.where(margin > 0, band, 0)
