import pytest
from django.test import Client

from core.models import Team
from tests.pages.conftest import complete, dataset_of, ready  # noqa: F401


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
