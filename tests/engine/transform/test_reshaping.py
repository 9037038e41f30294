import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.errors import InputError
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table
from linkwright.transform.formats import SPELLINGS, respelt
from linkwright.transform.steps import Flag, Join, Remove, Rename, Split, Standardise, reshape
from tests.engine.text.parts import address_parts, name_parts


def after(*steps, **columns):
    table = Table("list.csv", pa.table({name: pa.array(cells, TEXT) for name, cells in columns.items()}))
    cells = reshape(table, steps).cells
    assert {field.type for field in cells.schema} == {TEXT}
    return cells.to_pydict()


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Dr. Zoë B. O'Neil-Ruiz Jr.", "Dr.|Zoë|B.|O'Neil-Ruiz|Jr."),
        ("McDONALD, Mrs Ann Marie", "Mrs|Ann|Marie|McDONALD|"),
        ("Cole, John, III", "|John||Cole|III"),
        ("John Cole, Jr.", "|John||Cole|Jr."),
        ("Ana de la Cruz", "|Ana||de la Cruz|"),
        ("Van Morrison", "|Van||Morrison|"),
        ("Mr van Dijk", "Mr|||van Dijk|"),
        ("Olive Senior", "|Olive||Senior|"),
        ("Mr and Mrs John & Mary Cole", "Mr and Mrs|John & Mary||Cole|"),
        ("Cher", "|||Cher|"),
        ("王小明", "|小明||王|"),
        (" , ", "||||"),
    ],
)
def test_a_name_is_split_with_its_spelling_kept(name, parts):
    assert "|".join(name_parts(name)) == parts


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        ("12 Main St Apt 4B, Springfield, IL 62704", "12|Main St|Apt 4B|Springfield|IL|62704"),
        ("12 Main St Springfield IL 62704-1234", "12|Main St||Springfield|IL|62704-1234"),
        ("Flat 2, 221b Baker Street, London NW1 6XE", "221b|Baker Street|Flat 2|London||NW1 6XE"),
        ("Hauptstraße 5a, 10115 Berlin", "5a|Hauptstraße||Berlin||10115"),
        ("Hauptstraße 5a 10115 Berlin", "5a|Hauptstraße||Berlin||10115"),
        ("12, rue de l'Église, 75001 Paris", "12|rue de l'Église||Paris||75001"),
        ("5 Fifth Ave, New York, NY 10001, USA", "5|Fifth Ave||New York|NY, USA|10001"),
        ("5 Fifth Ave, New York 10001", "5|Fifth Ave||New York||10001"),
        ("Rose Cottage, 3 Mill Lane, Leeds", "3|Rose Cottage, Mill Lane||Leeds||"),
        ("PO Box 12345", "|PO Box 12345||||"),
        ("7 Flat Rock Road", "7|Flat Rock Road||||"),
        ("", "|||||"),
    ],
)
def test_an_address_is_split_with_its_spelling_kept(address, parts):
    assert "|".join(address_parts(address)) == parts


WORDS = "Dr Mr and & Jr Senior de van Ann Cole 12 4B Apt # St Main N NY New York USA 62704 NW1 6XE Box , , ,"


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=12))
@pytest.mark.full
def test_splitting_loses_and_invents_nothing(written):
    def letters(text):
        return sorted(re.sub(r"[\s,;]", "", text))

    for split in (name_parts, address_parts):
        assert letters("".join(split(written))) == letters(written)


