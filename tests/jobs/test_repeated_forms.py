"""A form that the browser sends twice is carried out once."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponseRedirect

from datasets.models import Dataset
from jobs.models import Job
from jobs.services import decisions
from recordlinkage_site.accounts.models import Token

SCRIPT = {"Accept": "application/json"}


def form_on(client, address, **fields):
    """The fields, with the hidden one that a fresh showing of the page adds."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address, follow=True).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def test_a_copy_is_made_once_and_the_repeat_leads_to_it(client, ready):
    form = form_on(client, "/")
    first, second = (client.post(f"/jobs/{ready.pk}/copy/", form) for _ in range(2))
    assert (Job.objects.count(), second.url) == (2, first.url)
    client.post(f"/jobs/{ready.pk}/copy/", form_on(client, "/"))
    assert Job.objects.count() == 3


def test_undo_takes_back_one_step(client, user, complete):
    decisions.answer(user, complete, 0, 1, "same")
    decisions.answer(user, complete, 2, 3, "same")
    form = form_on(client, f"/jobs/{complete.pk}/review/")
    for _ in range(2):
        client.post(f"/jobs/{complete.pk}/review/undo/", form)
    assert complete.decisions.count() == 1


def test_a_split_is_recorded_once(client, complete):
    address = f"/jobs/{complete.pk}/entities/0/"
    form = form_on(client, address, rows=0)
    for _ in range(2):
        client.post(f"{address}split/", form)
    assert complete.decisions.count() == 1


def test_a_repeated_deletion_is_no_missing_page(client, ready):
    address = f"/jobs/{ready.pk}/delete/"
    form = form_on(client, address)
    assert [client.post(address, form).status_code for _ in range(2)] == [302, 302]


def test_a_token_is_made_once_and_a_reload_neither_makes_nor_shows_one(client):
    form = form_on(client, "/accounts/tokens/", name="Monthly")
    page = client.post("/accounts/tokens/", form, follow=True)
    assert (page.request["REQUEST_METHOD"], "Copy your new token" in page.text) == ("GET", True)
    assert "Copy your new token" not in client.post("/accounts/tokens/", form, follow=True).text
    assert Token.objects.count() == 1


def test_what_a_script_sends_twice_is_done_once(client):
    form = form_on(client, "/datasets/")
    statuses = [
        client.post(
            "/datasets/upload/", form | {"file": SimpleUploadedFile(name, b"id\n1\n")}, headers=SCRIPT
        ).status_code
        for name in ("a.csv", "a.csv", "b.csv")
    ]
    assert (statuses, Dataset.objects.count()) == ([200, 409, 200], 2)


def test_going_back_to_an_earlier_value_is_no_repeat(client, complete):
    form = form_on(client, f"/jobs/{complete.pk}/")
    for level in (0.8, 0.9, 0.8):
        client.post(f"/jobs/{complete.pk}/adjust/", form | {"level": level})
    assert Job.objects.get().spec.level == 0.8


def test_a_form_with_an_error_says_so_each_time(client):
    form = form_on(client, "/datasets/make/", rows="many")
    assert all(client.post("/datasets/make/", form).context["form"].errors for _ in range(2))


@pytest.mark.parametrize("first_finishes", [True, False])
def test_a_repeat_waits_for_the_first_and_never_runs_beside_it(client, ready, monkeypatch, first_finishes):
    from recordlinkage_site.accounts import submissions

    finish, unfinished = submissions._finish, []
    monkeypatch.setattr(submissions, "_finish", lambda *arguments: unfinished.append(arguments[:2]))
    form = form_on(client, "/")
    client.post(f"/jobs/{ready.pk}/copy/", form)
    if first_finishes:
        monkeypatch.setattr("time.sleep", lambda _: finish(*unfinished[0], HttpResponseRedirect("/copy")))
    else:
        monkeypatch.setattr(submissions, "MAX_WAIT_SECONDS", 0)
    assert client.post(f"/jobs/{ready.pk}/copy/", form).url == ("/copy" if first_finishes else "/")
    assert Job.objects.count() == 2


def test_back_and_next_go_on_with_the_same_draft(client):
    address = client.get("/jobs/new/", follow=True).wsgi_request.get_full_path()
    client.post(address, form_on(client, address, kind="dedupe"))
    client.post(address, form_on(client, address, kind="merge"))
    assert Job.objects.get().spec.kind == "merge"
    another = client.get("/jobs/new/", follow=True).wsgi_request.get_full_path()
    client.post(another, form_on(client, another, kind="merge"))
    assert Job.objects.count() == 2
