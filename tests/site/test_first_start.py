"""Safe from the first start."""

import hashlib

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse

from recordlinkage_site import cli
from recordlinkage_site.accounts import first
from recordlinkage_site.accounts.models import Token
from tests import inside
from worker.models import Worker

pytestmark = pytest.mark.django_db


def account(name):
    return {"username": name, "password1": "plum kettle harbour", "password2": "plum kettle harbour"}


def test_the_first_link_makes_one_admin_and_then_nothing(client):
    client.post(reverse("accounts:first", args=["guessed"]), account("guesser"))
    client.post(first.link_path(), account("ann"))
    assert client.get("/").status_code == 200
    client.logout()
    client.post(first.link_path(), account("bo"))
    assert list(User.objects.values_list("username", "is_superuser")) == [("ann", True)]


def test_the_sign_in_page_never_shows_the_first_link(client):
    page = client.get("/", follow=True).text
    assert "Set up the first account" in page
    assert first.link_path().split("/")[-2] not in page


def test_polling_after_signing_out_reloads_the_page(client):
    response = client.get("/", headers={"HX-Request": "true"})
    assert (response["HX-Refresh"], response.content) == ("true", b"")


def test_pages_load_nothing_from_other_hosts_and_stay_out_of_caches(client, user):
    client.force_login(user)
    response = client.get("/")
    assert response["Content-Security-Policy"].startswith("default-src 'self';")
    assert response["Cache-Control"] == "no-store"
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400


def test_a_token_is_printed_once_and_stored_hashed(monkeypatch):
    monkeypatch.setattr(cli, "load_django", lambda: None)
    secret = CliRunner().invoke(cli.main, ["token", "robot"]).output.strip()
    token = Token.objects.get()
    assert token.digest == hashlib.sha256(secret.encode()).hexdigest()
    assert not token.user.has_usable_password()
    assert first.is_needed()


def test_the_workers_page_names_only_ones_own_work(client, user, django_user_model):
    inside.start("sharded")
    client.force_login(user)
    page = client.get(reverse("worker:overview")).text
    assert "sharded" in page
    assert "No worker is running" in page

    Worker.objects.create(name="desk-1", small_only=False, threads=2)
    client.force_login(django_user_model.objects.create_user("other"))
    page = client.get(reverse("worker:overview")).text
    assert "desk-1" in page
    assert "sharded" not in page


def test_no_migration_is_missing():
    call_command("makemigrations", check=True, dry_run=True)
