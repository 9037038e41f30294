import csv
import io

import pytest
from django.test import Client

from core.models import Share, Team
from datasets.services import store
from jobs.services import commands
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.pages.conftest import client, dataset_of  # noqa: F401 (fixtures)

# Rows 0 to 2 agree in everything. Each later two agree in half their columns, and so need a look.
MEMBERS = "id,given,surname,city,phone,seen\n" + "\n".join(
    [
        "m0,Anna,Meyer,Bern,5550101,2020-01-05",
        "m1,Anna,Meyer,Bern,5550101,2021-01-05",
        "m2,Anna,Meier,Bern,5550102,2024-03-09",
        *(
            f"m{3 + 2 * n + twin},{'ABCDEF'[n] * 6},{'<GHIJK'[n] * 6},{'LMNOPQRSTUVW'[2 * n + twin] * 6},"
            f"{'abcdefghijkl'[2 * n + twin] * 6},"
            for n in range(6)
            for twin in (0, 1)
        ),
    ]
)
SPEC = Spec.parse(
    {
        "method": "tolerance",
        "id_a": "id",
        "columns": ["given", "surname", "city", "phone"],
        "level": 1,
        "review_from": 0.5,
    }
)


@pytest.fixture
def finished(user, work):
    def run(spec, *datasets, truth=None):
        job = commands.create(user, "Members", spec, *datasets, truth=truth)
        commands.run(user, job)
        work()
        job.refresh_from_db()
        assert job.is_complete, job.error
        return job

    return run


@pytest.fixture
def job(finished, dataset_of):  # noqa: F811
    return finished(SPEC, dataset_of(MEMBERS))


@pytest.fixture
def automatic(user, finished):
    people = generate(400, seed=5).table.cells
    return finished(Spec(id_a="id"), store.add_table(user, people, name="people"))


@pytest.fixture
def colleague(django_user_model):
    """A function that shares a job with a new account, and returns a client on which that is signed in."""

    def share(job, role):
        other = django_user_model.objects.create_user(f"{role.label.lower()}-{Team.objects.count()}")
        team = Team.objects.create(name=other.username)
        team.members.add(other)
        Share.objects.create(subject=job.pk, team=team, role=role)
        signed_in = Client()
        signed_in.force_login(other)
        return signed_in

    return share


@pytest.fixture
def table(client, work):  # noqa: F811
    """A function that gives the lines of a job's download, once the result has caught up."""

    def download(job, name):
        work()
        job.refresh_from_db()
        text = client.get(f"/jobs/{job.pk}/files/{name}.csv").getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    return download


@pytest.fixture
def groups(table):
    def of(job):
        members = {}
        for row in table(job, "entities"):
            members.setdefault(row["entity_id"], []).append(row["id"])
        return sorted(" ".join(sorted(ids)) for ids in members.values() if len(ids) > 1)

    return of
