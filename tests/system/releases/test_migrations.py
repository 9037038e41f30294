"""The database of 0.1.0, with a job caught in a second run, is migrated in place on SQLite and PostgreSQL."""

from tests.servers import Postgres
from tests.stack import Stack

STARTED = "2026-03-01T10:00:00Z"


def store_as_first_release():
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from linkwright.spec import Spec
    from recordlinkage_site.server.backup import FIRST_RELEASE_STATE

    models = MigrationExecutor(connection).migrate(FIRST_RELEASE_STATE).apps

    def create(model, **fields):
        return models.get_model(model).objects.create(**fields)

    owner, colleague = (create("auth.User", username=name) for name in ("owner", "colleague"))
    a, b = (create("datasets.Dataset", owner=owner, name=name, size=1) for name in ("January", "February"))
    spec = Spec(level=0.9).model_dump(mode="json")
    earlier = dict.fromkeys(["planned", "finished", "seconds_left"]) | {
        "error": "",
        "setback": "",
        "started": STARTED,
        "progress": 100,
        "doing": "",
        "comparisons": 6,
        "histogram": {},
        "shards": 1,
        "timings": {},
        "scores_file": "s/output.npz",
        "result_folder": "r",
        "result_files": ["links.parquet"],
        "summary": {"links": 3},
        "settled_json": spec,
    }
    job = create(
        "jobs.Job",
        owner=owner,
        name="Both",
        dataset_a=b,
        dataset_b=a,
        status="running",
        progress=40,
        spec_json=spec | {"level": 0.1},
        result_spec_json=spec,
        set_aside=earlier,
        revision=2,
        result_revision=2,
    )
    create("jobs.Job", owner=owner, name="Draft", status="draft", spec_json={})
    team = create("datasets.Team", name="Audit")
    team.members.add(colleague)
    create("datasets.Share", subject=job.pk, team=team, role=3)
    create("datasets.Task", subject=job.pk, subject_folder="jobs/1", step="compare", small=True)
    create("datasets.AuditEvent", user=owner, action="run", subject=job.pk)


def migrate_and_cancel():
    from django.contrib.auth.models import User
    from django.core.management import call_command

    from core.models import AuditEvent, Role, Task, Team
    from jobs.models import Job
    from jobs.services import commands

    call_command("migrate", verbosity=0)
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
    colleague = User.objects.get(username="colleague")
    job = Job.for_user(colleague, Role.EDITOR).get()
    assert [dataset.name for dataset in job.sources] == ["February", "January"]
    assert (job.run.progress, Task.objects.count()) == (40, 1)
    assert Job.objects.get(name="Draft").current_run is None

    commands.cancel(colleague, job)
    assert (job.is_complete, job.is_stale, job.spec.level, job.summary) == (True, False, 0.9, {"links": 3})
    assert (job.files, job.run.started.year) == (["r/links.parquet", "s/output.npz"], 2026)
    Team.objects.create(name="Later").members.add(colleague)
    return [event.action for event in AuditEvent.objects.all()]


def check_migrating(stack):
    with stack:
        stack.call(store_as_first_release)
        assert stack.call(migrate_and_cancel) == ["cancel", "run"]


def test_sqlite_is_migrated(tmp_path):
    check_migrating(Stack(tmp_path))


def test_postgresql_is_migrated(tmp_path):
    with Postgres() as server:
        check_migrating(Stack(tmp_path, DATABASE_URL=server.new_database()))
