"""The odds that a pair of filters is a match, learned from the two files with no threshold given.

A pair is beaten if one of its rows has a clearly better partner, and such a pair is no match. Whether a row
has such a partner doesn't depend on its look-alikes. So at each similarity,

    share of non-matches = beaten pairs / pairs that would be beaten if none were a match.

This measures how alike the non-matches, relatives among them, in these very files are.
"""

import numpy as np

from linkwright.clk.search import MIN_SIMILARITY
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope

_BIN = 0.02
_MIN_MARGIN = 0.1  # Two copies of one row seldom differ by more in their similarity to a third.
# Before any evidence, the odds are even at this similarity, and rise by a factor of e with each step.
_EVEN_AT, _STEP = 0.74, 0.025
_EVEN_SPREAD = 0.05  # The standard deviation of that similarity between one pair of files and another.
_PRIOR_PAIRS = 3
_MAX_GAIN = 300  # The factor by which the evidence may raise the prior odds.
_SPARSE = 0.7  # A row with fewer bits than this share of the usual has lost several fields.


def discounted(similarity: np.ndarray, pairs: Pairs, bits: np.ndarray) -> np.ndarray:
    """Lower the similarity of rows that hold little. Two rows of only "John Smith" are no sure match."""
    usual = np.median(bits[bits > 0]) if bits.any() else 1
    fewer = np.minimum(bits[pairs.left], bits[pairs.right])
    return similarity * np.minimum(fewer / (_SPARSE * usual), 1)


def match_odds(pairs: Pairs, similarity: np.ndarray, scope: Scope) -> np.ndarray:
    """Return each pair's odds before one-to-one assignment. They never fall as similarity rises."""
    from scipy.optimize import isotonic_regression  # It is slow to import, and every job imports the methods.

    best = np.zeros(scope.rows)
    for rows in (pairs.left, pairs.right):
        np.maximum.at(best, rows, similarity.astype(float))
    centres = np.arange(MIN_SIMILARITY, 1 + _BIN / 2, _BIN)
    bins = np.clip(np.rint((similarity - MIN_SIMILARITY) / _BIN), 0, len(centres) - 1).astype(int)
    is_beaten = np.maximum(best[pairs.left], best[pairs.right]) > centres[bins] + _MIN_MARGIN
    unbeaten = [
        np.searchsorted(np.sort(own), centres + _MIN_MARGIN, "right") / len(own) for own in scope.split(best)
    ]
    counts, beaten = (np.bincount(bins, weights, len(centres)) for weights in (None, is_beaten))
    exposure = 1 - unbeaten[0] * unbeaten[1]
    exposed = counts * exposure + _PRIOR_PAIRS
    expected = _PRIOR_PAIRS * _smooth_non_matches(centres, counts, beaten, exposure)
    non_matches = isotonic_regression((beaten + expected) / exposed, weights=exposed, increasing=False).x
    prior_odds = np.exp((centres - _EVEN_AT) / _STEP)
    odds = np.clip(1 / non_matches - 1, prior_odds / _MAX_GAIN, prior_odds * _MAX_GAIN)
    return np.exp(np.interp(similarity, centres, np.log(odds)))


def _smooth_non_matches(
    centres: np.ndarray, counts: np.ndarray, beaten: np.ndarray, exposure: np.ndarray
) -> np.ndarray:
    """Return each bin's posterior share of non-matches, if all lie on one logistic curve.

    Short files have a pair or none in each bin, and only all the bins together can move the prior.
    `exposure` is the probability that a bin's non-match is beaten.
    """
    shares = 1 / (1 + np.exp((centres - centres[:, None]) / _STEP))  # A line for each place of even odds.
    p_beaten = np.clip(shares * exposure, 1e-9, 1 - 1e-9)
    log_posterior = np.log(p_beaten) @ beaten + np.log1p(-p_beaten) @ (counts - beaten)
    log_posterior -= ((centres - _EVEN_AT) / _EVEN_SPREAD) ** 2 / 2
    return np.average(shares, axis=0, weights=np.exp(log_posterior - log_posterior.max()))
