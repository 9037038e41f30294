"""Columns of several files are paired by how they agree in rows that clearly match."""

import pandas as pd
import pytest

from linkwright.schema import row_sample
from tests.engine.schema.lists import between, day, invented, kinds, one_of, pairings, people, read, unheaded

DATES = {"hired": day(1950, 1995), "left": day(1955, 2000)}


def test_several_dates_are_paired_without_headers():
    staff = people(**DATES)
    (a, in_a), (b, in_b) = unheaded(staff[:90], 1), unheaded(staff[30:], 2)
    assert {(in_a[x], in_b[y]) for x, y in pairings(a, b)} == {(name, name) for name in staff}
    assert [in_a[name] for name, kind in kinds(a, b).items() if kind == "birth_date"] == ["dob"]


def test_the_rows_overrule_headers_that_one_file_has_the_wrong_way_round():
    staff = people(**DATES)
    found = pairings(staff[:90], staff[30:].rename(columns={"hired": "left", "left": "hired"}))
    assert {("hired", "left"), ("left", "hired")} <= found


def test_headers_decide_where_the_files_share_no_row():
    a, b = people(300, seed=1, **DATES), people(300, seed=2, **DATES)
    assert pairings(a, b[b.columns[::-1]]) == {(name, name) for name in a}


def test_the_parts_of_any_date_are_paired_with_its_whole():
    staff = people(**DATES)
    a = staff[:90].drop(columns="left")
    a[["p", "q", "r"]] = staff.left[:90].str.split("-", expand=True)[[2, 0, 1]].astype(int).astype(str)
    assert ("q+r+p", "left") in pairings(a, staff[30:])


def test_unlabelled_parts_of_a_name_are_paired_with_its_whole():
    staff = people()
    a = staff[:90].rename(columns={"first": "x1", "last": "x2"})
    b = staff[30:].assign(who=staff["first"] + " " + staff["last"]).drop(columns=["first", "last"])
    assert ("x1+x2", "who") in pairings(a, b)
    assert kinds(a, b)["x1 + x2"] == "full_name"


def test_three_files_are_paired_although_one_lacks_a_column():
    staff = people(**DATES)
    files = [unheaded(staff, 1), unheaded(staff[20:], 2), unheaded(staff[:90].drop(columns="hired"), 3)]
    found = pairings(*(rows for rows, _ in files))
    named = {tuple(headers.get(x) for x, (_, headers) in zip(each, files, strict=True)) for each in found}
    assert named == {(name, name, None if name == "hired" else name) for name in staff}


def test_what_one_file_holds_within_its_titles_is_joined_to_the_other_file_s():
    wines = invented(100, title=lambda fake: fake.catch_phrase(), grower=lambda fake: fake.last_name())
    b = pd.DataFrame({"title": wines.grower + " - " + wines.title})
    assert pairings(wines, b) == {("title+grower", "title")}


def test_short_codes_are_paired_by_their_values():
    codes = {
        "ward": between(1, 9),
        "band": between(40, 70),
        "group": one_of("1", "2"),
        "week": between(1, 30),
    }
    (a, in_a), (b, in_b) = (unheaded(invented(400, seed, **codes), seed) for seed in (1, 2))
    assert {(in_a[x], in_b[y]) for x, y in pairings(a, b)} == {(name, name) for name in codes}


@pytest.mark.parametrize("shorter", [60, 900])
def test_a_sample_of_long_files_keeps_their_matches_whatever_the_row_order(monkeypatch, shorter):
    monkeypatch.setattr(row_sample, "MAX_ROWS", 240)
    staff = people(900, **DATES)
    b = staff[:shorter].rename(columns={"hired": "left", "left": "hired"}).map(str.upper)
    assert ("hired", "left") in pairings(staff, b)
    assert read(staff, b) == read(staff.sample(frac=1, random_state=1), b[::-1])


def test_what_a_mail_program_displays_for_an_address_is_paired_with_neither_name_nor_address():
    book = people(email=lambda fake: fake.email(), email_2=lambda fake: fake.email())
    name = book["first"] + " " + book["last"]
    outlook = book.assign(**{"E-mail Display Name": name + " (" + book.email_2 + ")"}).drop(columns="email_2")
    assert not any("Display" in other for _, other in pairings(book.assign(full_name=name), outlook))


def test_a_name_is_not_paired_with_an_e_mail_address_that_spells_it():
    book = people()
    email = (book["first"] + "." + book["last"]).str.lower() + "@example.org"
    found = pairings(book.assign(full_name=book["first"] + " " + book["last"]), book.assign(email=email))
    assert not any("email" in other for _, other in found)
