"""A job's life, with its tasks done in this process."""

from unittest.mock import Mock

import pyarrow.parquet as pq
import pytest

from core.errors import NotFound
from core.models import AuditEvent, PendingDeletion, Role, Share, Task, Team
from core.services import subjects
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.results import files
from jobs.services import commands, updates
from linkwright.errors import InputError
from linkwright.results import stored_tables
from linkwright.sources.decisions import Decision
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests import inside
from worker import leases, reconciler
from worker.process import Process

TOLERANCE = Spec.parse({"id_a": "id", "method": "tolerance"})


@pytest.fixture
def job(user, work):
    pk = inside.start("small")
    work()
    return Job.objects.get(pk=pk)


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague")


def share(subject, user, role):
    team = Team.objects.create(name=f"Team {Team.objects.count()}")
    team.members.add(user)
    Share.objects.create(subject=subject.pk, team=team, role=role)


def table(job, name):
    job.refresh_from_db()
    with files.open_result(job, f"{name}.parquet") as file:
        return pq.ParquetFile(file).read()


def sweep_now():
    PendingDeletion.objects.update(due="2000-01-01T00:00Z")
    reconciler.sweep()


def first_link_is_wrong(job):
    link = table(job, "links").slice(0, 1).to_pylist()[0]
    a, b = stored_tables.row_names(table(job, "entities").take([link["#left"], link["#right"]]))
    return Decision(a=a, b=b, verdict="different", by="owner")


def test_a_job_run_before_its_datasets_are_read_waits_and_gives_the_engines_result(job, expected):
    assert job.is_complete
    assert inside.digest(job.pk) == expected("small")
    assert not Task.objects.exists()


def test_no_download_is_served_between_a_change_and_its_result(job, user, work, expected):
    opened_earlier = Job.objects.get(pk=job.pk)
    commands.revise(user, job, level=1)
    with pytest.raises(files.NotCurrent):
        files.begin_download(user, opened_earlier, "links.csv")
    work()
    files.begin_download(user, opened_earlier, "links.csv")
    assert inside.digest(job.pk) == expected("small", level=1) != expected("small")


def test_a_change_made_while_a_worker_concludes_is_not_lost(job, user, work, monkeypatch, expected):
    commands.revise(user, job, level=0.9)
    save = stored_tables.save
    monkeypatch.setattr(
        stored_tables, "save", lambda *given: commands.revise(user, job, level=1) or save(*given)
    )
    Process("test").perform(leases.claim("test"))
    assert Job.objects.get(pk=job.pk).is_updating
    work()
    assert inside.digest(job.pk) == expected("small", level=1)


def test_a_change_that_cannot_be_concluded_keeps_the_scores_for_the_next(job, user, work):
    commands.revise(user, job, merge_rules={"no such column": "longest"})
    work()
    with pytest.raises(files.NotCurrent, match="no such column"):
        files.begin_download(user, job, "merged.csv")
    commands.revise(user, job, merge_rules={})
    assert [task.step for task in Task.objects.all()] == ["conclude"]
    work()
    files.begin_download(user, job, "merged.csv")


def test_a_level_below_the_kept_pairs_runs_the_job_again(user, work):
    job = commands.create(
        user, "Low", TOLERANCE, store.add_table(user, generate(700).table.cells, name="People")
    )
    commands.run(user, job)
    work()
    job.refresh_from_db()
    assert job.summary["kept_from"] > 0
    commands.revise(user, job, level=0)
    work()
    files.begin_download(user, job, "links.csv")
    assert job.summary["counts"]["links"] == 700 * 699 // 2


@pytest.mark.parametrize("ending", ["cancelled", "out of memory"])
@pytest.mark.parametrize("cause", ["run again", "level", "learn"])
@pytest.mark.full
def test_a_rerun_that_comes_to_nothing_leaves_the_result_and_settings_from_before(
    cause, ending, user, work, monkeypatch
):
    people = store.add_table(user, generate(700).table.cells, name="People")
    job = commands.create(user, "Twice", TOLERANCE, people)
    commands.run(user, job)
    work()
    before, digest = inside.job(job.pk), inside.digest(job.pk)
    if cause == "run again":
        commands.run(user, job)
    else:
        commands.revise(user, job, **({"level": 0} if cause == "level" else {"learn": True}))
    if cause == "level":
        Process("test").perform(leases.claim("test"))
    assert inside.job(job.pk)["status"] == "queued"
    sweep_now()
    if ending == "cancelled":
        commands.cancel(user, job)
    else:
        monkeypatch.setattr("linkwright.pipeline.compare", Mock(side_effect=MemoryError))
    work()
    files.begin_download(user, job, "links.csv")
    sweep_now()
    assert ending in job.rollback_reason
    same = ("status", "error", "spec_json", "resolved_spec_json", "histogram", "current_run_id")
    assert {name: inside.job(job.pk)[name] for name in same} == {name: before[name] for name in same}
    assert [run.outcome for run in job.runs.all()] == [
        "complete",
        "cancelled" if ending == "cancelled" else "failed",
    ]
    assert job.summary["counts"] == before["summary"]["counts"]
    assert inside.digest(job.pk) == digest
    assert inside.leftovers() == []


