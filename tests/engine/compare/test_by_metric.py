"""Comparing a job's columns by metrics."""

import numpy as np
import pytest

from linkwright.compare.by_metric import comparison_vectors
from linkwright.compare.trial import why_unsuitable
from linkwright.spec import Choice
from tests.engine.methods.tolerance_jobs import settled, table


def test_each_file_has_its_own_way_of_writing_dates_and_numbers():
    a = table([["03/04/1990", "1,500"], ["25/04/1990", "2,25"]])
    b = table([["04/03/1990", "1.5"], ["04/25/1990", "1,500"]])
    date = {"name": "date", "parameters": {"swap": False}}
    inputs, spec = settled(a, b, columns=[{"a": "c0", "metric": date}, {"a": "c1", "metric": "number"}])
    found = comparison_vectors(inputs, spec, np.array([0, 0]), np.array([2, 3]))
    assert found.agrees.tolist() == [[True, True], [False, False]]


def test_vectors_hold_similarity_agreement_and_missing():
    inputs, spec = settled(table([["anna", "york", ""], ["anne", "leeds", "x"]]))
    found = comparison_vectors(inputs, spec, np.array([0]), np.array([1]))
    assert found.similarity.tolist() == [[0.75, 0, 0]]
    assert found.agrees.tolist() == [[True, False, False]]
    assert found.missing.tolist() == [[False, False, True]]


@pytest.mark.parametrize(
    ("name", "suited", "unsuited"),
    [
        ("soundex", ["Ann", "", "", "12 High St"], ["0123", "555-1234", "n/a"]),
        ("number", ["1,200", "$3"], ["Ann", "1"] * 2 + ["Bo"]),
        ("date", ["5 May 1990", "1990-05-05"], ["Ann", "90210"]),
        ("distance", ["51.5, -0.1"], ["51.5"]),
    ],
)
def test_a_metric_says_when_a_column_does_not_suit_it(name, suited, unsuited):
    assert why_unsuitable(Choice(name=name), suited) is None
    assert why_unsuitable(Choice(name=name), unsuited)
