"""Correcting a job's scores by what reviewers' answers show of its mistakes.

A few dozen answers hardly move estimates that rest on thousands of unlabelled pairs. They do show where the
model is wrong: that a different address matters more than it thinks, say. So a ridge logistic regression
learns an offset to the log odds, with one weight for each comparison level of each field.
"""

import numpy as np

from linkwright.levels.comparison import LEVELS, MISSING, OVERLAP, WITHIN, level_of
from linkwright.models.classic.learned import probability_of

MIN_ANSWERS = 10
_PRIOR_VARIANCE = 0.6  # Of each weight, in natural log odds.
_NEWTON_STEPS = 20
_MAX_LOG_ODDS = 6  # A surer score counts as this, so that answers can overturn it.
# Neighbouring bands of a cosine share a weight, since few answers fall in each.
_SHARED_LEVEL = np.r_[np.arange(WITHIN), [WITHIN] * 3, OVERLAP + np.arange(LEVELS - OVERLAP) // 3]


def recalibrated(
    score: np.ndarray, outcomes: np.ndarray, same: np.ndarray, different: np.ndarray
) -> np.ndarray:
    """Return the corrected scores of pairs with these `outcomes`, of shape (pairs, fields).

    `same` and `different` flag the pairs that have been answered.
    """
    answered = np.flatnonzero(same | different)
    if len(answered) < MIN_ANSWERS:
        return score
    levels = _SHARED_LEVEL[level_of(outcomes)]
    # Feature 0 is the intercept. It takes the place of the first field's missing level, which has no weight.
    features = np.where(levels == MISSING, -1, levels + LEVELS * np.arange(outcomes.shape[1]))
    used = np.union1d(features[answered][features[answered] > 0], [0])
    design = (features[answered][:, :, None] == used).any(axis=1).astype(float)
    design[:, 0] = 1
    bounded = np.clip(score, 1e-12, 1 - 1e-12)
    log_odds = np.log(bounded / (1 - bounded))
    offsets = np.clip(log_odds, -_MAX_LOG_ODDS, _MAX_LOG_ODDS)
    weights = np.zeros(LEVELS * outcomes.shape[1] + 1)  # The last stands for a missing level.
    weights[used] = _ridge_logistic(design, offsets[answered], same[answered])
    correction = weights[0] + weights[features].sum(axis=1)
    return probability_of(np.where(correction < 0, offsets, log_odds) + correction)


def _ridge_logistic(design: np.ndarray, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the weights of the greatest posterior probability, by Newton's method with bounded steps."""
    weights, precision = np.zeros(design.shape[1]), np.eye(design.shape[1]) / _PRIOR_VARIANCE
    for _ in range(_NEWTON_STEPS):
        probability = probability_of(offsets + design @ weights)
        gradient = design.T @ (labels - probability) - precision @ weights
        hessian = (design.T * probability * (1 - probability)) @ design + precision
        weights += np.clip(np.linalg.solve(hessian, gradient), -0.5, 0.5)
    return weights
