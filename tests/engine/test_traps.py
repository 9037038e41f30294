import json
from pathlib import Path

import pandas as pd
import pytest

import linkwright
from tests.engine.planted import COLUMNS, crowd, entities, frame, pattern

CASES = sorted(path for path in Path(__file__).with_name("cases").iterdir() if path.is_dir())
HOME = "14 Quarry Lane|Oakhaven|40512|502-555-0141"
AWAY = "9 Harbour Road|Port Ellis|88210|775-555-0188"


@pytest.mark.full
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_known_traps(case):
    files, expected = sorted(case.glob("[ab].*")), json.loads((case / "expect.json").read_text())
    entity = linkwright.link(*files, id="id").entities.set_index(["source", "id"])["entity_id"]
    other = "ab"[len(files) - 1]
    assert [pair for pair in expected["must_link"] if entity["a", pair[0]] != entity[other, pair[1]]] == []
    assert [
        pair for pair in expected["must_not_link"] if entity["a", pair[0]] == entity[other, pair[1]]
    ] == []


PLANTED = {
    "spouses": ("ab", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Greta|Pellow|F|1952-07-30|{HOME}"),
    "spouses with like names": (
        "ab",
        [],
        f"Paul|Pellow|M|1950-02-11|{HOME}",
        f"Paula|Pellow|F|1952-07-30|{HOME}",
    ),
    "spouses with no dates": ("ab", ["dob", "sex"], f"Ivor|Pellow|||{HOME}", f"Greta|Pellow|||{HOME}"),
    "twins": ("ab", [], f"Isla|Pellow|F|1990-02-11|{HOME}", f"Greta|Pellow|F|1990-02-11|{HOME}"),
    "twins with no sex": (
        "ab",
        ["sex"],
        f"Isla|Pellow||1990-02-11|{HOME}",
        f"Greta|Pellow||1990-02-11|{HOME}",
    ),
    "twins with like names": (
        "ab",
        [],
        f"Daniel|Pellow|M|1990-02-11|{HOME}",
        f"Daniela|Pellow|F|1990-02-11|{HOME}",
    ),
    "twins with rhyming names": (
        "ab",
        [],
        f"Jayden|Pellow|M|2004-02-11|{HOME}",
        f"Kayden|Pellow|F|2004-02-11|{HOME}",
    ),
    "spouses with like names and no sex": (
        "ab",
        ["dob", "sex"],
        f"Eric|Rossi|||{HOME}",
        f"Erica|Rossi|||{HOME}",
    ),
    "spouses with one nickname": (
        "ab",
        ["dob", "sex"],
        f"Patrick|Rossi|||{HOME}",
        f"Patricia|Rossi|||{HOME}",
    ),
    "twins with double names": (
        "ab",
        [],
        f"Mary Ann|Pellow|F|1990-02-11|{HOME}",
        f"Mary Jane|Pellow|F|1990-02-11|{HOME}",
    ),
    "unnamed twins": ("ab", [], f"Baby A|Pellow|F|2020-02-11|{HOME}", f"Baby B|Pellow|F|2020-02-11|{HOME}"),
    "twins who share a character": ("ab", [], f"小明|王|M|1990-02-11|{HOME}", f"小亮|王|M|1990-02-11|{HOME}"),
    "two John Does": ("ab", [], "John|Doe|M|||Oakhaven||", "John|Doe|M|||Oakhaven||"),
    "only a town": ("ab", [], "|||||Oakhaven||", "|||||Oakhaven||"),
    "only a surname": ("ab", [], "|Pellow||||||", "|Pellow||||||"),
    "born on 1 January": ("ab", [], f"Ahmed|Hassan|M|1980-01-01|{HOME}", f"Ahmed|Yusuf|M|1980-01-01|{AWAY}"),
    "a middle name added": ("aa", ["dob"], f"Mary Ann|Pellow|F||{HOME}", f"Mary|Pellow|F||{HOME}"),
    "father and son": ("ab", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Ivor|Pellow|M|1981-09-23|{HOME}"),
    "senior and junior": ("ab", ["dob"], f"Ivor|Pellow Sr|M||{HOME}", f"Ivor|Pellow Jr.|M||{HOME}"),
    "mr and mrs": ("ab", ["dob", "sex"], f"Mr J|Pellow|||{HOME}", f"Mrs J|Pellow|||{HOME}"),
    "namesakes": ("ab", [], f"James|Smith|M|1950-02-11|{HOME}", f"James|Smith|M|1981-09-23|{AWAY}"),
    "one birthday": ("ab", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Hugh|Tregear|M|1950-02-11|{HOME}"),
    "a move": ("aa", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Ivor|Pellow|M|1950-02-11|{AWAY}"),
    "a move and a slip": ("aa", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Ivor|Pelow|M|1950-02-11|{AWAY}"),
    "a marriage": ("aa", [], f"Greta|Pellow|F|1980-02-11|{HOME}", f"Greta|Tregear|F|1980-02-11|{HOME}"),
    "a nickname": ("aa", ["dob"], f"Margaret|Pellow|F||{HOME}", f"Peggy|Pellow|F||{HOME}"),
    "a British nickname": ("aa", ["dob"], f"Olivia|Pellow|F||{HOME}", f"Liv|Pellow|F||{HOME}"),
    "day and month": ("aa", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Ivor|Pellow|M|1950-11-02|{HOME}"),
    "a mistyped year": ("aa", [], f"Ivor|Pellow|M|1950-02-11|{HOME}", f"Ivor|Pellow|M|1960-02-11|{HOME}"),
    "accents": ("aa", [], "Zoë|Müller-Łęcka|F|1980-02-11||||", "ZOE|Mueller Lecka|F|11 Feb 1980||||"),
    "two scripts": ("aa", [], "Иван|Петров|M|1980-02-11||||", "Ivan|Petrov|M|11.02.1980||||"),
    "the surname Null": ("aa", [], "Ivor|Null|M|1980-02-11||||", "Ivor|NULL|M|1980-02-11||||"),
    "spellings of a place": (
        "aa",
        ["dob"],
        "Ivor|Pellow|M||14 N. Quarry St, Apt 2|St Ives|04051|+1 (502) 555-0141",
        "Ivor|Pellow|M||14 North Quarry Street #2|Saint Ives|4051|502.555.0141",
    ),
}


@pytest.mark.parametrize("name", PLANTED)
@pytest.mark.parametrize("kind", ["dedupe", "merge"])
@pytest.mark.full
def test_a_planted_pair_is_judged_rightly(name, kind):
    expected, dropped, *lines = PLANTED[name]
    (people, copies), planted = crowd(seed=len(name)), frame(lines)
    files = [pd.concat([planted[:1], people]), pd.concat([copies, crowd(20, 0, seed=99)[0], planted[1:]])]
    found = entities(*(f.drop(columns=dropped) for f in ([pd.concat(files)] if kind == "dedupe" else files)))
    assert pattern([found[0], found[-1]]) == expected


def test_residents_of_a_care_home_stay_apart_and_their_duplicates_join():
    people, copies = crowd(70, 14)
    people.loc[:29, COLUMNS[4:]] = copies.loc[:, COLUMNS[4:]] = HOME.split("|")
    found = entities(pd.concat([people, copies]))
    assert len(set(found[:70])) == 70
    assert found[70:] == found[:14]


def test_a_households_shared_number_does_not_make_it_one_person():
    people = crowd(40, 0)[0].assign(account_no=[str(700_000 + 37 * n) for n in range(40)])
    others = crowd(40, 0, seed=2)[0]
    partners = people.assign(first=others["first"], dob=others["dob"], sex=others["sex"])
    assert len(set(entities(pd.concat([people, partners])))) == 80


def test_a_row_that_fits_two_people_equally_joins_neither():
    lines = [f"Jane|Pellow|F|1950-02-11|{HOME}", f"Joyce|Pellow|F|1977-09-23|{HOME}", f"J.|Pellow|F||{HOME}"]
    found = entities(pd.concat([frame(lines), *crowd()]))
    assert found[0] != found[1]


def test_one_full_name_and_address_meet_their_parts_under_other_headers():
    people, copies = crowd()
    whole = pd.DataFrame(
        {
            "Patient": copies["last"].str.upper() + ", " + copies["first"],
            "Geburtsdatum": pd.to_datetime(copies["dob"]).dt.strftime("%d.%m.%Y"),
            "Anschrift": copies["street"] + ", " + copies["city"] + " " + copies["zip"],
        }
    )
    found = entities(people, whole)
    assert found[45:] == found[:14]


@pytest.mark.parametrize(
    ("header", "one", "other", "expected"),
    [
        ("product", "Zenvia Phone X12 64GB Black", "Zenvia Phone X12 128GB Black", "ab"),
        ("product", "Zenvia KX-TG9341T Cordless Phone", "ZENVIA cordless phone - KXTG9341T", "aa"),
        ("title", "Sorting on Tape Drives, Part I", "Sorting on Tape Drives, Part II", "ab"),
        ("company", "Brightmoor Fund II LP", "Brightmoor Fund III LP", "ab"),
        ("company", "Brightmoor Fund IV LP", "Brightmoor Fund V LP", "ab"),
        ("company", "Brightmoor Fund LP", "Brightmoor Fund II LP", "ab"),
        ("company", "Brightmoor Fund 2 L.P.", "The Brightmoor Fund II", "aa"),
        ("company", "Harrow & Sons Int'l Ltd", "HARROW AND SONS INTERNATIONAL LIMITED", "aa"),
        ("company", "Ulm Property Management Ltd", "Fay Property Management Ltd", "ab"),
    ],
)
@pytest.mark.parametrize("kind", ["dedupe", "merge"])
@pytest.mark.full
def test_things_with_only_a_name(header, one, other, expected, kind):
    people, copies = crowd()
    named = [(rows["last"] + " " + rows["first"] + " " + rows["city"]).tolist() for rows in (people, copies)]
    files = [pd.DataFrame({header: names}) for names in ([one, *named[0]], [*named[1], other])]
    found = entities(*([pd.concat(files)] if kind == "dedupe" else files))
    assert pattern([found[0], found[-1]]) == expected
