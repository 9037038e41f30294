"""Finding rows by the ids that a truth or a file of decisions gives."""

import numpy as np
import pyarrow as pa
import pytest

from linkwright.core.scope import Scope
from linkwright.sources.ids import AMBIGUOUS, ANY_SOURCE, NOT_FOUND, find_rows

SOURCES = [["1", "2", "b:1"], ["1", "7"], [" 8", "2"]]


def row_of(wanted, sources, named=ANY_SOURCE, usual=(0, 1)):
    scope = Scope(tuple(map(len, sources)), (True,) * len(sources))
    ids = pa.array([each for source in sources for each in source])
    return find_rows(ids, scope, pa.array([wanted]), np.array([named]), usual)[0]


@pytest.mark.parametrize(
    ("wanted", "row"),
    [("7", 4), ("8", 5), ("2", AMBIGUOUS), ("c:2", 6), ("b:1", 2), ("c:7", NOT_FOUND), ("9", NOT_FOUND)],
)
def test_among_three_sources_an_id_must_be_in_only_one_or_name_its_own(wanted, row):
    assert row_of(wanted, SOURCES) == row


def test_an_id_is_looked_up_only_in_its_named_source():
    assert [row_of("2", SOURCES, named=source) for source in range(3)] == [1, NOT_FOUND, 6]


def test_two_sources_are_searched_in_the_usual_order():
    assert [row_of("1", SOURCES[:2], usual=usual) for usual in [(0, 1), (1, 0)]] == [0, 3]
