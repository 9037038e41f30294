"""The classic models on lists of households, whose short values say much."""

import numpy as np
import pytest

import linkwright
from linkwright.models.classic import households, two_class
from tests.engine.models.vectors import counted
from tests.engine.people import f1, frame, linked, people

ROWS = frame("id,initial,given,surname\n1,J,Ann,Cartwright\n2,M,Amy,Cartwrihgt\n3,J,Anne,Cartwright")
WEIGHED = {"id": "id", "method": "fellegi-sunter", "weights": "3/-1", "level": 0}


def outcomes(job):
    links = job.links.set_index(["id_a", "id_b"])
    return [links.loc[pair, ["initial", "given", "surname"]].tolist() for pair in (("1", "2"), ("1", "3"))]


BY_LENGTH = [["differs", "differs", "similar"], ["same", "similar", "same"]]
TWO_EDITS = [["similar", "similar", "similar"], ["same", "similar", "same"]]


@pytest.mark.parametrize("metric", ["edit", "damerau", "hamming"])
def test_the_default_tolerance_suits_the_length_and_a_given_one_holds_for_all(metric):
    assert outcomes(linkwright.link(ROWS, metric=metric, **WEIGHED)) == BY_LENGTH
    assert outcomes(linkwright.link(ROWS, metric=metric, threshold=2, **WEIGHED)) == TWO_EDITS


def test_a_columns_own_metric_has_the_same_default():
    columns = ["initial:damerau", "given:hamming", "surname:edit"]
    assert outcomes(linkwright.link(ROWS, metric="exact", columns=columns, **WEIGHED)) == BY_LENGTH


def test_the_tolerance_method_allows_two_edits_unless_told_otherwise():
    job = linkwright.link(ROWS, id="id", method="tolerance", level=0)
    assert outcomes(job) == TWO_EDITS
    assert job.summary["spec"]["metric"]["parameters"] == {"threshold": 2}
    assert outcomes(linkwright.link(ROWS, id="id", threshold="by-length", level=0)) == BY_LENGTH


def test_a_saved_model_compares_as_it_was_trained_to():
    model = linkwright.link(ROWS, **WEIGHED).model
    assert outcomes(linkwright.link(ROWS, id="id", model=model, level=0)) == BY_LENGTH
    # As release 0.1.0 wrote it.
    model["metric"]["parameters"] = {"threshold": 2}
    for name in ("look_alikes", "iterations", "converged"):
        del model["learned"][name]
    assert outcomes(linkwright.link(ROWS, id="id", model=model, level=0)) == TWO_EDITS


def test_three_class_em_recovers_the_model_that_made_the_pairs():
    rates = np.array(
        [
            [0.95, 0.9, 0.9, 0.9, 0.95, 0.9],
            [0.02, 0.05, 0.1, 0.9, 0.95, 0.9],
            [0.02, 0.05, 0.1, 0.01, 0.05, 0.1],
        ]
    )
    random = np.random.default_rng(0)
    classes = random.choice(3, 200_000, p=[0.01, 0.04, 0.95])
    patterns, _ = counted(random.random((len(classes), 6)) < rates[classes])
    model = households.with_another_class(two_class.by_em(patterns), patterns)
    (relatives,) = model.look_alikes
    assert np.array([model.m, relatives.u, model.u]) == pytest.approx(rates, abs=0.03)
    assert (model.prior, relatives.share) == pytest.approx((0.01, 0.04 / 0.99), rel=0.1)


def test_fellegi_sunter_tells_relatives_apart_by_default_and_so_does_its_saved_model():
    rows, truth = people(500)
    job = linkwright.link(rows, id="id", method="fellegi-sunter")
    assert f1(job, truth) > 0.96
    assert linked(linkwright.link(rows, id="id", model=job.model)) == linked(job)


def test_people_who_moved_are_not_taken_for_relatives():
    rows, _ = people(200, households=False, duplicates=0)
    later = rows.copy()
    for column in ("address", "postcode"):
        later.loc[:139, column] = rows[column].to_numpy()[::-1][:140]
    job = linkwright.link(rows, later, id="id", method="fellegi-sunter")
    assert job.model["learned"]["look_alikes"] == []
    assert len(linked(job)) == pytest.approx(200, abs=4)
