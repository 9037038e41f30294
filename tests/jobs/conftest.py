import csv
import io

import pytest
from django.test import Client

from core.models import Share, Team
from datasets.services import store
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.examples import MEMBERS, SPEC


@pytest.fixture
def client(client, user):
    """Signed in as `user`."""
    client.force_login(user)
    return client


@pytest.fixture
def job(finished, dataset_of):
    return finished(SPEC, dataset_of(MEMBERS))


@pytest.fixture
def automatic(user, finished):
    people = generate(400, seed=5).table.cells
    return finished(Spec(id_a="id"), store.add_table(user, people, name="people"))


@pytest.fixture
def shared_with(django_user_model):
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
def table(client, work):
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