@pytest.mark.parametrize(
    ("spelling", "written", "wanted"),
    [
        (
            "capitalised",
            ["ANN O'NEIL III", "McDonald's  5TH", "JOE'S"],
            ["Ann O'Neil III", "McDonald's 5th", "Joe's"],
        ),
        ("date", ["27/03/1984", "1/2/1990", "3 May 2001"], ["1984-03-27", "1990-02-01", "2001-05-03"]),
        (
            "date-month-first",
            ["1/2/1990", "2/31/1990", "1990", "soon"],
            ["1990-01-02", "2/31/1990", "1990", "soon"],
        ),
        (
            "number",
            ["$1,234.50", "1.234,5", "10-12", "1234567890123456"],
            ["1234.5", "1234.5", "10-12", "1234567890123456"],
        ),
        ("number", ["0,125", "1.234", "2,50 EUR", "1 2"], ["0.125", "1234", "2.5", "1 2"]),
        ("number", ["1,23,456", "-$5", "1.234", "1.5E3", ".5"], ["123456", "-5", "1.234", "1500", "0.5"]),
        (
            "phone",
            ["+44 (0)20 7946 0000", "(020) 555-0101", "555 0101 x2"],
            ["+442079460000", "0205550101", "555 0101 x2"],
        ),
        ("street", ["12 Zoë Street, Bath", "5 MILL ROAD"], ["12 Zoë St, Bath", "5 MILL RD"]),
        ("region", ["New York", "n.y.", "Zürich"], ["NY", "NY", "Zürich"]),
        ("sex", ["Female", "m", "other"], ["F", "M", "other"]),
        ("titles", ["Dr. Zoë Cole", "Dr"], ["Zoë Cole", "Dr"]),
        (
            "nicknames",
            ["Bill", "Thandiwe", "Zoë", "William", "John", "Ann"],
            ["William", "Thandiwe", "Zoë", "William", "John", "Ann"],
        ),
    ],
)
def test_standardising_leaves_what_it_cannot_read(spelling, written, wanted):
    assert respelt(pa.array(written, TEXT), spelling).to_pylist() == wanted


@pytest.mark.full
@pytest.mark.parametrize("spelling", [name for name in SPELLINGS if name != "date"])
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.text(max_size=12) | st.text("0123456789/.,- ", max_size=12), max_size=5))
def test_standardising_never_empties_a_filled_cell(spelling, cells):
    result = after(Standardise(column="x", spelling=spelling), x=cells)["x"]
    assert all(new for old, new in zip(cells, result, strict=True) if old.strip())


def test_dates_that_can_be_read_both_ways_are_refused():
    with pytest.raises(InputError, match=r"Step 1, on born: .* both ways"):
        after(Standardise(column="born", spelling="date"), born=["01/02/1990", "03/04/1985"])


def test_values_out_of_range_are_flagged_and_the_bounds_are_inside():
    ages = ["0", "120", "-1", "121", "", "old"]
    flag = Flag(column="age", lowest="0", highest="120")
    assert after(flag, age=ages) == {
        "age": ages,
        "age_flag": ["", "", "too low", "too high", "", "not a number"],
    }
    cleared = after(flag.replace(clear=True), age=ages)
    assert cleared["age"] == ["0", "120", "", "", "", ""]
    assert cleared["age_flag"][2:] == ["too low: -1", "too high: 121", "", "not a number: old"]
    born = after(
        Flag(column="born", holds="date", lowest="1900-01-01"),
        born=["31/12/1899", "1 Jan 1900", "30/02/1950"],
    )
    assert born["born_flag"] == ["too early", "", "not a date"]


def test_steps_build_on_each_other_in_place():
    steps = [
        Split(action="split-name", column="Name"),
        Join(column="surname", others=["middle_name", "given_name"], name="sorted", separator=", "),
        Remove(column="suffix"),
        Rename(column="town", name="city"),
    ]
    result = after(*steps, id=["007"], name=["Dr Ann Cole"], town=["Bern"])
    assert list(result.items()) == [
        ("id", ["007"]),
        ("title", ["Dr"]),
        ("sorted", ["Cole, Ann"]),
        ("city", ["Bern"]),
    ]


def test_no_step_overwrites_another_column():
    parts = after(Split(action="split-address", column="home"), home=["1 Mill Rd, Bath"], city=["Bern"])
    assert (parts["city"], parts["home_city"]) == (["Bern"], ["Bath"])
    with pytest.raises(InputError, match="already a column Given Name"):
        after(Rename(column="x", name="Given Name"), x=["1"], given_name=["Ann"])
