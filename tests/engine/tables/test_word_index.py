import io
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.tables import word_index
from linkwright.tables.write import write_parquet


def indexed(columns):
    table, index = io.BytesIO(), io.BytesIO()
    write_parquet(
        pa.table({name: pa.array(cells, pa.large_string()) for name, cells in columns.items()}), table
    )
    word_index.write_index(table, index)
    return index


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("MULLER", [0, 3]),
        ("smith", [1]),
        ("jones-smith 1990-01", [1]),
        ("1990-01-02", [1]),
        ("brien", [2]),
        ("иван", [4]),
        ("ller", []),
        ("muller 1990", []),
        (" ", []),
    ],
)
def test_a_word_is_found_by_its_start_in_any_case_and_with_any_accents(text, rows):
    names = ["Jo Müller", "Ann Jones-Smith", "O'Brien", "Mu\u0308ller", "Иванов", ""]
    born = ["", "1990-01-02", "1990-02-01", "", "", ""]
    assert (
        word_index.look_up(indexed({"name": names, "born": born, "empty": [""] * 6}), text).tolist() == rows
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.text("abB 1", max_size=7)] * 2), min_size=1),
    st.text("ab 1", min_size=1, max_size=4),
)
def test_the_index_finds_what_reading_every_cell_would(rows, text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linkwright.tables.write.ROW_GROUP_ROWS", 3)
        patch.setattr(word_index, "_PART_BYTES", 1)
        patch.setattr(word_index, "_WORDS_PER_GROUP", 2)
        index = indexed(dict(zip("xy", zip(*rows, strict=True), strict=True)))
    lines = [" ".join(row).lower() for row in rows]
    expected = [n for n, line in enumerate(lines) if all(re.search(rf"\b{w}", line) for w in text.split())]
    assert word_index.look_up(index, text).tolist() == (expected if text.split() else [])
