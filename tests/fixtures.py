"""Fixtures that any test can use: accounts, datasets and jobs in this process, and real servers."""

from functools import cache

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from core.models import Team
from datasets.services import store
from datasets.services.derive import make_people
from datasets.services.recipes import People
from jobs.services import commands
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.schema import COLUMN_TYPES
from linkwright.spec import Spec
from tests import inside
from tests.api.script import Script
from tests.examples import PEOPLE
from tests.servers import S3, Postgres, Redis
from tests.stack import first_start


@pytest.fixture(autouse=True)
def _own_files(request):
    """A test that uses the database gets a storage folder of its own."""
    if {"db", "transactional_db"} & set(request.fixturenames) or request.node.get_closest_marker("django_db"):
        request.getfixturevalue("settings").MEDIA_ROOT = request.getfixturevalue("tmp_path") / "storage"


@pytest.fixture
def own_registries(monkeypatch):
    """Whatever the test registers is forgotten after it."""
    for registry in (METRICS, METHODS, COLUMN_TYPES):
        monkeypatch.setattr(registry, "_by_name", dict(registry._by_name))
        monkeypatch.setattr(registry, "_added", set())


@pytest.fixture
def user(db, django_user_model):
    return django_user_model.objects.create_user("owner")


@pytest.fixture
def work(db):
    """A function that does every queued task here and now, as a worker would."""
    return inside.work


@pytest.fixture
def admin(django_user_model):
    return django_user_model.objects.create_superuser("admin")


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague", password="plum kettle harbour")


@pytest.fixture
def team(colleague):
    team = Team.objects.create(name="Audit")
    team.members.add(colleague)
    return team


@pytest.fixture
def signed_in(db):
    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


@pytest.fixture
def dataset_of(user, work):
    def read(text=PEOPLE, name="people.csv", kind="rows"):
        dataset = store.add(user, SimpleUploadedFile(name, text.encode()), kind=kind)
        work()
        dataset.refresh_from_db()
        return dataset

    return read


@pytest.fixture
def ready(user, dataset_of):
    """A job that links p1 with p2 and p3 with p4 at level 1, and p5 with p6 at 0.75."""
    return commands.create(user, "People", Spec(method="tolerance", id_a="id", level=0.75), dataset_of())


@pytest.fixture
def complete(user, ready, work):
    commands.run(user, ready)
    work()
    ready.refresh_from_db()
    assert ready.is_complete, ready.error
    return ready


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
def people_of(user, work):
    def made(name="People", **how):
        datasets = make_people(user, name, People(**how))
        work()
        return [type(dataset).objects.get(pk=dataset.pk) for dataset in datasets]

    return made


@pytest.fixture
def api(user, work, monkeypatch):
    monkeypatch.setattr("recordlinkage_site.api.waiting.pause", work)
    return Script(user)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def expected():
    return cache(inside.expected)


stack = pytest.fixture(first_start, scope="module")
