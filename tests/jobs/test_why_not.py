import pyarrow as pa
import pytest

from datasets.services import store
from jobs.services import commands, decisions, updates
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.examples import MEMBERS, SPEC


@pytest.fixture
def cause(client):
    def between(job, one, other):
        return client.get(f"/jobs/{job.pk}/pairs/{one}/{other}/").context["cause"]

    return between


def test_a_pair_that_the_result_does_not_list_is_compared_again(client, job):
    page = client.get(f"/jobs/{job.pk}/why-not/", {"one": "m0", "other": "m3"})
    assert [outcome for *_, outcome in page.context["lines"]] == ["differs"] * 4
    assert page.context["cause"].text == "They scored below the cut-off of 100%."


def test_a_doubtful_pair_is_said_to_wait_for_review(job, cause):
    assert cause(job, 0, 1) is None
    assert cause(job, 3, 4).text.endswith("The pair is waiting for review.")


def test_a_decision_about_other_rows_of_their_entities_is_named(user, job, work, cause):
    decisions.split(user, job, [2])
    work()
    job.refresh_from_db()
    decisions.answer(user, job, 2, 3, "different")
    decisions.answer(user, job, 3, 4, "same")
    work()
    assert cause(job, 2, 4).text.startswith(f"{user} decided that m2 and m3 are different")


def test_a_never_link_rule_is_named(finished, dataset_of, cause):
    job = finished(SPEC.replace(never_link="seen differs"), dataset_of(MEMBERS))
    assert cause(job, 0, 1).text == "A never-link rule holds for them: seen differs."


def test_two_rows_of_one_list_are_not_what_linking_two_lists_is_about(finished, dataset_of, cause):
    job = finished(SPEC, dataset_of(MEMBERS, "a.csv"), dataset_of(MEMBERS, "b.csv"))
    assert cause(job, 18, 19).text.startswith("Both rows are in b.csv")


def test_an_update_does_not_link_the_rows_of_its_master_list(user, job, dataset_of, work, cause):
    update = updates.update_with(user, job, dataset_of(MEMBERS))
    commands.run(user, update)
    work()
    assert cause(update, 0, 1).text.startswith("Both rows are in Members (merged)")


def test_a_near_copy_that_no_pass_picked_is_said_not_to_have_been_compared(user, finished, cause):
    people = generate(200, seed=5, duplicates=0).table.cells.to_pylist()
    copy = people[0] | {"id": "copy", "surname": people[0]["surname"] + "e"}
    dataset = store.add_table(user, pa.Table.from_pylist([copy, *people]), name="people")
    job = finished(Spec(id_a="id", blocking=[{"name": "keys", "parameters": {"keys": "surname"}}]), dataset)
    assert "none of your passes picked this pair" in cause(job, 0, 1).text
