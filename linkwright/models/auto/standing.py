"""How far a pair of names stands out from its rivals, in a merge of things.

Product names come in families, so a likeness that is common among non-matches is still convincing where no
other row comes close. How convincing is measured with decoys: take away the pairs that are each other's
best, and those that are then best can't be matches. Whatever the real ones have in excess of them is.
"""

from dataclasses import dataclass

import numpy as np

from linkwright.models.auto.grades import EXACT, OVERLAP, STEPS, TYPO, WITHIN
from linkwright.pairs import Pairs

_LIKENESS = [0.2, 0.35, 0.5, 0.65, 0.8]
_LEADS = [0.04, 0.1, 0.2]
_BANDS = (len(_LIKENESS) + 1) * (len(_LEADS) + 1) + 1
# A row's second best leads its third by less than its best would lead its second, by up to half.
_PER_DECOY = 1.5
_DOUBT = 3  # Decoys added to each band, so that a short list proves nothing.
_MOST_SURE = 0.9


@dataclass(frozen=True)
class Standing:
    band: np.ndarray  # For each pair: 0, or for a mutual best its band of likeness and lead.
    decoys: np.ndarray  # How many each band has.
    lift: np.ndarray  # For each band, the factor on the odds that gives it as many matches as it must hold.

    @classmethod
    def of(cls, pairs: Pairs, outcomes: np.ndarray, rows: int) -> "Standing":
        likeness = _likeness(outcomes)
        band = _bands(pairs, likeness, rows)
        decoys = _bands(pairs, np.where(band > 0, 0, likeness), rows)
        return cls(band, np.bincount(decoys, minlength=_BANDS), np.ones(_BANDS))

    def adjusted(self, chosen: np.ndarray, chance: np.ndarray, free: float) -> "Standing":
        """With each band's lift moved towards its goal, given these pairs' probabilities.

        A false best takes two rows that have no partner, and `free` is the chance of that.
        """
        sizes = np.maximum(np.bincount(self.band, minlength=_BANDS), 1)
        goal = np.clip(1 - (_PER_DECOY * free * self.decoys + _DOUBT) / sizes, 0, _MOST_SURE)
        reached = np.clip(np.bincount(self.band[chosen], chance, _BANDS) / sizes, 1e-3, 1 - 1e-3)
        lift = np.clip(self.lift * goal / (1 - goal) * (1 - reached) / reached, 1, 300)
        lift[0] = 1
        return Standing(self.band, self.decoys, lift)


def _likeness(outcomes: np.ndarray) -> np.ndarray:
    """The cosine that each outcome stands for."""
    place, grade = outcomes / STEPS, outcomes // STEPS
    conditions = [(grade == EXACT) | (grade == TYPO), grade >= OVERLAP, grade >= WITHIN]
    return np.select(conditions, [1, 0.1 + (place - OVERLAP) / 10, 0.25 + (place - WITHIN) / 4])


def _bands(pairs: Pairs, likeness: np.ndarray, rows: int) -> np.ndarray:
    leads = []
    for owner in (pairs.left, pairs.right):
        best, second = np.zeros(rows), np.zeros(rows)
        np.maximum.at(best, owner, likeness)
        top = likeness == best[owner]
        np.maximum.at(second, owner[~top], likeness[~top])
        only = np.bincount(owner[top], minlength=rows)[owner] == 1
        leads.append(np.where(top & only, likeness - second[owner], -np.inf))
    lead = (leads[0] + leads[1]) / 2
    band = np.searchsorted(_LIKENESS, likeness) * (len(_LEADS) + 1) + np.searchsorted(_LEADS, lead) + 1
    return np.where(lead > 0, band, 0)
