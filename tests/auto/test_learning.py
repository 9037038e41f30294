from dataclasses import replace

import numpy as np
import pytest

from linkwright.models.auto import grades
from linkwright.models.auto.grades import STEPS
from linkwright.models.auto.learning import Lessons, first_model, learn
from linkwright.models.auto.model import Layout
from linkwright.models.auto.priors import Priors
from linkwright.models.auto.rarity import STEP
from linkwright.models.auto.rivals import Rivalry
from linkwright.models.auto.sampling import sample_others
from linkwright.pairs import NO_PAIRS, Scope
from linkwright.prepare.fields import Field

KINDS = ["given_name", "surname", "birth_date", "identifier", "address", "postcode"]
ROLES = ["given", "surname", "birth", "personal", "place", "place"]
GRADES = [grades.EXACT, grades.CLOSE, grades.DIFFERENT]
RARITY = np.array([9, 11, 14, 20, 16, 10], np.uint8)
M = np.array(
    [
        [0.7, 0.25, 0.05],
        [0.85, 0.1, 0.05],
        [0.9, 0.08, 0.02],
        [0.6, 0.3, 0.1],
        [0.75, 0.22, 0.03],
        [0.9, 0.07, 0.03],
    ]
)
U = np.array(
    [
        [np.exp(-STEP * r), u, 1 - np.exp(-STEP * r) - u]
        for r, u in zip(RARITY, [0.02, 0.01, 0.04, 0.002, 0.005, 0.02], strict=True)
    ]
)
# Each relation's pairs, and which fields behave as in a match.
SIMULATED = {
    "strangers": (400_000, [0, 0, 0, 0, 0, 0]),
    "same": (8000, [1, 1, 1, 1, 1, 1]),
    "moved": (2500, [1, 1, 1, 1, 0, 0]),
    "relatives": (12_000, [0, 1, 0, 0, 1, 1]),
    "twins": (900, [0, 1, 1, 0, 1, 1]),
    "namesakes": (600, [1, 1, 0, 0, 1, 1]),
}


def test_em_recovers_known_m_u_and_class_sizes():
    random, layout = np.random.default_rng(1), Layout(KINDS, ROLES, [[]] * 6, [False] * 6)
    drawn = [
        np.column_stack(
            [random.choice(GRADES, pairs, p=(M if alike else U)[f]) for f, alike in enumerate(fields)]
        )
        for pairs, fields in SIMULATED.values()
    ]
    outcomes = (np.concatenate(drawn) * STEPS).astype(np.uint8)
    rows, rarity, count = np.zeros(len(outcomes), np.int32), RARITY[None], len(outcomes)
    lessons = Lessons(
        layout.codes(outcomes, rows, rows, rarity), np.ones(count), np.full(count, np.nan), 20_000
    )
    priors = Priors.default(layout, Scope(20_000, 0, True, False))
    model = learn(first_model(priors, 20_000, count, rarity, np.ones((6, 1), bool)), priors, lessons, 150)

    assert model.m[:, GRADES] == pytest.approx(M, abs=0.025)
    assert model.u[:, 0, GRADES[1:]] == pytest.approx(U[:, 1:], rel=0.1)
    sizes = {
        relation.name: share * count for relation, share in zip(layout.relations, model.prior, strict=True)
    }
    assert sizes == pytest.approx({name: pairs for name, (pairs, _) in SIMULATED.items()}, rel=0.15)


@pytest.mark.parametrize(
    "scope", [Scope(3000, 0, True, False), Scope(1000, 2000, False, False), Scope(1000, 2000, False, True)]
)
def test_the_weighted_sample_counts_all_pairs_and_rare_ones(scope):
    codes = np.random.default_rng(2).integers(0, 1500, 3000, np.int32)
    left, right, weights = sample_others([Field("x", 0, "category", "other", None, codes)], scope, NO_PAIRS)
    x, y = np.triu_indices(3000, 1)
    agreeing = scope.contains(x, y) & (codes[x] == codes[y]) & (codes[x] > 0)
    assert scope.contains(left, right).all()
    assert weights.sum() == pytest.approx(scope.pair_count, rel=0.01)
    assert weights[(codes[left] == codes[right]) & (codes[left] > 0)].sum() == pytest.approx(
        agreeing.sum(), rel=0.02
    )


@pytest.mark.parametrize(
    ("more", "expected"), [(1e-30, [6 / 10, 3 / 10]), (1, [6 / 7, 3 / 4]), (0.5, [15 / 19, 12 / 19])]
)
def test_rivals_share_a_rows_probability(more, expected):
    left, right = np.array([0, 0], np.int32), np.array([1, 2], np.int32)
    rivalry = replace(Rivalry(), more_for_a=more)
    assert rivalry.probabilities(left, right, np.array([6.0, 3.0]), 3) == pytest.approx(expected)
