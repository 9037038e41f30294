"""Lists in which neighbours share far more columns than tell them apart, and few rows are duplicates."""

import random

import pandas as pd
import pytest
from faker import Faker

import linkwright
from tests.engine.planted import typo

pytestmark = pytest.mark.full


def families(locale, count, shared, own):
    """`shared` gives a family's columns and `own` a member's. No two members have one given name."""
    fake, rng = Faker(locale), random.Random(1)
    fake.seed_instance(1)
    rows = []
    for _ in range(count):
        family = {"surname": fake.last_name(), "address": fake.street_address()}
        family |= shared(fake, rng, family["surname"])
        names = sorted({fake.first_name() for _ in range(rng.randint(1, 3))})
        rows += [{"given": name, **family, **own(rng)} for name in names]
    return pd.DataFrame(rows)


def finds_just_the_copies(rows, copies=15):
    rng = random.Random(2)
    again = rows[:copies].assign(address=[typo(text, rng) for text in rows.address[:copies]])
    found = linkwright.link(pd.concat([rows, again])).entities["entity_id"].tolist()
    assert sum(x == y for x, y in zip(found, found[-copies:], strict=False)) >= 0.8 * copies
    assert len(set(found)) >= 0.99 * len(rows)


def test_pupils_with_no_birth_date_are_not_their_siblings():
    def parents(fake, rng, surname):
        mother = f"{fake.first_name_female()} {surname}"
        return {
            "mother": mother,
            "father": f"{fake.first_name_male()} {surname}",
            "email": f"{mother.replace(' ', '.')}{rng.randrange(99)}@example.org",
            "phone": fake.numerify("%##-555-####"),
            "family_no": fake.numerify("%######"),
            "school": f"School {rng.randrange(6)}",
        }

    finds_just_the_copies(families("en_US", 800, parents, lambda rng: {"grade": str(rng.randint(1, 12))}))


def test_voters_are_not_their_neighbours():
    def districts(fake, rng, surname):
        precinct = rng.randrange(200)
        return {
            "zip": str(27000 + precinct // 5),
            "precinct": f"Precinct {precinct} hall",
            **{name: str(precinct // size) for name, size in (("ward", 10), ("house", 20), ("senate", 40))},
            "lat": f"{35 + (precinct + rng.random()) / 200:.5f}",
            "party": rng.choice("DRU"),
        }

    def age(rng):
        years = rng.randint(20, 90)
        return {"birth_year": str(2025 - years), "age": str(years)}

    finds_just_the_copies(families("en_US", 1500, districts, age))


def test_firms_are_not_their_neighbours_or_their_branches():
    fake, rng = Faker("en_US"), random.Random(1)
    fake.seed_instance(1)
    chains, rows = [f"{fake.last_name()} Pharmacy" for _ in range(10)], []
    for _ in range(1500):
        area, trade = rng.randrange(40), rng.randrange(30)
        rows.append(
            {
                "company": rng.choice(chains) if rng.random() < 0.15 else fake.company(),
                "address": fake.street_address(),
                "zip": str(60600 + area),
                "phone": fake.numerify("312-%##-####"),
                "trade_code": str(1000 + 37 * trade),
                "trade": f"Trade number {trade}",
                "lat": f"{41 + (area + rng.random()) / 100:.5f}",
                "ward": str(area // 2),
            }
        )
    finds_just_the_copies(pd.DataFrame(rows))


@pytest.mark.parametrize(
    ("locale", "form"),
    [
        ("en_IN", "{given} {surname}"),
        ("ar_AA", "{given} {surname}"),
        ("hu_HU", "{surname} {given}"),
        ("ru_RU", "{surname} {given}"),
        ("zh_CN", "{surname}{given}"),
    ],
)
def test_a_column_called_name_holds_people_of_any_country(locale, form):
    rows = families(locale, 300, lambda *_: {}, lambda _: {})
    named = rows.assign(name=[form.format(**row) for row in rows.to_dict("records")])
    finds_just_the_copies(named[["name", "address"]])
