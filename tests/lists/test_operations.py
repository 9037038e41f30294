"""Making a list and loading it, as a worker does that."""

import pyarrow.parquet as pq
import pytest
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from core.errors import NotFound
from core.models import AuditEvent, PendingDeletion, Role, Task
from core.services import subjects
from core.services.sharing import share
from datasets.services import store as datasets
from jobs.results.files import open_result
from jobs.services import commands as jobs
from jobs.services import decisions, updates
from linkwright.errors import InputError
from linkwright.spec import Spec
from lists.models import List, Operation
from lists.services import commands, lifecycle, records
from lists.services.stores import store_of
from tests.lists.supporters import STRANGER, crosswalk, dataset, finished_job, rows
from worker import leases, reconciler
from worker.process import Process


@pytest.fixture
def load(user, kept, work):
    def loaded(lines, by=user, **options):
        operation = commands.load(by, kept, "crm", dataset(by, work, lines), **options)
        work()
        return Operation.objects.get(pk=operation.pk)

    return loaded


def entities_of(job):
    job.refresh_from_db()
    with open_result(job, "entities.parquet") as file:
        return {line["id"]: line["entity_id"] for line in pq.read_table(file).to_pylist()}


def test_a_list_takes_a_decision_that_its_job_has_yet_to_apply_and_outlives_the_job(user, work):
    job = finished_job(user, work)
    one, other = (row["id"] for row in rows()[:2])
    verdict = "different" if len({entities_of(job)[each] for each in (one, other)}) == 1 else "same"
    kept = commands.keep(user, job)
    decisions.answer(user, job, 0, 1, verdict)
    work()
    kept.refresh_from_db()
    ids = entities_of(job)
    assert (ids[one] == ids[other]) == (verdict == "same")
    datasets.delete(user, job.sources[0])
    assert crosswalk(kept) == ids
    assert store_of(kept).explain(("January", one), ("January", other)).verdict == verdict


@pytest.mark.full
@pytest.mark.parametrize("sort", ["tolerance", "no id column", "update"])
def test_any_finished_job_becomes_a_list_that_takes_its_file_again_unchanged(user, work, sort):
    specs = {"tolerance": Spec(method="tolerance", id_a="id", level=0.7), "no id column": Spec()}
    job = finished_job(user, work, specs.get(sort))
    if sort == "update":
        job = updates.update_with(user, job, dataset(user, work, [STRANGER | {"id": "n1"}]))
        jobs.run(user, job)
        work()
    ids = entities_of(job)
    kept = commands.keep(user, job)
    work()
    kept.refresh_from_db()
    assert kept.operations.get().error == ""
    assert set(crosswalk(kept).values()) == set(ids.values())
    again = commands.load(user, kept, store_of(kept).info().sources[-1].name, job.sources[-1])
    work()
    again.refresh_from_db()
    assert (again.status, again.report["unchanged"]) == ("done", job.sources[-1].rows)


def test_a_list_whose_job_went_first_says_so(user, work):
    job = finished_job(user, work)
    kept = commands.keep(user, job)
    subjects.delete(user, job)
    work()
    assert "job was deleted" in lifecycle.needing_attention(kept).get().error
    assert not Task.objects.exists()


def test_a_preview_changes_nothing_and_keeps_its_examples_only_while_it_waits(user, kept, load, work):
    before = crosswalk(kept)
    previewed = load([*rows()[1:], STRANGER | {"id": "n1"}], consent="none")
    assert (previewed.status, previewed.report["added"], previewed.report["deleted"]) == ("previewed", 1, 1)
    assert "Quarrie" in str(previewed.examples)
    assert crosswalk(kept) == before
    for _ in range(2):
        commands.confirm(user, previewed)
        work()
    assert crosswalk(kept).keys() == before.keys() - {rows()[0]["id"]} | {"n1"}
    assert [each.kind for each in store_of(kept).revisions()] == ["load", "keep"]
    assert "Quarrie" not in str([*Operation.objects.values(), *AuditEvent.objects.values()])


def test_a_confirmed_load_is_held_again_if_it_would_now_delete_more(user, kept, load, work):
    held = load(rows()[:40])
    assert (held.status, held.report["deleted"], len(crosswalk(kept))) == ("held", 120, 160)
    records.put(user, kept, ("crm", "n1"), STRANGER)
    for status, left in (("held", 161), ("done", 40)):
        commands.confirm(user, held)
        work()
        held.refresh_from_db()
        assert (held.status, held.report["deleted"], len(crosswalk(kept))) == (status, 121, left)


def test_a_later_load_takes_the_place_of_a_held_or_failed_one(user, kept, load):
    held, failed = load(rows()[:40]), load([*rows(), rows()[0]])
    assert list(lifecycle.needing_attention(kept)) == [failed, held]
    assert rows()[0]["id"] in failed.error
    load(rows()[1:])
    assert not lifecycle.needing_attention(kept)
    with pytest.raises(InputError, match="This load is cancelled"):
        commands.confirm(user, held)


