"""Estimating the level to link from, with no truth.

Read from the top down, the histogram of levels has a hill of matches, then a valley, then the far larger
slope of everything else. Relatives make a hill too. What gives them away is that they all differ in the same
few columns, whereas the errors of true matches fall now in one column and now in another.

Damaged matches run into the slope with no valley. Steps are then linked from the top while each holds far
more pairs than independent columns would put there, with errors that are scattered.
"""

import math

import numpy as np

from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED
from linkwright.core.scope import Scope
from linkwright.core.scores import Histogram
from linkwright.models.tolerance.levels import Levels

# These were chosen on labelled sets, generated households and mutated rows, with several metrics.
_MIN_LEVEL = 1 / 3  # No hill of matches is looked for below this level.
_MAX_SCATTERED = 2 / 3  # A step's errors are scattered if no column differs in more of its pairs than this.
_PRIOR_ERRORS = 4  # Pairs added to a step as differing everywhere, so that a handful never look scattered.
_MAX_GROWTH = 10  # A step of matches holds at most this many times the pairs above it.
_MIN_EXCESS = 3  # A step stands out with this many times the pairs that independent columns would give it.
_MAX_U = 0.25  # A column in which more pairs than this agree says too little to part look-alikes.
_MAX_VALLEY = 0.1  # A second hill counts only if the valley below it falls to this share of its peak.
_MAX_LINKS_PER_ROW = 10  # With one column, more links than this mean that it holds categories.
_PRIOR_PAIRS = 10  # Pairs added to a sample as differing, so that no agreement in a tiny file looks random.


def estimate_level(
    histogram: Histogram,
    scores: np.ndarray,
    outcomes: np.ndarray,
    sample: np.ndarray,
    levels: Levels,
    scope: Scope,
) -> float | None:
    """Return the lowest level of the hill of matches, or None if there is no sign of any.

    `scores` and `outcomes` are those of the kept pairs, and `sample` holds the outcomes of pairs drawn at
    random from the job's `scope`.
    """
    # One step is one column of a typical good pair. Finer steps would make a comb of the histogram.
    best = outcomes[np.argsort(-scores, kind="stable")[: scope.rows]] if len(scores) else sample
    typical_columns = int(np.median((best != NOT_COMPARED).sum(axis=1)))
    height = max(typical_columns, math.ceil(outcomes.shape[1] / 2))

    def steps_from_top(values: np.ndarray) -> np.ndarray:
        return np.ceil((1 - values) * height - 0.5).astype(int)

    steps, kept_steps = steps_from_top(histogram.levels), steps_from_top(scores)
    lowest = int(height * (1 - _MIN_LEVEL))
    counts, differs = np.bincount(steps, histogram.pairs, height + 2), outcomes == DIFFERS

    linked = _down_to_valley(counts, lowest, differs, kept_steps)
    if not linked:
        independent = _shares_if_independent(sample, levels) * scope.pair_count
        expected = np.bincount(steps_from_top(levels.values), independent, len(counts))
        counted = np.ones(outcomes.shape[1], bool)
        if len(scope.sizes) > 1:
            # A column that the files write in different ways never agrees, and isn't held against a pair.
            counted = _ever_agrees(outcomes) | _ever_agrees(sample)
        linked = _down_the_slope(counts[: lowest + 1], expected, differs, kept_steps, counted)
    if outcomes.shape[1] > 1:
        stands_out = counts[0] >= 2 * _expected_at_top(differs[kept_steps == 1], sample, scope.pair_count)
    else:
        stands_out = counts[0] <= _MAX_LINKS_PER_ROW * scope.rows
    if not stands_out and counts[0] >= counts[1:linked].sum():
        return None
    chosen = histogram.levels[steps < linked]
    return float(chosen[0]) if len(chosen) else None


def _ever_agrees(outcomes: np.ndarray) -> np.ndarray:
    return ((outcomes != DIFFERS) & (outcomes != NOT_COMPARED)).any(axis=0)


def _down_to_valley(counts: np.ndarray, lowest: int, differs: np.ndarray, kept_steps: np.ndarray) -> int:
    """Return how many steps from the top the hills of matches take up, or 0 if no valley shows."""
    linked = 0
    for step in range(1, lowest + 1):
        if counts[step - 1] >= counts[step] < counts[step + 1] and counts[linked : step + 1].any():
            if _alike_in_errors(differs[(kept_steps >= linked) & (kept_steps <= step)]):
                break
            if not linked or counts[step] <= _MAX_VALLEY * counts[linked:step].max(initial=0):
                linked = step + 1
    return linked


def _down_the_slope(
    counts: np.ndarray, expected: np.ndarray, differs: np.ndarray, kept_steps: np.ndarray, counted: np.ndarray
) -> int:
    """Return how many steps from the top look like damaged matches in the `counted` columns."""
    linked = 1
    for step in (np.flatnonzero(counts[1:]) + 1).tolist():
        errors, above = differs[kept_steps == step][:, counted], counts[:step].sum()
        worst_rate = (errors.sum(axis=0).max(initial=0) + _PRIOR_ERRORS) / (len(errors) + _PRIOR_ERRORS)
        scattered = worst_rate <= _MAX_SCATTERED
        # Twins and namesakes look scattered together, but have no better pairs above them to speak of.
        vouched = counts[step] <= _MAX_GROWTH * above or (not above and not counted.all())
        if not (scattered and vouched and counts[step] >= _MIN_EXCESS * expected[step]):
            break
        linked = step + 1
    return linked


def _alike_in_errors(differs: np.ndarray) -> bool:
    """Return whether two columns differ far more often than the rest. One may just be written otherwise."""
    if not len(differs) or differs.shape[1] < 2:
        return False
    rates = np.sort(differs.mean(axis=0))
    return rates[-2] > (1 + rates.mean()) / 2


def _shares_if_independent(sample: np.ndarray, levels: Levels) -> np.ndarray:
    """Return the share of pairs at each level if the sample's columns were independent."""
    shares = np.zeros(levels.ranks.shape)
    shares[0, 0] = 1
    for outcomes in sample.T:
        empty = np.sum(outcomes == NOT_COMPARED) / (len(outcomes) + 1)
        differing = np.sum(outcomes == DIFFERS) / (len(outcomes) + 1)
        agreeing = 1 - empty - differing
        shares = (
            differing * shares + empty * np.roll(shares, 1, axis=0) + agreeing * np.roll(shares, 1, axis=1)
        )
    return np.bincount(levels.ranks.ravel(), shares.ravel())


def _expected_at_top(near_misses: np.ndarray, sample: np.ndarray, pairs: int) -> float:
    """Return how many non-matches would agree throughout: random pairs, or near misses in one column."""
    compared = (sample != NOT_COMPARED).sum(axis=0)
    u = (compared - (sample == DIFFERS).sum(axis=0)) / (compared + _PRIOR_PAIRS)
    from_near_misses = near_misses.sum(axis=0) * u / (1 - u)
    return max(pairs * u[compared > 0].prod(), from_near_misses[u <= _MAX_U].max(initial=0))
