"""The ways in which lists write one person, and the ways in which they write two."""

import pandas as pd
import pytest

from linkwright.core.encoded_column import EncodedColumn
from linkwright.levels.comparison import ComparedValues, level_of
from linkwright.schema import COLUMN_TYPES
from tests.engine.planted import crowd, entities, pattern
from tests.engine.text.parts import texts

HOME = "12 Mill Lane, Reading, RG1 1AA"
LEVELS = [
    ("given_name", "Григорій", "HRYHORII", "another spelling"),
    ("given_name", "Neetu", "Nitoo", "another spelling"),
    ("given_name", "Ivor & Greta", "Ivor", "same"),
    ("given_name", "Mr & Mrs Ivor", "Ivor", "same"),
    ("given_name", "BABYGIRL", "Greta", "missing"),
    ("given_name", "Infant Male", "Ivor", "missing"),
    ("given_name", "Baby of Greta", "Ivor", "missing"),
    ("given_name", "BabyBoyA", "Twin 1", "same"),
    ("given_name", "BabyBoyA", "BabyBoyB", "different"),
    ("given_name", "Boyd", "Boyde", "one letter apart"),
    ("given_name", "Kirsten", "Kristin", "another name, spelt alike"),
    ("surname", "Гнатюк", "HNATIUK", "another spelling"),
    ("surname", "Chowdhury", "Chovdury", "another spelling"),
    ("surname", "Pellow", "Tregear", "different"),
    ("sex", "Mr & Mrs", "Herr", "same"),
    ("sex", "Smt.", "Shri", "different"),
    *(
        ("birth_date", "1984-07-28", birthday, "same day and month, no year given")
        for birthday in ("--07-28", "--0728", "28 July", "July 28th", "28/07", "7/28", "0000-07-28")
    ),
    ("birth_date", "1984-07-28", "--07-29", "different"),
    ("birth_date", "1928-07-14", "Jul-28", "same year, no day given"),
    ("birth_date", "1984-07-28", "0000-00-00", "missing"),
    ("email", "I.Pellow+shop@googlemail.com", "ipellow@gmail.com", "same"),
    ("email", "i.pellow@example.org", "ipellow@example.org", "one character apart"),
    ("email", "Ivor <ivor@example.org>, ip@example.net", "IP@example.net", "one within the other"),
    ("email", "ivor@example.org ip@example.net", "ip@example.net;ivor@example.org", "same"),
    ("phone", "020 7946 0018 / 07700 900123", "+44 7700 900123", "one within the other"),
    ("phone", "212-555-0141 or 312-555-0199", "646-555-0777; (312) 555-0199", "one within the other"),
    ("phone", "212-555-0141, 312-555-0199", "646-555-0777", "different"),
    ("phone", "030/1234567", "+49 30 1234567", "same"),
    ("unit", "Apt. 3 B", "#3b", "same"),
    ("unit", "Flat 1A", "Flat 1B", "different"),
    ("region", "Deutschland", "DE", "same"),
    ("address", "Post Office Box 77", "P.O. Box 77", "same"),
    ("address", "RR 2 Box 77", "RR 5 Box 77", "same street, number one digit apart"),
    ("address", "Box 77", "POB 77", "same"),
    ("address", "Flat 3, 12 Mill Lane", "12 Mill Ln Apt 3", "same"),
    ("address", "Flat 3, 12 Mill Lane", "Flat 12, 3 Mill Lane", "same street, other number"),
    ("address", "Flat 3, 12 Mill Lane", "12 Mill Lane #4", "same building, other flat or unit"),
    ("address", "Flat 3, 12 Mill Lane", "12 Mill Lane", "one within the other"),
    ("address", "Hauptstraße 5a, 10115 Berlin", "10115 Berlin, Hauptstr. 5 a", "same"),
    ("address", "12 Rue Foch, 75116 Paris", "Rue Foch 12, Paris, France", "same but for spelling"),
    ("address", HOME, "12 Mill Ln Reading RG11AA UK", "same but for spelling"),
    ("address", HOME, "12 Mill Lane", "one within the other"),
    ("address", HOME, "12 Mill Lane, Leeds, LS6 2BX", "same number and street, other town"),
    ("address", HOME, "48 Mill Lane, Reading, RG1 1AA", "same street, other number"),
    ("address", HOME, "7 Quarry Road, Reading, RG1 1AA", "different"),
    ("address", "東京都港区芝公園四丁目二番八号", "東京都港区芝公園4-2-8", "same"),
    ("address", "東京都港区芝公園4-2-8", "港区芝公園４丁目２−８", "same but for spelling"),
    ("address", "北京市朝阳区建国路二十八号", "北京市朝阳区建国路93号", "same street, other number"),
    ("address", "東京都港区芝公園4-2-8", "大阪市北区梅田1-1-3", "different"),
]


@pytest.mark.parametrize(("name", "one", "other", "label"), LEVELS)
def test_two_values_get_the_level_that_a_clerk_would_give(name, one, other, label):
    kind = COLUMN_TYPES[name]
    standard = kind.standard_forms(texts(one, other))
    column = EncodedColumn.of(standard).blanked(kind.is_placeholder(standard))
    compare = kind.comparison.prepare(ComparedValues(column.values))
    [level] = level_of(compare(column.codes[:1], column.codes[1:]))
    assert kind.comparison.label(level) == label


# The expected grouping, and the names of rows that share all else.
AT_ONE_HOME = {
    "a couple and their joint row": ("aab", "Ivor and Greta Pellow", "Mr Ivor Pellow", "Mrs Greta Pellow"),
    "a couple with one initial": ("ab", "Herr K Brandt", "Frau K Brandt"),
    "a couple under his name": ("ab", "Mr Gordon Pellow", "Mrs Gordon Pellow"),
    "sisters, surname first": ("aba", "Võ Thị Lan", "Võ Thị Hạnh", "Lan Thi Vo"),
    "an honorific and a romanisation": ("aa", "Shri Pradeep Chaudhary", "Pradip Chaudhari"),
    "a ticket": ("aa", "Ігор Гнатюк", "HNATIUK/IHOR"),
}


@pytest.mark.parametrize("size", [40, 300])
@pytest.mark.parametrize("case", AT_ONE_HOME)
@pytest.mark.full
def test_rows_at_one_home_are_grouped_by_their_names(case, size):
    expected, *names = AT_ONE_HOME[case]
    rows = pd.concat(crowd(size, repeats=size // 5, seed=len(case)))
    titles = rows.sex.map({"M": "Mr ", "F": "Ms "})
    rows = rows[["street", "zip", "phone"]].assign(customer_name=titles + rows["first"] + " " + rows["last"])
    planted = pd.DataFrame({"customer_name": names}).assign(
        street="14 Quarry Rd", zip="04051", phone="502-555-0141"
    )
    assert pattern(entities(pd.concat([planted, rows]))[: len(names)]) == expected


def test_one_line_addresses_meet_whatever_their_order_and_first_words():
    rows = crowd(120)[0]
    house, street = (rows.street.str.split(n=1).str[at] for at in (0, 1))
    one = house + " " + street + ", " + rows.city + ", OH " + rows.zip + ", USA"
    other = rows.zip + " " + rows.city + ", " + house + " North " + street
    other[30:] = (rows.zip + " " + rows.city + ", " + rows.street)[30:]
    found = entities(pd.DataFrame({"address": one}), pd.DataFrame({"address": other}))
    assert found[:120] == found[120:]
    assert len(set(found)) == 120
