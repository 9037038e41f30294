"""What goes with a deleted dataset, and what stays."""

import pytest

from core.models import Role
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.services import commands, decisions, updates
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.examples import PEOPLE

TRUTH = "id_a,id_b\np1,p2\np3,p4\np5,p6\n"


@pytest.fixture
def run(user, work):
    def to_the_end(job):
        commands.run(user, job)
        work()
        job.refresh_from_db()
        assert job.is_complete, job.error
        return job

    return to_the_end


@pytest.mark.parametrize(
    "settings_",
    [
        {"method": "tolerance"},
        {"method": "tolerance", "error_bounds": {"wrong_links": 0.01, "missed_links": 0.01}},
        {"method": "auto"},
    ],
    ids=["level by truth", "error bounds", "probabilities"],
)
@pytest.mark.full
def test_deleting_a_truth_removes_only_the_accuracy(user, dataset_of, run, work, signed_in, settings_):
    truth = dataset_of(TRUTH, "truth.csv", "truth")
    job = run(commands.create(user, "People", Spec(id_a="id", **settings_), dataset_of(), truth=truth))
    decisions.answer(user, job, 0, 1, "same")
    work()
    before = Job.objects.get().summary
    store.delete(user, truth)
    work()
    job = Job.objects.get()
    assert (job.truth, job.is_stale, job.error) == (None, False, "")
    assert (bool(before["accuracy"]), job.summary["accuracy"]) == (True, None)
    assert (job.summary["counts"], job.summary["level"]) == (before["counts"], before["level"])
    assert not job.summary["histogram"]["true_pairs"]
    for tab in ("", "accuracy/", "settings/", "downloads/"):
        assert signed_in(user).get(f"/jobs/{job.pk}/{tab}").status_code == 200


@pytest.mark.parametrize("again", [False, True])
def test_a_job_that_is_under_way_finishes_without_its_deleted_truth(user, dataset_of, run, work, again):
    truth = dataset_of(TRUTH, "truth.csv", "truth")
    job = commands.create(user, "People", Spec(id_a="id", method="tolerance"), dataset_of(), truth=truth)
    commands.run(user, run(job) if again else job)
    store.delete(user, truth)
    work()
    job.refresh_from_db()
    assert (job.is_complete, job.is_stale, job.rollback_reason, job.summary["accuracy"]) == (
        True,
        False,
        "",
        None,
    )


def test_a_former_editor_cannot_delete_a_job_through_their_truth(user, colleague, team, ready, dataset_of):
    truth = dataset_of(TRUTH, "truth.csv", "truth")
    Dataset.objects.filter(pk=truth.pk).update(owner=colleague)
    share(user, ready, team, Role.EDITOR)
    commands.edit(colleague, ready, ready.name, ready.spec, *ready.sources, truth=truth)
    share(user, ready, team, None)
    store.delete(colleague, truth)
    assert ready.allows(user, Role.OWNER)


@pytest.fixture
def february(user, complete, dataset_of, run):
    new_rows = dataset_of(PEOPLE.replace("p", "n").replace("nhone", "phone"), "february.csv")
    return run(updates.update_with(user, complete, new_rows))


def test_januarys_upload_can_go_while_februarys_list_stays(user, complete, february, signed_in, work, run):
    client, address = signed_in(user), f"/datasets/{complete.sources[0].pk}/delete/"
    assert february.name in client.get(address).text
    client.post(address, {"lists": "keep"})
    assert list(Job.objects.all()) == [february]
    assert not Dataset.objects.filter(pk=complete.sources[0].pk).exists()
    assert b"Kowalczyk" in client.get(f"/jobs/{february.pk}/files/merged.csv").getvalue()
    assert client.get(f"/jobs/{february.pk}/changes/").status_code == 200
    run(updates.update_with(user, february, february.sources[1]))


def test_a_kept_list_can_still_be_deleted_with_the_files_behind_it(user, complete, february):
    march = updates.update_with(user, february, february.sources[1])
    store.delete(user, february.sources[0], keep_lists=True)
    assert set(Job.objects.all()) == {complete, march}
    store.delete(user, complete.sources[0])
    assert not Job.objects.exists()


def test_a_list_that_was_closed_with_its_share_is_not_kept(user, colleague, team, complete, work):
    share(user, complete, team, Role.VIEWER)
    updates.save_as_dataset(colleague, complete, "merged")
    share(user, complete, team, None)
    store.delete(user, complete.sources[0], keep_lists=True)
    assert not Dataset.objects.exists()


def test_a_model_that_was_trained_on_a_deleted_truth_keeps_its_links(user, run, work):
    people = generate(200, seed=3)
    rows = store.add_table(user, people.table.cells, name="people")
    truth = store.add_table(user, people.truth(), name="truth", kind="truth")
    job = run(commands.create(user, "Trained", Spec(id_a="id", method="logistic"), rows, truth=truth))
    links = job.summary["counts"]["links"]
    store.delete(user, truth)
    work()
    job.refresh_from_db()
    assert (job.is_stale, job.summary["accuracy"]) == (False, None)
    assert job.summary["counts"]["links"] == links > 0
