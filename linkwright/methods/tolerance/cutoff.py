"""Estimating the level to link from, with no truth.

Read from the top down, the histogram of levels has a hill of matches, then a valley, then the far larger
slope of everything else. Relatives make a hill too. What gives them away is that they all differ in the same
few columns, whereas the errors of true matches fall now in one column and now in another.

Damaged matches run into the slope with no valley. Steps are then linked from the top while each holds far
more pairs than luck would put there, with errors that are scattered.
"""

import numpy as np

from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED
from linkwright.core.scope import Scope
from linkwright.core.scores import Histogram
from linkwright.methods.tolerance.levels import Levels

# These were chosen on labelled sets, generated households and mutated rows, with several metrics.
_LOWEST = 1 / 3  # No hill of matches is looked for below this level.
_SCATTERED = 2 / 3  # A step's errors are scattered if no column differs in more than this share of its pairs.
_FEW = 4  # Pairs added to a step as differing in every column, so that a handful never look scattered.
_GROWTH = 10  # A step of matches holds at most this many times the pairs above it.
_BEYOND_LUCK = 3  # A step stands out with this many times the pairs that independent columns would give it.
_TELLING = 0.25  # A column in which more pairs than this agree says too little to part look-alikes.
_DEEP = 0.1  # A second hill counts only if the valley below it falls to this share of its peak.
_MOST_PER_ROW = 10  # With one column, more links per row than this mean that it holds categories.
_DOUBT = 10  # Pairs added to a sample as disagreeing, so that in a tiny file no agreement looks like chance.


def estimate_level(
    histogram: Histogram,
    scores: np.ndarray,
    outcomes: np.ndarray,
    sample: np.ndarray,
    levels: Levels,
    scope: Scope,
) -> float | None:
    """The lowest level of the hill of matches, or None if there is no sign of any.

    `scores` and `outcomes` are those of the kept pairs, and `sample` holds the outcomes of pairs drawn at
    random from the job's `scope`.
    """
    # One step is one column of a typical good pair. Finer steps would make a comb of the histogram.
    best = outcomes[np.argsort(-scores, kind="stable")[: scope.rows]] if len(scores) else sample
    height = max(int(np.median((best != NOT_COMPARED).sum(axis=1))), -(-outcomes.shape[1] // 2))
    steps, kept_steps, all_steps = (
        np.ceil((1 - x) * height - 0.5).astype(int) for x in (histogram.levels, scores, levels.values)
    )
    lowest = int(height * (1 - _LOWEST))
    counts, differs = np.bincount(steps, histogram.pairs, height + 2), outcomes == DIFFERS

    linked = _down_to_valley(counts, lowest, differs, kept_steps)
    if not linked:
        lucky = np.bincount(all_steps, _shares_by_luck(sample, levels) * scope.pair_count, len(counts))
        # A column that two files write in different ways never agrees, and isn't held against a pair.
        agrees = [((each != DIFFERS) & (each != NOT_COMPARED)).any(axis=0) for each in (outcomes, sample)]
        counted = agrees[0] | agrees[1] | (len(scope.sizes) == 1)
        linked = _down_the_slope(counts[: lowest + 1], lucky, differs, kept_steps, counted)
    by_chance = (
        _top_by_chance(differs[kept_steps == 1], sample, scope.pair_count) if differs.shape[1] > 1 else None
    )
    stands_out = counts[0] <= _MOST_PER_ROW * scope.rows if by_chance is None else counts[0] >= 2 * by_chance
    if not stands_out and counts[0] >= counts[1:linked].sum():
        return None
    chosen = histogram.levels[steps < linked]
    return float(chosen[0]) if len(chosen) else None


def _down_to_valley(counts: np.ndarray, lowest: int, differs: np.ndarray, kept_steps: np.ndarray) -> int:
    """How many steps from the top the hills of matches take up, or 0 if no valley shows."""
    linked = 0
    for step in range(1, lowest + 1):
        if counts[step - 1] >= counts[step] < counts[step + 1] and counts[linked : step + 1].any():
            if _alike_in_errors(differs[(kept_steps >= linked) & (kept_steps <= step)]):
                break
            if not linked or counts[step] <= _DEEP * counts[linked:step].max(initial=0):
                linked = step + 1
    return linked


def _down_the_slope(
    counts: np.ndarray, lucky: np.ndarray, differs: np.ndarray, kept_steps: np.ndarray, counted: np.ndarray
) -> int:
    """How many steps from the top look like damaged matches, by their errors in the `counted` columns."""
    linked = 1
    for step in (np.flatnonzero(counts[1:]) + 1).tolist():
        errors, above = differs[kept_steps == step][:, counted], counts[:step].sum()
        scattered = (errors.sum(axis=0).max(initial=0) + _FEW) / (len(errors) + _FEW) <= _SCATTERED
        # Twins and namesakes look scattered together, but have no better pairs above them to speak of.
        vouched = counts[step] <= _GROWTH * above or (not above and not counted.all())
        if not (scattered and vouched and counts[step] >= _BEYOND_LUCK * lucky[step]):
            break
        linked = step + 1
    return linked


def _alike_in_errors(differs: np.ndarray) -> bool:
    """Whether two columns differ far more often than the rest. One alone may just be written another way."""
    if not len(differs) or differs.shape[1] < 2:
        return False
    rates = np.sort(differs.mean(axis=0))
    return rates[-2] > (1 + rates.mean()) / 2


def _shares_by_luck(sample: np.ndarray, levels: Levels) -> np.ndarray:
    """The share of pairs at each level if the sample's columns were independent."""
    shares = np.zeros(levels.ranks.shape)
    shares[0, 0] = 1
    for outcomes in sample.T:
        empty, differing = (
            np.sum(outcomes == each) / (len(outcomes) + 1) for each in (NOT_COMPARED, DIFFERS)
        )
        agreeing = 1 - empty - differing
        shares = (
            differing * shares + empty * np.roll(shares, 1, axis=0) + agreeing * np.roll(shares, 1, axis=1)
        )
    return np.bincount(levels.ranks.ravel(), shares.ravel())


def _top_by_chance(near_misses: np.ndarray, sample: np.ndarray, pairs: int) -> float:
    """How many pairs would agree throughout by luck: strangers, or near misses with luck in one column."""
    compared = (sample != NOT_COMPARED).sum(axis=0)
    luck = (compared - (sample == DIFFERS).sum(axis=0)) / (compared + _DOUBT)
    lucky = near_misses.sum(axis=0) * luck / (1 - luck)
    return max(pairs * luck[compared > 0].prod(), lucky[luck <= _TELLING].max(initial=0))
