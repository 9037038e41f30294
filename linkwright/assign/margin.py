"""The margin by which a pair of things beats its rivals, calibrated on decoys.

Names come in families, and change. A similarity that is common among non-matches is still convincing where
no other row comes close, and a high one is not where the lists hardly overlap. Decoys measure how convincing:
without the pairs that are each other's best, those that are then best can't be matches. Whatever the real
best pairs have in excess of them is matches. This also catches a model that has plainly failed.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.pairs import Pairs

_MIN_BAND, _MAX_BANDS = 25, 24  # Mutual bests are cut into bands of equal size, by their strength.
_MARGIN_WEIGHT = 4
_PER_DECOY = 1.15  # A decoy leads its rivals by a little less than a false best pair does.
_SPARE_DECOYS = 1.5  # A band's count is uncertain by about so many, so that a short list proves nothing.
_MIN_PROBABILITY, _MAX_PROBABILITY = 0.1, 0.97
_COPY = 0.95
_USUAL_TAIL = 0.3  # A lone record's candidate gains once fewer than this share of the decoys are as strong.
_MIN_BOOST, _MAX_BOOST = 1e-3, 4  # The second is divided by the square of the share of free rows.


@dataclass(frozen=True)
class Margins:
    band: np.ndarray  # For each candidate: 0, or for a mutual best its band of strength, from 1.
    is_copy: np.ndarray  # Flags the candidates that are so similar that no boost may lower their odds.
    decoys: np.ndarray  # How many each band has.
    boost: np.ndarray  # For each band, the factor on the odds that gives it as many matches as it must hold.

    @classmethod
    def of(cls, pairs: Pairs, similarity: np.ndarray, rows: int) -> "Margins":
        """Measure the margins of candidates that are so similar, from 0 to 1."""
        places, strength = _mutual_bests(pairs, similarity, rows)
        without = similarity.copy()
        without[places] = 0
        count = int(np.clip(len(places) // _MIN_BAND, 1, _MAX_BANDS))
        edges = np.quantile(np.r_[strength, 0], np.arange(1, count) / count)
        band = np.zeros(len(pairs), np.int8)
        band[places] = np.searchsorted(edges, strength) + 1
        decoy_bands = np.searchsorted(edges, _mutual_bests(pairs, without, rows)[1]) + 1
        return cls(
            band, similarity > _COPY, np.bincount(decoy_bands, minlength=count + 1), np.ones(count + 1)
        )

    def factors(self, chosen: np.ndarray) -> np.ndarray:
        """Return the factor on the odds of each of the `chosen` candidates."""
        return np.maximum(self.boost[self.band[chosen]], self.is_copy[chosen])

    def adjusted(self, chosen: np.ndarray, probability: np.ndarray, free: float) -> "Margins":
        """Move each band's boost so that its mean probability nears what the decoys allow.

        `probability` is that of the `chosen` candidates. A false best pair takes two rows that have no
        partner, and `free` is the share of such rows in the source that has the smaller share.
        """
        bands = len(self.boost)
        sizes = np.maximum(np.bincount(self.band, minlength=bands), 1)
        false = _PER_DECOY * free**2 * self.decoys
        at_least = np.clip(1 - (false + _SPARE_DECOYS) / sizes, 0, _MAX_PROBABILITY)
        at_most = np.clip(1 - (false - _SPARE_DECOYS) / sizes, _MIN_PROBABILITY, 1 - 1e-9)
        # A weaker band never holds a greater share of matches than a stronger one.
        at_least, at_most = (np.minimum.accumulate(goal[::-1])[::-1] for goal in (at_least, at_most))
        reached = np.clip(np.bincount(self.band[chosen], probability, bands) / sizes, 1e-3, 1 - 1e-3)
        low, high = (self.boost * goal / (1 - goal) * (1 - reached) / reached for goal in (at_least, at_most))
        boost = np.clip(np.clip(1, low, high), _MIN_BOOST, _MAX_BOOST / free**2)
        boost[0] = 1
        return replace(self, boost=boost)


def lookup_strengths(row: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Return the strengths of the candidates of rows that are each looked up alone in a list.

    Only the `row` has rivals then, so a strength is the similarity plus its weighted lead over those.
    """
    return similarity + _MARGIN_WEIGHT * _leads(row, similarity, row.max(initial=-1) + 1)


def lookup_factors(strength: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """Return the factor on the odds of candidates that have these `lookup_strengths`.

    The ascending `decoys` are the best strengths that the list's own records find outside their entities.
    With tail = the share of those that are at least as strong, the factor is max(1, 0.3 / tail)².
    """
    tail = (len(decoys) - decoys.searchsorted(strength) + _SPARE_DECOYS) / (len(decoys) + _SPARE_DECOYS)
    return np.maximum(_USUAL_TAIL / tail, 1) ** 2


def _mutual_bests(pairs: Pairs, similarity: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of the pairs that are the one best of both their rows, and their strengths.

    A strength is the similarity plus the weighted mean of the pair's leads over each row's second best.
    """
    similarity = similarity.astype(float)
    left, right = _leads(pairs.left, similarity, rows), _leads(pairs.right, similarity, rows)
    places = np.flatnonzero((left > 0) & (right > 0))
    return places, similarity[places] + _MARGIN_WEIGHT * (left[places] / 2 + right[places] / 2)


def _leads(row: np.ndarray, similarity: np.ndarray, rows: int) -> np.ndarray:
    """Return each pair's similarity, less the greatest among the other pairs of its `row`."""
    best, second = np.zeros(rows), np.zeros(rows)
    np.maximum.at(best, row, similarity)
    is_top = similarity == best[row]
    np.maximum.at(second, row[~is_top], similarity[~is_top])
    is_only_top = is_top & (np.bincount(row[is_top], minlength=rows)[row] == 1)
    return similarity - np.where(is_only_top, second[row], best[row])
