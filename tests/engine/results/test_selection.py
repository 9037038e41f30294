import numpy as np
import pyarrow as pa
import pytest

from linkwright.results.selection import SortedRows, passing

AMOUNTS = ["£1,250.00", "", "£9.50", "£30.00", "£9.50"]
NAMES = ["bob", "Åsa Lee", "", "Ann Lee", "Cy"]
DATES = ["02/01/1990", "31/12/1989", "", "01/02/1990"]


@pytest.mark.parametrize(
    ("cells", "condition", "rows"),
    [
        (AMOUNTS, ">10", [0, 3]),
        (AMOUNTS, "=9.5", [2, 4]),
        (AMOUNTS, "=", [1]),
        (AMOUNTS, "!=", [0, 2, 3, 4]),
        (AMOUNTS, "=none", []),
        (NAMES, "lee asa", [1]),
        (NAMES, "=BOB", [0]),
        (NAMES, "!=bob", [1, 2, 3, 4]),
        (DATES, ">=1990-01-01", [0, 3]),
        (DATES, "<15/01/1990", [0, 1]),
        ([3, None, 12], ">5", [2]),
        ([], ">5", []),
    ],
)
def test_a_filter_is_words_or_a_comparison(cells, condition, rows):
    assert passing(pa.array(cells, None if cells else pa.string()), condition).tolist() == rows


@pytest.mark.parametrize(
    ("cells", "descending", "rows"),
    [
        (AMOUNTS, False, [2, 4, 3, 0, 1]),
        (AMOUNTS, True, [0, 3, 2, 4, 1]),
        (NAMES, False, [3, 1, 0, 4, 2]),
        (DATES, False, [1, 0, 3, 2]),
    ],
)
def test_numbers_dates_and_text_sort_as_people_expect_with_empty_cells_last(cells, descending, rows):
    assert SortedRows(np.arange(len(cells)), pa.array(cells), descending)[:] == rows


def test_pages_of_a_sorted_table_neither_repeat_nor_miss_a_row():
    values = np.random.default_rng(1).integers(0, 5, 500)
    rows = SortedRows(np.arange(500), pa.array(values), False)
    paged = [row for start in range(0, 500, 10) for row in rows[start : start + 10]]
    assert paged == np.argsort(values, kind="stable").tolist()