def test_a_decision_made_just_before_a_cancelled_rerun_reaches_the_old_result(job, user, work):
    links = job.summary["counts"]["links"]
    commands.decide(user, job, [first_link_is_wrong(job)])
    commands.run(user, job)
    commands.cancel(user, job)
    work()
    files.begin_download(user, job, "links.csv")
    assert job.summary["counts"]["links"] == links - 1


def test_a_rerun_replaces_the_files_of_the_run_before(job, user, work):
    before = job.files
    commands.run(user, job)
    assert job.files == before  # So a backup made now holds them.
    work()
    job.refresh_from_db()
    sweep_now()
    assert not set(job.files) & set(before)
    assert inside.leftovers() == []


def test_a_decision_shows_in_the_result_survives_a_rerun_and_can_be_undone(job, user, work):
    links = job.summary["counts"]["links"]
    commands.decide(user, job, [first_link_is_wrong(job)])
    for step, wanted in ((None, links - 1), (commands.run, links - 1), (commands.undo, links)):
        if step:
            step(user, job)
        work()
        job.refresh_from_db()
        assert job.summary["counts"]["links"] == wanted


def test_an_update_keeps_the_ids_and_decisions_and_leaves_the_old_job_alone(user, work):
    people = generate(400).table.cells
    old, new = (store.add_table(user, cells, name="People") for cells in (people[:300], people[300:]))
    job = commands.create(user, "Monthly", TOLERANCE, old)
    commands.run(user, job)
    work()
    commands.decide(user, job, [first_link_is_wrong(job)])
    work()
    before = inside.digest(job.pk)
    update = updates.update_with(user, job, new)
    commands.run(user, update)
    work()
    ids = [set(table(each, "merged")["entity_id"].to_pylist()) for each in (job, update)]
    assert ids[0] < ids[1]
    assert update.summary["counts"]["decisions"] == 1
    assert inside.digest(job.pk) == before
    assert set(store.dependents(old)) == {job, update, update.sources[0]}
    assert updates.update_with(user, update, new).name == update.name == "Monthly + People"


def test_a_failed_job_keeps_its_reason_and_can_be_edited_and_run_again(job, user, work):
    commands.edit(user, job, "Wrong", job.spec.replace(columns=["shoe size"]), *job.sources, truth=job.truth)
    commands.run(user, job)
    work()
    job.refresh_from_db()
    assert job.status == "failed"
    assert "no column 'shoe size'" in job.error
    commands.edit(user, job, "Right", TOLERANCE, *job.sources, truth=job.truth)
    commands.run(user, job)
    work()
    job.refresh_from_db()
    assert (job.status, job.error) == ("complete", "")


def test_text_that_a_database_would_refuse_is_tidied_or_refused(user):
    job = commands.create(user, " Two\nlines\0 ", Spec(id_a="\\u0000"), draft=True)
    assert job.name == "Two lines"
    with pytest.raises(InputError, match="NUL"):
        commands.create(user, "Name", Spec(id_a="a\0"), draft=True)


@pytest.mark.parametrize("role", [None, Role.VIEWER, Role.REVIEWER, Role.EDITOR])
def test_each_change_needs_its_role(user, colleague, role):
    job = Job.objects.get(pk=inside.create("small"))
    share(job.sources[0], colleague, Role.EDITOR)  # Which says nothing about the job.
    if role:
        share(job, colleague, role)
    changes = [
        (Role.VIEWER, lambda: files.begin_download(colleague, job, "links.csv")),
        (Role.VIEWER, lambda: commands.copy(colleague, job)),
        (Role.REVIEWER, lambda: commands.decide(colleague, job, [])),
        (Role.REVIEWER, lambda: commands.undo(colleague, job)),
        (Role.EDITOR, lambda: commands.revise(colleague, job, level=1)),
        (Role.EDITOR, lambda: commands.edit(colleague, job, "Mine", job.spec, *job.sources, truth=job.truth)),
        (Role.EDITOR, lambda: commands.run(colleague, job)),
        (Role.EDITOR, lambda: commands.cancel(colleague, job)),
        (Role.EDITOR, lambda: subjects.rename(colleague, job, "Mine")),
        (Role.OWNER, lambda: subjects.delete(colleague, job)),
        (Role.OWNER, lambda: store.delete(colleague, job.sources[0])),
    ]

    def is_allowed(change):
        try:
            change()
        except (NotFound, InputError) as refusal:
            return isinstance(refusal, InputError)
        return True

    assert [is_allowed(change) for _, change in changes] == [needed <= (role or 0) for needed, _ in changes]


def test_a_job_cannot_be_made_from_another_persons_dataset(user, colleague):
    dataset = Job.objects.get(pk=inside.create("small")).sources[0]
    with pytest.raises(NotFound):
        commands.create(colleague, "Theirs", TOLERANCE, dataset)


def test_deleting_leaves_only_the_audit_trail(job, user, settings):
    files.begin_download(user, job, "links.csv")
    for dataset in job.datasets:
        store.delete(user, dataset)
    sweep_now()
    assert not Job.objects.exists()
    assert not Dataset.objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    actions = AuditEvent.objects.filter(subject=job.pk).values_list("action", flat=True)
    assert list(actions.reverse()) == ["create", "run", "download", "delete"]
