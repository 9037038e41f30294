"""Estimating the level to link from, with no truth.

Read from the top down, the histogram of levels has a hill of matches, then a valley, then the far larger
slope of everything else. Relatives make a hill too. What gives them away is that they all differ in the same
few columns, whereas the errors of true matches fall now in one column and now in another.
"""

import numpy as np

from linkwright.metrics.vectors import DIFFERS, NOT_COMPARED
from linkwright.models.method import Histogram

# These were chosen on Febrl's files, generated households and mutated rows, with several metrics.
_LOWEST = 1 / 3  # No hill of matches is looked for below this level.
_SCATTERED = 0.4  # A step's errors are scattered if no column differs in more than this share of its pairs.
_DEEP = 0.1  # A second hill counts only if the valley below it falls to this share of its peak.
_MOST_PER_ROW = 10  # With one column, more links per row than this mean that it holds categories.
_DOUBT = 10  # Pairs added to a sample as disagreeing, so that in a tiny file no agreement looks like chance.


def estimate_level(
    histogram: Histogram, scores: np.ndarray, outcomes: np.ndarray, sample: np.ndarray, rows: int, pairs: int
) -> float | None:
    """The lowest level of the hill of matches, or None if there is no sign of any.

    `scores` and `outcomes` are those of the kept pairs, and `sample` holds the outcomes of pairs drawn at
    random from the job's `pairs`.
    """
    # One step is one column of a typical good pair. Finer steps would make a comb of the histogram.
    best = outcomes[np.argsort(-scores, kind="stable")[:rows]] if len(scores) else sample
    height = max(int(np.median((best != NOT_COMPARED).sum(axis=1))), -(-outcomes.shape[1] // 2))
    steps, kept_steps = (np.ceil((1 - x) * height - 0.5).astype(int) for x in (histogram.levels, scores))
    counts, differs = np.bincount(steps, histogram.pairs, height + 2), outcomes == DIFFERS

    linked = 0  # Steps, from the top.
    for step in range(1, int(height * (1 - _LOWEST)) + 1):
        if counts[step - 1] >= counts[step] < counts[step + 1] and counts[linked : step + 1].any():
            if _alike_in_errors(differs[(kept_steps >= linked) & (kept_steps <= step)]):
                break
            if not linked or counts[step] <= _DEEP * counts[linked:step].max(initial=0):
                linked = step + 1
    by_chance = _top_by_chance(differs[kept_steps == 1], sample, pairs) if differs.shape[1] > 1 else None
    stands_out = counts[0] <= _MOST_PER_ROW * rows if by_chance is None else counts[0] >= 2 * by_chance
    if not stands_out and counts[0] >= counts[1:linked].sum():
        return None
    if not linked:
        # The matches run into the slope with no valley. Take the top, and the next step if it is small.
        below = differs[kept_steps == 1]
        linked = 2 if 0 < len(below) <= 2 * counts[0] and below.mean(axis=0).max() <= _SCATTERED else 1
    chosen = histogram.levels[steps < linked]
    return float(chosen[0]) if len(chosen) else None


def _alike_in_errors(differs: np.ndarray) -> bool:
    """Whether two columns differ far more often than the rest. One alone may just be written another way."""
    if not len(differs) or differs.shape[1] < 2:
        return False
    rates = np.sort(differs.mean(axis=0))
    return rates[-2] > (1 + rates.mean()) / 2


def _top_by_chance(near_misses: np.ndarray, sample: np.ndarray, pairs: int) -> float:
    """How many pairs would agree throughout by luck: strangers, or near misses with luck in one column."""
    compared = (sample != NOT_COMPARED).sum(axis=0)
    luck = (compared - (sample == DIFFERS).sum(axis=0)) / (compared + _DOUBT)
    return max(pairs * luck[compared > 0].prod(), (near_misses.sum(axis=0) * luck / (1 - luck)).max())
