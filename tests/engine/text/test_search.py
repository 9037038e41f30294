import io
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.tables.cells import TEXT
from linkwright.tables.write import write_parquet
from linkwright.text.search import rows_holding, search_file

NAMES = ["Müller", "MULLER", "Mu\u0308ller", "Miller", "Søren Strauß", "Łódź", "Ёлка", "a.b (é)", "김민수"]
WORDS = st.text("aAzZéÉ19- ", max_size=4)
BORN = ["1961-07-19", "19/07/1961", "7.19.61", "19th July 1961", "July 19, 1961", "19610719", "19-JUL-61"]
BORN += ["19 de julio de 1961", "1961-07-19T00:00:00"]
PHONES = ["020 7946 0321", "+44 20 7946 0321", "+44 (0)20 7946-0321", "02079460321", "0044 20 79 46 03 21"]


def found(text, *columns):
    return rows_holding([pa.array(cells, TEXT) for cells in columns], text).tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("muller", [0, 1, 2]),
        ("MÜLLER", [0, 1, 2]),
        ("strauss soren", [4]),
        ("Strauss, Soren", [4]),
        ("lodz", [5]),
        ("елка", [6]),
        ("(e)", [7]),
        ("m.ller", []),
        ("민수", [8]),
        ("é" * 5000, []),
    ],
    ids=range(10),
)
def test_search_ignores_accents(text, rows):
    assert found(text, NAMES) == rows


def test_search_finds_every_word_in_any_column_and_case():
    file, names = io.BytesIO(), ["Ann Lee", "ÉMILE", " ", "Ann Lee ", "50% (a.b)"]
    write_parquet(pa.table({"id": [f"r{n}" for n in range(20_000)], "name": names * 4_000}), file)
    assert search_file(file, "émile", limit=3).tolist() == [1, 6, 11]
    assert search_file(file, "LEE r1999").tolist() == [19_990, 19_993, 19_995, 19_998]
    assert len(search_file(file, "(a.")) == 4_000
    assert len(search_file(file, "r1", ["name"])) == 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORDS, WORDS), max_size=9), WORDS)
def test_search_equals_a_plain_loop(rows, text):
    file = io.BytesIO()
    table = pa.table({name: pa.array([row[at] for row in rows], TEXT) for at, name in enumerate("ab")})
    pq.write_table(table, file, row_group_size=4)
    lines = [" ".join(row).lower().replace("é", "e") for row in rows]
    words = text.lower().replace("é", "e").split()
    assert search_file(file, text).tolist() == [
        n for n, line in enumerate(lines) if all(w in line for w in words)
    ]


@pytest.mark.parametrize("typed", BORN)
def test_a_date_is_found_in_every_spelling(typed):
    same = [*BORN, "22481", "190761", "１９６１-０７-１９"]
    assert found(typed, [*same, "1961-07-18", "1962-07-19", "P22481", ""]) == list(range(len(same)))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.dates(date(1930, 1, 1), date(2025, 12, 31)))
def test_no_spelling_of_any_date_is_screened_out(day):
    forms = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d%b%Y", "%B %d, %Y", "%Y/%m/%d 10:30"]
    cells = [*map(day.strftime, forms), str((day - date(1899, 12, 30)).days)]
    assert found(f"{day.day} {day:%B %Y}", cells) == list(range(len(cells)))


@pytest.mark.parametrize("typed", PHONES)
def test_a_phone_number_is_found_in_every_spelling(typed):
    same = [*PHONES, "2079460321.0", "0161 496 0000; 020 7946 0321", "Call (020) 7946.0321 after 5"]
    assert found(typed, [*same, "020 7946 0322", "0161 7946 0321", ""]) == list(range(len(same)))


@pytest.mark.parametrize(
    "text",
    ["Jane 19/07/1961", "19 July 1961 Jane", "jane +44 20 7946 0321 19.7.61", "21717 02079460321 Jane"],
)
def test_the_words_beside_a_date_or_a_number_must_be_there_too(text):
    others = [["1961-07-19"] * 2, ["020 7946 0321"] * 2, ["21717"] * 2]
    assert found(text, ["Jane", "Mark"], *others) == [0]


def test_a_short_number_is_not_taken_for_a_date():
    assert found("22481", ["1961-07-19", "22481"]) == found("190761", ["1961-07-19", "190761"]) == [1]
