"""Different values stay different, plain headers hold, and a very large entity stays whole."""

import random

import pandas as pd
import pyarrow as pa
import pytest
from faker import Faker

import linkwright
from linkwright.schema import COLUMN_TYPES
from linkwright.text.name_parser import standard_name_parts
from tests.engine.planted import crowd, entities, pattern, typo


def standardised(kind, *values):
    return COLUMN_TYPES[kind].standard_forms(pa.array(values, pa.large_string())).to_pylist()


@pytest.mark.parametrize(
    "spellings",
    [
        ["(212) 555-0141", "+1 212 555 0141", "1-212-555-0141", "0012125550141"],
        ["06 12 34 56 78", "+33 6 12 34 56 78", "33612345678", "+33 (0)6 12 34 56 78"],
        ["07700 900123", "+44 7700 900123", "447700900123"],
        ["8 912 345-67-89", "+7 912 345 67 89", "79123456789"],
        ["8 (499) 123-45-67", "+7 499 123 45 67"],
        ["(31) 98765-4321", "+55 31 98765-4321", "5531987654321"],
        ["138 1234 5678", "+86 138 1234 5678", "8613812345678"],
        ["0176 12345678", "+49 176 12345678", "4917612345678"],
    ],
)
def test_a_phone_number_is_the_same_with_or_without_its_country(spellings):
    assert len(set(standardised("phone", *spellings))) == 1


@pytest.mark.parametrize(
    "numbers",
    [
        ["(212) 555-0141", "(312) 555-0141"],
        ["020 7946 0018", "030 7946 0018"],
        ["(31) 98765-4321", "(41) 98765-4321"],
    ],
)
def test_phone_numbers_of_other_areas_differ(numbers):
    assert len(set(standardised("phone", *numbers))) == 2


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("Ann Cole MD", ["ann", "", "cole"]),
        ("Ann B. Cole, M.D., Ph.D.", ["ann", "b", "cole"]),
        ("Cole, Ann DDS", ["ann", "", "cole"]),
        ("ANN COLE, DO", ["ann", "", "cole"]),
        ("Ann Cole Jr., CPA", ["ann", "", "cole"]),
        ("Md Abdur Rahman", ["md", "abdur", "rahman"]),
        ("Anh Thi Do", ["anh", "thi", "do"]),
        ("Cole, M.D.", ["m", "d", "cole"]),
    ],
)
def test_a_qualification_is_no_surname(written, parts):
    assert [part[0].as_py() for part in standard_name_parts(pa.array([written], pa.large_string()))] == parts


def test_a_surname_column_loses_its_qualifications():
    assert standardised("surname", "Cole MD", "Cole, R.N.", "Md", "Van Do") == [
        "cole",
        "cole",
        "md",
        "van do",
    ]


def test_wa_is_the_region_of_the_country_that_the_column_is_about():
    assert pattern(standardised("region", "Washington", "Western Australia", "WA", "Oregon")) == "abac"
    assert pattern(standardised("region", "Washington", "Western Australia", "WA", "NSW")) == "abbc"


@pytest.mark.parametrize("change", ["slip", "marriage"])
def test_plain_name_headers_hold_however_many_surnames_change_at_one_address(change):
    people, rng = crowd(200, repeats=0)[0][["first", "last", "street"]], random.Random(1)
    other = [typo(name, rng) for name in people["last"][:40]] if change == "slip" else people["last"][100:140]
    rows = pd.concat([people, people[:40].assign(last=list(other))])
    rows.columns = ["First name", "Last name", "Address"]
    columns = linkwright.link(rows).summary["spec"]["columns"]
    assert [column["kind"] for column in columns] == ["given_name", "surname", "address"]


@pytest.mark.parametrize("orders", [300, 12_000])
@pytest.mark.full
def test_a_customer_who_is_most_of_the_list_is_one_entity(orders):
    people, copies = crowd(400, repeats=60)
    rng, busy = random.Random(2), []
    for _ in range(orders):
        row = people.iloc[-1].to_dict()
        for column in ("first", "last", "street"):
            row[column] = typo(row[column], rng) if rng.random() < 0.05 else row[column]
        busy.append(row)
    rows = pd.concat([people, copies, pd.DataFrame(busy)])
    found = entities(rows.assign(amount=[f"{rng.uniform(5, 900):.2f}" for _ in range(len(rows))]))
    assert set(found[460:]) == {found[399]}
    assert len(set(found[:400])) == 400
    assert found[400:460] == found[:60]


def test_an_endless_character_number_is_plain_text():
    assert standardised("text", f"&#{'1' * 5000};") == ["1" * 5000]


def test_a_doi_is_the_same_with_or_without_its_resolver():
    forms = [
        "10.1000/AB.12",
        "https://doi.org/10.1000/ab.12",
        "doi: 10.1000/ab.12",
        "dx.doi.org/10.1000/ab.12",
    ]
    assert set(standardised("identifier", *forms)) == {"101000ab12"}


def test_a_paper_is_neither_its_erratum_nor_its_second_part():
    fake, rows = Faker(), []
    fake.seed_instance(1)
    for number in range(300):
        title, authors = fake.sentence(9), ", ".join(fake.name() for _ in range(3))
        titles = {0: [title, f"Correction to: {title}"], 1: [f"{title} Part I", f"{title} Part II"]}
        start, year = 1000 + 29 * number, str(fake.random_int(1990, 2020))
        for turn, own in enumerate(titles.get(number % 12, [title])):
            doi = f"10.1000/j.{year}.{start}{turn}"
            for written in (doi, fake.random_element([doi, f"https://doi.org/{doi}", ""])):
                rows.append((own if written == doi else own.upper(), authors, year, written, doi))
    papers = pd.DataFrame(rows, columns=["title", "authors", "year", "doi", "paper"])
    assert pattern(entities(papers.drop(columns="paper"))) == pattern(list(papers.paper))


def test_a_phone_number_counts_under_whichever_heading_the_other_row_has_it():
    people = crowd(40, 0)[0]
    people["work phone"] = [f"0113 496 {1000 + 137 * row}" for row in range(40)]
    people.loc[0, ["phone", "work phone"]] = "07700 900123", ""
    people.loc[40] = people.loc[0].rename({"phone": "work phone", "work phone": "phone"})
    evidence = linkwright.link(people).explain("1", "41").evidence
    assert "one within the other" in [each.words for each in evidence if "phone" in each.name]
