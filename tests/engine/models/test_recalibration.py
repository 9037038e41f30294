import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linkwright.levels.comparison import DIFFERENT, EXACT, STEPS
from linkwright.models import recalibration
from linkwright.models.recalibration import MIN_ANSWERS, recalibrated

# The model gives 0.7 to all of these pairs, but those whose second field differs are no matches.
IS_MATCH = np.arange(200) % 2 == 0
OUTCOMES = (
    np.column_stack([np.full(200, EXACT), np.where(IS_MATCH, EXACT, DIFFERENT)]).astype(np.uint8) * STEPS
)
SCORES = np.full(200, 0.7)


def after(answers):
    answered = np.arange(200) < answers
    return recalibrated(SCORES, OUTCOMES, answered & IS_MATCH, answered & ~IS_MATCH)


def test_answers_correct_the_unanswered_pairs_that_compare_alike():
    assert ((after(30) > 0.5) == IS_MATCH).all()


def test_too_few_answers_change_nothing():
    assert (after(MIN_ANSWERS - 1) == SCORES).all()


def test_the_weights_are_those_of_a_ridge_logistic_regression():
    random = np.random.default_rng(1)
    design = random.integers(2, size=(60, 4)).astype(float)
    labels = random.random(60) < 1 / (1 + np.exp(-design @ [2, -2, 0, 1]))
    peer = LogisticRegression(C=recalibration._PRIOR_VARIANCE, fit_intercept=False, tol=1e-9).fit(
        design, labels
    )
    assert recalibration._ridge_logistic(design, np.zeros(60), labels) == pytest.approx(
        peer.coef_[0], abs=1e-4
    )
