import numpy as np
import pytest

from linkwright.assign.one_to_one import Cardinality
from linkwright.candidates.random_pairs import Candidates
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import Scope
from linkwright.levels import comparison
from linkwright.levels.comparison import STEPS
from linkwright.models.mixture.constraints import Constraints
from linkwright.models.mixture.em import TrainingPairs, estimate
from linkwright.models.mixture.evidence import evidence_codes
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.priors import Priors, with_term_frequencies
from linkwright.models.mixture.term_frequency import BIN_WIDTH
from linkwright.schema import COLUMN_TYPES

KINDS = ["given_name", "surname", "birth_date", "identifier", "address", "postcode"]
ROLES = ["given", "surname", "birth", "personal", "place", "place"]
LEVELS = [comparison.EXACT, comparison.CLOSE, comparison.DIFFERENT]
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
        [np.exp(-BIN_WIDTH * r), u, 1 - np.exp(-BIN_WIDTH * r) - u]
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
    random, layout = (
        np.random.default_rng(1),
        Layout.of([COLUMN_TYPES[kind] for kind in KINDS], ROLES, [[]] * 6, [False] * 6),
    )
    drawn = [
        np.column_stack(
            [random.choice(LEVELS, pairs, p=(M if alike else U)[f]) for f, alike in enumerate(fields)]
        )
        for pairs, fields in SIMULATED.values()
    ]
    outcomes = (np.concatenate(drawn) * STEPS).astype(np.uint8)
    rows, rarity, count = np.zeros(len(outcomes), np.int32), RARITY[None], len(outcomes)
    pairs = TrainingPairs(
        evidence_codes(layout, outcomes, rows, rows, rarity), np.ones(count), np.full(count, np.nan), 20_000
    )
    priors = Priors.default(layout, Scope.all_pairs(20_000))
    start = with_term_frequencies(priors.mean_model(20_000, count), rarity, np.ones((1, 6), bool))
    found = estimate(start, priors, Constraints.of(layout), pairs, tolerance=1e-5, max_iterations=300)
    model = found.parameters

    assert found.converged
    assert found.trace[0].change > 1e-5 > found.trace[-1].change
    assert found.trace[-1].matches == pytest.approx(10_500, rel=0.05)

    assert model.m[:, LEVELS] == pytest.approx(M, abs=0.025)
    assert model.u[:, 0, LEVELS[1:]] == pytest.approx(U[:, 1:], rel=0.1)
    sizes = {
        relation.name: share * count for relation, share in zip(layout.classes, model.prior, strict=True)
    }
    assert sizes == pytest.approx({name: pairs for name, (pairs, _) in SIMULATED.items()}, rel=0.15)


@pytest.mark.parametrize(
    "scope",
    [
        Scope.all_pairs(3000),
        Scope((1000, 2000), (False, False)),
        Scope((1000, 2000), (False, True)),
        Scope((900, 1100, 1000), (True, False, True)),
    ],
)
def test_the_weighted_sample_counts_all_pairs_and_rare_ones(scope):
    codes = np.random.default_rng(2).integers(0, 1500, 3000, np.int32)
    drawn = Candidates.with_sample(NO_PAIRS, scope, [codes])
    left, right, weights = drawn.sample.left, drawn.sample.right, drawn.sample_weights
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
    rivalry = Cardinality(further=(more, 1e-3))
    assert rivalry.probabilities(Pairs(left, right), np.array([6.0, 3.0]), 3) == pytest.approx(expected)