def test_operations_run_in_order_and_a_failure_holds_none_up(user, kept, work):
    files = [
        [STRANGER | {"id": "n1"}],
        [STRANGER | {"id": "n2"}] * 2,
        [STRANGER | {"id": "n1", "city": "Ely"}],
    ]
    for each in [dataset(user, work, lines) for lines in files]:
        commands.load(user, kept, "CRM", each, append=True)
    assert Task.objects.filter(subject=kept.pk).count() == 1
    work()
    assert [each.status for each in kept.operations.all()] == ["done", "failed", "done", "done"]
    assert store_of(kept).record("crm", "n1").cells["city"] == "Ely"


@pytest.mark.parametrize("kind", ["load", "undo"])
def test_work_that_was_stored_just_before_its_worker_died_is_not_done_again(
    user, kept, load, work, monkeypatch, kind
):
    load(rows()[1:])
    if kind == "load":
        operation = commands.load(user, kept, "crm", dataset(user, work, rows()[3:]))
    else:
        operation = commands.undo(user, kept)
    with monkeypatch.context() as patched:
        patched.setattr("worker.attempt.Attempt.ending", lambda attempt: exit())
        with pytest.raises(SystemExit):
            Process("doomed").perform(leases.claim("doomed"))
    leases.release_all(leases.VANISHED, Q(worker="doomed"))
    work()
    operation.refresh_from_db()
    assert (operation.status, operation.report["revision"]["number"]) == ("done", 3)
    assert (store_of(kept).info().revision, len(crosswalk(kept))) == (3, 157 if kind == "load" else 160)
    assert kind == "undo" or operation.report["deleted"] == 2


def test_undo_takes_back_only_the_load_that_was_shown(user, kept, load, work):
    before = crosswalk(kept)
    first = load(rows()[1:]).report["revision"]["number"]
    between = crosswalk(kept)
    load(rows()[2:])
    with pytest.raises(InputError, match="loaded since"):
        commands.undo(user, kept, first)
    assert commands.undo(user, kept) == commands.undo(user, kept)
    work()
    assert crosswalk(kept) == between != before


def test_deleting_a_dataset_takes_its_preview_and_matches_along(
    user, kept, work, django_capture_on_commit_callbacks
):
    strangers = dataset(user, work, [STRANGER | {"id": "n1"}])
    commands.load(user, kept, "crm", strangers, append=True, consent="none")
    commands.match_file(user, kept, strangers, "id")
    work()
    [matches] = kept.files
    assert (settings.MEDIA_ROOT / matches).exists()
    with django_capture_on_commit_callbacks(execute=True):
        datasets.delete(user, strangers)
    assert not (settings.MEDIA_ROOT / matches).exists()
    assert "Quarrie" not in str(list(Operation.objects.values()))
    assert not lifecycle.needing_attention(kept)


@pytest.mark.parametrize("dies_first", [False, True])
def test_deleting_a_list_removes_its_store(user, kept, django_capture_on_commit_callbacks, dies_first):
    folder = settings.HOME / f"lists/{kept.pk}"
    assert any(folder.iterdir())
    with django_capture_on_commit_callbacks(execute=not dies_first):
        commands.delete(user, kept)
    if dies_first:
        PendingDeletion.objects.update(due=Now())
        reconciler.sweep()
    assert not folder.exists()


def test_a_list_closes_when_what_filled_it_is_no_longer_shared(user, colleague, team, work):
    job, rows_shared = finished_job(user, work), dataset(user, work, rows())
    for subject in (job, rows_shared):
        share(user, subject, team, Role.VIEWER)
    from_job, from_dataset = commands.keep(colleague, job), commands.create(colleague, "Mine")
    commands.load(colleague, from_dataset, "crm", rows_shared, id="id")
    work()
    commands.load(colleague, from_job, "January", dataset(colleague, work, rows()[1:]))
    work()
    assert List.for_user(colleague, Role.OWNER).count() == 2
    for subject in (job, rows_shared):
        share(user, subject, team, None)
    assert set(List.closed_to(colleague)) == {from_job, from_dataset}
    with pytest.raises(NotFound):
        records.put(colleague, from_job, ("January", "n1"), STRANGER)


def test_an_editor_cannot_put_a_list_at_the_mercy_of_a_third_person(
    user, colleague, admin, team, kept, work, load
):
    theirs = dataset(admin, work, rows())
    share(admin, theirs, team, Role.VIEWER)
    share(user, kept, team, Role.EDITOR)
    with pytest.raises(InputError, match="Only its owner"):
        commands.load(colleague, kept, "crm", theirs)
    assert load(rows()[1:], by=colleague).status == "done"
    share(user, kept, team, None)
    assert kept.allows(user, Role.OWNER)
