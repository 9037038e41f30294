"""No one column or header decides what a list is about."""

import pandas as pd
import pytest

from tests.engine.schema.lists import (
    between,
    day,
    invented,
    kinds,
    one_of,
    people,
    read,
    sometimes,
    street,
    unheaded,
    with_repeats,
)

NAMES_OF_PEOPLE = {"given_name", "middle_name", "surname", "full_name"}


def person(fake):
    return f"{fake.first_name()} {fake.last_name()}"


def place_name(fake):
    return f"{fake.word().title()} {fake.word().title()} {fake.random_element(['Farm', 'Mill', 'Works'])}"


@pytest.mark.parametrize("header", ["Warden", "Contact name", "Keyholder first name"])
def test_a_sparse_column_of_people_leaves_a_list_one_of_sites(header):
    sites = invented(200, **{"Depot name": place_name, "Address": street, header: sometimes(person, 0.2)})
    found = kinds(with_repeats(sites, 30))
    assert found["Depot name"] == "organisation"
    assert NAMES_OF_PEOPLE.isdisjoint(found.values())


def test_colleagues_who_agree_on_all_but_their_names_stay_people():
    firms = invented(
        50, **{"Customer name": person, "Company": lambda fake: fake.company(), "Address": street}
    )
    assert kinds(with_repeats(firms, 50, **{"Customer name": person}))["Customer name"] == "full_name"


def test_an_owner_is_not_the_name_where_its_things_are_the_clearest_pairs():
    ships = invented(
        60, **{"Company": lambda fake: fake.company(), "Vessel name": place_name, "Address": street}
    )
    assert next(iter(kinds(with_repeats(ships, 60, **{"Vessel name": place_name})))) == "Vessel name"


def test_people_with_an_employer_stay_people():
    found = kinds(invented(150, Guest=person, Company=lambda fake: fake.company(), Address=street))
    assert found["Guest"] == "full_name"


@pytest.mark.parametrize("header", ["Addressee", "Townsperson", "Statement holder"])
def test_people_under_a_header_that_suggests_a_place_are_people(header):
    assert kinds(invented(100, **{header: person, "Street": street}))[header] == "full_name"


def test_a_plain_header_wins_over_weak_evidence():
    rows = invented(100, **{"First name": lambda f: f.last_name(), "Surname": lambda f: f.first_name()})
    assert kinds(rows) == {"First name": "given_name", "Surname": "surname"}


def test_a_second_person_s_name_is_not_taken_for_the_row_s_own():
    rows = people(cosigner_first_name=lambda f: f.first_name(), cosigner_last_name=lambda f: f.last_name())
    found = kinds(with_repeats(rows[rows.columns[::-1]], 30))
    assert {name for name, kind in found.items() if kind in NAMES_OF_PEOPLE} == {"first", "last"}


def test_another_form_of_the_row_s_own_name_stays_a_name():
    rows = people()
    rows = rows.assign(former_first_name=rows["first"], former_last_name=people(seed=5)["last"])
    assert kinds(with_repeats(rows, 30))["former_last_name"] == "surname"


def test_the_few_who_handle_the_rows_are_not_what_they_are_about():
    clerks = one_of(*invented(12, name=person).name)
    found = kinds(with_repeats(invented(200, clerk_full_name=clerks, Member=person, Address=street), 30))
    assert [name for name, kind in found.items() if kind in NAMES_OF_PEOPLE] == ["Member"]


@pytest.mark.parametrize("headers", [("Operating company", "Vessel name"), ("Column 1", "Column 2")])
def test_a_thing_s_own_name_comes_before_its_owner_s(headers):
    owners = one_of(*invented(20, name=lambda fake: f"{fake.last_name()} Shipping Ltd").name)
    ships = invented(200, **dict(zip(headers, (owners, place_name), strict=True)))
    names = [each.label for each in read(ships[:150], ships[50:]).columns if each.kind == "organisation"]
    assert names[0] == headers[1]


