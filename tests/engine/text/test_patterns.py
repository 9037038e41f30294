"""A value is standardised alone, by the routes for a few, just as it is among many."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.core.encoded_column import EncodedColumn
from linkwright.schema import choosable_types
from linkwright.tables.cells import TEXT
from linkwright.text.patterns import FEW_VALUES

PIECES = [
    *[
        "Mrs",
        "Mr & Mrs",
        "John",
        "O'Brien",
        "Müller",
        "李明",
        "Ωμέγα",
        "Ph.D.",
        ", MD",
        "Jr",
        "baby",
        "twin 2",
        "&amp;",
        "&eacute;",
        "unknown",
        "N/A",
    ],
    *[
        "12",
        "221b",
        "Flat 2,",
        "Hauptstraße",
        "St.",
        "London",
        "NW1 6XE",
        "D-10115",
        "12345-6789",
        "5.03E+09",
        "7.0",
        "PO Box 4",
    ],
    *[
        "+44",
        "0044",
        "(0)20",
        "7946 0958",
        "x12",
        " or ",
        "a.b+c@gmail.com",
        "<x@y.org>",
        "mailto:",
        "2001-04-11",
        "3/4/99",
        "Holdigns",
    ],
    *" ,;/-+\n\t\u00a0\x1f\x00",
]
CELLS = st.lists(st.sampled_from(PIECES) | st.just(" "), max_size=7).map("".join)


@pytest.mark.full
@pytest.mark.parametrize("kind", choosable_types(), ids=lambda kind: kind.name)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(cell=CELLS)
def test_one_value_has_the_standard_form_that_it_has_among_many(kind, cell):
    alone, among_many = (kind.standard_forms(pa.array([cell] * n, TEXT)) for n in (1, 8 * FEW_VALUES))
    assert alone[0] == among_many[0]
    assert kind.is_placeholder(alone)[0] == kind.is_placeholder(pa.concat_arrays([alone] * 500))[0]


def test_a_short_column_is_encoded_as_a_long_one_is():
    cells = ["b", "", "a", "b"]
    short, long = (EncodedColumn.of(pa.array(cells * n, TEXT)) for n in (1, 500))
    assert short.texts == long.texts == ["", "b", "a"]
    assert short.codes.tolist() == long.codes[:4].tolist() == [1, 0, 2, 1]
