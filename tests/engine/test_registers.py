"""A parish's registers and a clinic's, as their clerks write them."""

import random
from functools import cache

import pandas as pd
import pytest

import linkwright
from linkwright.text.dates import parse
from tests.engine.people import people

FORMS = [
    *(["John", "Jno.", "Johannes"], ["William", "Wm", "Gulielmus"], ["James", "Jas", "Jacobus"]),
    *(["Thomas", "Thos"], ["Richard", "Ricardus"], ["Charles", "Chas", "Carolus"], ["Henry", "Hy"]),
]


@cache
def parish():
    """Each family buries its first son, and gives his name to the next. Burial n is of baptism 2n."""
    draw, baptisms, burials = random.Random(1), [], []
    for family, surname in enumerate(people(600, 3)[0].surname.drop_duplicates()[:120]):
        son, father, year = draw.choice(FORMS), draw.choice(FORMS), draw.randrange(1700, 1780)
        for rows, number, later in (
            (baptisms, 2 * family, 0),
            (burials, family, 1),
            (baptisms, 2 * family + 1, 2),
        ):
            day = f"{draw.randint(1, 28)} {draw.choice(['Apr', 'Jun', 'Oct'])} {year + later}"
            rows.append((number, day, draw.choice(son), surname, draw.choice(father)))
    return [
        pd.DataFrame(rows, columns=["id", event, "Forename", "Surname", "Father"])
        for rows, event in ((baptisms, "Baptised"), (burials, "Buried"))
    ]


@pytest.mark.parametrize("rule", [(), "Buried < Baptised"])
def test_a_burial_goes_to_the_child_who_was_baptised_before_it(rule):
    job = linkwright.link(*parish(), id="id", never_link=rule)
    linked = job.table("linked")
    assert (linked.id_a == 2 * linked.id_b).all()
    assert len(linked) >= 114
    assert set(job.merged.Buried) - {""} == set(parish()[1].Buried)
    assert set(job.merged.Baptised) - {""} == set(parish()[0].Baptised)


def test_a_fathers_name_is_compared_as_a_name():
    job = linkwright.link(*parish(), id="id")
    assert set(job.table("linked").Father) <= {"same", "nickname"}


@pytest.mark.parametrize(
    ("written", "digits"),
    [
        ("5 Jan 1718/19", "17190105"),
        ("February 2, 1699/1700", "17000202"),
        ("11/2/1731/2", "17320211"),
        ("1718/01/05", "17180105"),
        ("5/1/1718", "17180105"),
    ],
)
def test_an_old_style_date_is_of_the_later_year(written, digits):
    assert parse(written, "day-first") == digits


@pytest.mark.parametrize(("default", "rows"), [("1970-01-01", 1), ("2004-06-30", 40)])
def test_a_default_birth_date_loses_to_a_real_one(default, rows):
    patients = people(600, 3)[0].drop_duplicates("surname")[:200].assign(id=range(200))
    patients["date_of_birth"] = pd.date_range("1950-02-02", periods=200, freq="D").astype(str)
    again = patients[:rows].assign(date_of_birth=default)
    job = linkwright.link(again, patients, id="id", trust="surname")
    assert sorted(job.merged.date_of_birth) == list(patients.date_of_birth)