@pytest.mark.parametrize(
    ("name", "make", "kind"),
    [("Company", place_name, "organisation"), ("Surname", lambda fake: fake.last_name(), "surname")],
)
def test_a_column_that_holds_the_names_of_matching_rows_is_an_alias(name, make, kind):
    rows = invented(150, **{name: make, "Also": sometimes(make, 0.4), "Address": street})
    renamed = rows[rows.Also != ""].rename(columns={name: "Also", "Also": name})
    assert kinds(pd.concat([rows, renamed]))["Also"] == kind


def test_a_list_that_starts_with_firms_of_one_keeper_each_is_about_the_firms():
    found = kinds(invented(100, **{"Business name": place_name, "Licensee": person, "Address": street}))
    assert found["Licensee"] == "text"


def test_old_dates_beside_a_firm_s_name_are_no_births():
    firms = invented(
        100, Company=lambda fake: fake.company(), Founded=day(1900, 1990), Trade=lambda f: f.word()
    )
    found = kinds(firms)
    assert found["Founded"] == "date"
    assert NAMES_OF_PEOPLE.isdisjoint(found.values())


def test_a_list_of_addresses_is_told_without_headers():
    towns = one_of(*invented(30, name=lambda fake: fake.last_name() + "ton").name)
    homes = invented(
        200,
        number=between(1, 300),
        road=lambda f: f"{f.last_name()} Road",
        town=towns,
        zip=between(10000, 99999),
    )
    rows, headers = unheaded(with_repeats(homes, 30), 1)
    found = {"+".join(map(headers.get, each.names_in(0))): each.kind for each in read(rows).columns}
    assert found == {"number+road": "address", "town": "place", "zip": "postcode"}


def test_an_amount_of_five_digits_is_no_postcode():
    rows = invented(60, Employee=person, Pay=between(20000, 90000))
    assert kinds(rows)["Pay"] == "number"


@pytest.mark.parametrize(("make", "kind"), [(person, "full_name"), (place_name, "organisation")])
def test_bare_names_get_a_name_s_type(make, kind):
    assert kinds(invented(80, entry=make)) == {"entry": kind}


def test_a_birth_date_with_a_year_of_two_digits_is_joined():
    rows = invented(200, dob_yy=between(20, 80), dob_mm=between(1, 12), dob_dd=between(1, 28))
    assert kinds(rows) == {"dob_dd + dob_mm + dob_yy": "birth_date"}


@pytest.mark.parametrize("headers", [("lng", "lat"), ("Column 1", "Column 2")])
def test_a_latitude_and_a_longitude_are_one_point(headers):
    degrees = (lambda f: round(f.random.uniform(-123, -121), 5), lambda f: round(f.random.uniform(37, 39), 5))
    rows = invented(50, name=place_name, **dict(zip(headers, degrees, strict=True)))
    assert kinds(rows)[f"{headers[1]} + {headers[0]}"] == "coordinates"


@pytest.mark.parametrize(
    ("own", "parent"),
    [(("Forename", "Surname"), "Contact"), (("x1", "x2"), "Parent"), (("x1", "x2"), "Mother")],
)
def test_a_parent_s_name_is_not_the_child_s_own_although_siblings_agree_on_it(own, parent):
    homes = invented(60, last=lambda f: f.last_name(), adult=lambda f: f.first_name(), home=street)
    children = homes.loc[homes.index.repeat(3)].reset_index(drop=True)
    children = children.assign(**invented(180, 2, first=lambda f: f.first_name(), dob=day(2010, 2015)))
    adults = children.adult + " " + children["last"]
    roll = children.rename(columns={"first": own[0], "last": own[1]})[[*own, "dob", "home"]]
    roll.insert(0, parent, adults)
    canteen = roll[[]].assign(Payer=adults, Diner=children["first"] + " " + children["last"], home=roll.home)
    names = [label for label, kind in kinds(roll, canteen).items() if kind == "full_name"]
    assert names[0] == " + ".join(own)
