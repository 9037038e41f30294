from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

import linkwright
from linkwright.models.classic import two_class
from linkwright.models.classic.two_class import TwoClass
from tests.engine.models.vectors import counted
from tests.engine.people import f1, frame, people

M, U, PRIOR = np.array([0.95, 0.9, 0.8, 0.85]), np.array([0.01, 0.1, 0.3, 0.05]), 0.02
NAMES = frame("id,name,town\n1,Ann,Rye\n2,Ann,Rye\n3,Ann,\n4,Ann,Ely\n5,Zed,Rye\n6,Zed,Rye")


def simulated(pairs=1_000_000):
    random = np.random.default_rng(0)
    match = random.random(pairs) < PRIOR
    return random.random((pairs, len(M))) < np.where(match[:, None], M, U), match, random


def expected(m, u, prior):
    """Each pattern of three columns, exactly as often as the model has it among a billion pairs."""
    patterns, _ = counted(list(product([0, 1], repeat=3)))
    given = [np.where(patterns.agrees, rate, 1 - rate).prod(axis=1) for rate in (m, u)]
    return replace(patterns, pairs=1e9 * (prior * given[0] + (1 - prior) * given[1]))


def scores(**settings):
    job = linkwright.link(NAMES, id="id", method="fellegi-sunter", metric="exact", level=0, **settings)
    return {a + b: score for a, b, score in job.links[["id_a", "id_b", "score"]].values}


def test_em_recovers_the_model_that_made_the_pairs_though_cells_are_missing():
    agrees, _, random = simulated()
    model = two_class.by_em(counted(agrees, missing=random.random(agrees.shape) < 0.1)[0])
    assert model.m == pytest.approx(M, abs=0.015)
    assert model.u == pytest.approx(U, abs=0.003)
    assert model.prior == pytest.approx(PRIOR, rel=0.05)
    assert model.converged
    assert 1 < model.iterations < two_class.MAX_ITERATIONS


def test_em_says_when_it_stopped_before_converging(monkeypatch):
    monkeypatch.setattr(two_class, "MAX_ITERATIONS", 2)
    model = two_class.by_em(counted(simulated(5000)[0])[0])
    assert (model.iterations, model.converged) == (2, False)


def test_labels_give_naive_bayes():
    agrees, match, _ = simulated(5000)
    patterns, of_pair = counted(agrees, match)
    peer = BernoulliNB(alpha=0.5).fit(agrees, match).predict_proba(agrees)[:, 1]
    assert two_class.by_labels(patterns).predict(patterns)[of_pair] == pytest.approx(peer, abs=0.002)


def test_em_holds_labels_fixed_even_against_the_pairs():
    agrees, _, _ = simulated(5000)
    model = two_class.by_em(counted(agrees, labels=agrees[:, 2])[0])
    assert (model.m[2], model.u[2], model.prior) == pytest.approx((1, 0, agrees[:, 2].mean()), abs=0.001)


@pytest.mark.parametrize("prior", [0.001, 0.3, 0.8])
def test_the_direct_solution_is_exact(prior):
    model = two_class.directly(expected(M[:3], U[:3], prior))
    assert [*model.m, *model.u, model.prior] == pytest.approx([*M[:3], *U[:3], prior])


def test_the_direct_solution_is_refused_where_there_is_none():
    with pytest.raises(linkwright.InputError, match="doesn't exist"):
        two_class.directly(counted([[1, 0, 0], [0, 1, 0], [0, 0, 1]])[0])


def test_a_missing_cell_adds_nothing():
    patterns, of_pair = counted([[1, 0], [1, 0]], missing=np.array([[False, False], [False, True]]))
    predict = TwoClass(m=[0.9, 0.8], u=[0.1, 0.2], prior=0.1).predict(patterns)[of_pair]
    assert predict == pytest.approx([0.2, 0.5])  # Odds of 1/9 × 9, with and without × 1/4.


def test_typed_weights_are_bits_on_the_prior_odds():
    found = scores(weights="name=3/-2, TOWN=1/-1", matches=8)  # 8 of 15 + 1 pairs: even odds.
    assert [found[pair] for pair in ("12", "13", "14", "15")] == pytest.approx(
        [16 / 17, 8 / 9, 4 / 5, 1 / 3], abs=1e-6
    )


def test_an_empty_cell_can_count_as_differing():
    assert scores(weights="name=3/-2, town=1/-1", matches=8, missing="disagree")["13"] == pytest.approx(4 / 5)


def test_a_rare_value_weighs_more_by_its_frequency():
    found = scores(weights="name=3/-2", columns="name", matches=8, frequencies=True)
    odds = [found[pair] / (1 - found[pair]) for pair in ("12", "56")]
    sharing = (4 / 6) ** 2 + (2 / 6) ** 2
    assert odds == pytest.approx([8 * sharing / (4 / 6), 8 * sharing / (2 / 6)], rel=1e-4)


def test_error_rates_and_chance_agreement_give_m_and_u():
    job = linkwright.link(
        NAMES, id="id", method="fellegi-sunter", metric="exact", error_rates="0.1, town=0.2"
    )
    u = np.array([7.5 / 16, 6.5 / 11])  # 7 of 15 pairs, and 6 of the 10 with two towns.
    assert job.model["learned"]["u"] == pytest.approx(u)
    assert job.model["learned"]["m"] == pytest.approx(1 - np.array([0.1, 0.2]) * (1 - u))


def test_blocking_leaves_u_and_the_prior_those_of_all_pairs():
    rows, _ = people(600, households=False)
    whole, blocked = (
        linkwright.link(rows, id="id", method="fellegi-sunter", blocking=way).model["learned"]
        for way in ("full", "sorted-neighbourhood")
    )
    assert blocked["u"] == pytest.approx(whole["u"], abs=0.005)
    assert blocked["prior"] == pytest.approx(whole["prior"], rel=0.05)


@pytest.mark.parametrize("estimate", ["em", "labels", "em-labels", "prior"])
def test_each_estimate_finds_generated_duplicates(estimate):
    rows, truth = people(households=False)
    assert (
        f1(linkwright.link(rows, id="id", method="fellegi-sunter", estimate=estimate, truth=truth), truth)
        > 0.96
    )


def test_costs_set_the_bands():
    job = linkwright.link(
        NAMES,
        id="id",
        method="fellegi-sunter",
        metric="exact",
        weights="name=3/-2, town=1/-1",
        matches=8,
        costs={"wrong_link": 10, "missed_link": 5, "review": 1},
    )
    decisions = {a + b: decision for a, b, decision in job.links[["id_a", "id_b", "decision"]].values}
    assert [decisions.get(pair) for pair in ("12", "14", "15", "45")] == ["link", "review", "review", None]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"estimate": "direct"}, "exactly three columns, not 2"),
        ({"estimate": "weights"}, "such as surname=8/-3"),
        ({"weights": "name=3"}, "such as surname=8/-3"),
        ({"weights": "name=3/2"}, "for differing must be at most"),
        ({"weights": "nom=3/-2"}, "'nom' is not among the compared columns: name, town"),
        ({"error_rates": "5"}, "error rate must be at most"),
        ({"weights": "name=3/-2", "estimate": "labels"}, "not from both labels and weights"),
        ({"depth": 3}, "depth is for the method tree"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_cause(settings, cause):
    with pytest.raises(linkwright.InputError, match=cause):
        scores(**settings)
