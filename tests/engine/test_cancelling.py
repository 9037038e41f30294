"""Loops that take seconds on a long list look for Cancel as they go."""

from concurrent.futures import CancelledError

import pyarrow as pa
import pytest

from linkwright.core.threads import cancelled_when
from linkwright.models.em import Iteration, expectation_maximisation
from linkwright.text import folding


def test_em_stops_between_iterations():
    done = []

    def iterate(before):
        done.append(before)
        return before + 1, Iteration(0, 1)

    with pytest.raises(CancelledError), cancelled_when(lambda: len(done) == 2):
        expectation_maximisation(0, iterate, 0.1, 10)
    assert done == [0, 1]


def test_changing_each_value_stops_between_pieces(monkeypatch):
    monkeypatch.setattr(folding, "_VALUES_BETWEEN_CHECKS", 2)
    values, done = pa.array(list("abcdea")), []
    assert folding.map_values(values, str.upper).to_pylist() == list("ABCDEA")
    with pytest.raises(CancelledError), cancelled_when(lambda: bool(done)):
        folding.map_values(values, lambda value: done.append(value) or value)
    assert done == ["a", "b"]
