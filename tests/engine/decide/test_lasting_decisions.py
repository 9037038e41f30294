import pandas as pd
import pytest

import linkwright
from linkwright.review.corrections import split_entity
from tests.engine.scored import answers, concluded, groups, named, table

PEOPLE = pd.DataFrame(
    [
        ("p1", "Jan", "Poe", "Ely", "5550101"),
        ("p2", "Jon", "Poe", "Ely", "5550101"),
        ("p3", "Zed", "Quist", "Bath", "7778888"),
        ("p4", "Maria", "Lindqvist", "Hull", "1212343"),
        ("p5", "Kwame", "Asante", "Leeds", "9090456"),
    ],
    columns=["id", "first_name", "surname", "city", "phone"],
)


def linked(rows=PEOPLE, **settings):
    return linkwright.link(rows, **{"id": "id", "method": "tolerance", "level": 0.75} | settings)


def entity_of(job, source="a"):
    return job.entities[job.entities.source == source].set_index("id").entity_id


def reviewed():
    return linked().decide("p1", "p2", "different").decide("p3", "p4", "same")


@pytest.mark.parametrize("leaving", ["p3", "p4", "p5"])
def test_splitting_any_row_off_leaves_the_other_joined_rows_together(leaving):
    job = linked()
    for row in ("p4", "p5"):
        job = job.join(entity_of(job)["p3"], entity_of(job)[row])
    entity = entity_of(job.split(leaving))[["p3", "p4", "p5"]]
    assert (entity.drop(leaving).nunique(), entity.nunique()) == (1, 2)


def test_a_second_split_does_not_undo_the_first():
    rows, pairs = named(*"abc"), {"ab": 0.99, "bc": 0.99, "ac": 0.99}
    first = split_entity(concluded(rows, pairs=pairs), [0, 1], "ana")
    second = split_entity(concluded(rows, pairs=pairs, decisions=first), [0], "ana")
    assert groups(concluded(rows, pairs=pairs, decisions=first + second)) == []


def test_a_split_vouches_for_no_rows_that_only_the_model_joined():
    made = split_entity(concluded(named(*"abc"), pairs={"ab": 0.99, "bc": 0.99, "ac": 0.99}), [0], "ana")
    assert {decision.verdict for decision in made} == {"different"}


CHANGES = {
    "a changed cell": lambda rows: rows.assign(city=rows.city + " North"),
    "an extra column": lambda rows: rows.assign(note="new"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_row_that_returns_changed_under_its_id_keeps_its_decisions(change):
    job, rows = reviewed(), PEOPLE
    before = entity_of(job)
    for _ in range(2):
        rows = change(rows)
        job = job.update(rows)
        assert entity_of(job, "b").to_dict() == before.to_dict()


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_decisions_follow_the_ids_into_a_corrected_file(change):
    entity = entity_of(linked(change(PEOPLE), decisions=reviewed().table("decisions")))
    assert (entity["p1"] != entity["p2"], entity["p3"] == entity["p4"]) == (True, True)


def test_ids_that_a_new_file_uses_for_other_people_carry_no_decision():
    others = pd.DataFrame(
        [(f"p{n}", *(chr(97 + n) * 6 for _ in range(4))) for n in range(1, 6)], columns=PEOPLE.columns
    )
    assert reviewed().update(others).summary["changes"]["added"] == 5


def test_row_numbers_are_not_followed_as_if_they_were_ids():
    first = concluded(table("id,name\n3,Al\n1,Bo\n2,Cy"), pairs={}, id_a=None)
    decisions = answers(first, ("1", "2", "same"))
    assert groups(concluded(first.inputs.tables[0], pairs={}, decisions=decisions)) == ["1 3"]
    strangers = table("id,name\n3,Di\n1,Ed\n2,Flo")
    assert groups(concluded(strangers, pairs={}, decisions=decisions, id_a=None)) == []
