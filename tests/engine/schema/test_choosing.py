"""Columns that don't identify a row are left out, and the user is told why."""

import pandas as pd
import pytest

import linkwright
from linkwright.schema import reasons
from tests.engine.schema.lists import (
    between,
    day,
    invented,
    kinds,
    one_of,
    people,
    read,
    street,
    with_repeats,
)

OWN = {"first", "last", "dob", "street"}
CLUTTER = {
    "Order no": lambda fake: fake.bothify("??######"),
    "Last login": day(2019, 2024),
    "Phone checked": one_of("yes", "no"),
    "Address status": one_of("ok", "gone", "new"),
    "Points": between(1000, 90000),
    **{f"Answer {n}": one_of("often", "seldom", "never", "") for n in range(50)},
}


def test_only_what_matching_rows_agree_on_is_chosen_from_a_wide_export():
    rows = with_repeats(people(trade=lambda fake: fake.job(), **CLUTTER), 60, **CLUTTER)
    assert set(kinds(rows)) == {*OWN, "trade"}


def test_the_same_holds_for_two_files():
    rows = people(**CLUTTER)
    assert set(kinds(rows, rows.assign(**invented(len(rows), 7, **CLUTTER)))) == OWN


def test_dates_counts_and_unshared_numbers_need_evidence_where_no_rows_clearly_match():
    a, b = (people(seed=seed, **CLUTTER) for seed in (1, 2))
    assert set(kinds(a, b)) == OWN


def test_a_wide_export_of_a_few_rows_is_linked():
    rows = with_repeats(people(7, **CLUTTER), 2, **CLUTTER)
    assert linkwright.link(rows).entities["entity_id"].nunique() == 7


def test_a_hundred_columns_that_all_agree_are_never_refused():
    phones = {f"phone {n}": lambda fake: fake.numerify("%##-555-####") for n in range(30)}
    words = {f"note {n}": lambda fake: fake.word() for n in range(80)}
    rows = with_repeats(people(30, **phones, **words), 10)
    assert set(kinds(rows)) >= OWN
    assert linkwright.link(rows).entities["entity_id"].nunique() == 30


def test_what_tells_relatives_apart_is_kept_in_a_list_with_no_duplicates():
    own = {"first": lambda f: f.first_name(), "dob": day(1930, 2015), "member no": between(100000, 999999)}
    homes = people(80, phone=lambda fake: fake.numerify("%##-555-####"), **{"member no": own["member no"]})
    rows = with_repeats(homes, 80, **own)
    assert set(kinds(rows)) == set(rows)


def test_points_that_are_close_but_never_the_same_are_kept():
    def near(degrees):
        return lambda fake: round(degrees + fake.random.random(), 6)

    a = invented(120, Company=lambda fake: fake.company(), Address=street, lat=near(48), lon=near(11))
    b = a.assign(**{name: (a[name].astype(float) + 1e-4).round(6).astype(str) for name in ("lat", "lon")})
    assert kinds(a, b)["lat + lon"] == "coordinates"


def test_every_column_has_a_reason():
    rows = with_repeats(people(Points=CLUTTER["Points"]), 60, Points=CLUTTER["Points"])
    rows = rows.assign(key=[f"k{n}" for n in rows.index], line=rows.index.astype(str), spare="n/a")
    found = read(rows, id_a="key").reasons
    assert [each.name for each in found] == list(rows)
    assert {each.name: each.text for each in found if not each.is_compared} == {
        "Points": reasons.DISAGREES,
        "key": reasons.RESERVED,
        "line": reasons.COUNTS_ROWS,
        "spare": reasons.EMPTY,
    }
    assert found[0].text.endswith("Rows that clearly match nearly always agree on it.")
    assert reasons.log_lines(found, ["list.csv"])[0] == f"Left out of list.csv: Points. {reasons.DISAGREES}"


def test_a_column_that_the_other_file_lacks_is_said_to_be_unpaired():
    rows = people(email=lambda fake: fake.email())
    left_out = [each for each in read(rows, rows.drop(columns="email")).reasons if not each.is_compared]
    assert left_out == [(0, "email", False, reasons.UNPAIRED)]


def test_the_user_s_own_columns_are_all_compared():
    rows = with_repeats(people(**CLUTTER), 60, **CLUTTER)
    assert kinds(rows, columns=["last", "Last login"]) == {"last": "surname", "Last login": "date"}


@pytest.mark.parametrize("cells", [["Ann Lee"], ["Ann Lee", "Ann Lee"], ["?", "Ann Lee"], ["0", "00"]])
def test_the_shortest_lists_have_their_column_chosen(cells):
    rows = pd.DataFrame({"name": cells})
    assert list(kinds(rows, rows)) == list(kinds(pd.concat([rows, rows]))) == ["name"]
