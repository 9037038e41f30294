"""Sharing, deleting what was shared, and what the audit trail says of it."""

import csv
import io

from core.models import AuditEvent, Role, Share
from core.services import audit_log, subjects
from core.services.sharing import share
from datasets.models import Dataset
from jobs.models import Decision, Job
from jobs.services import commands, decisions, updates
from linkwright.spec import Spec


def test_a_job_is_shared_from_its_page_and_taken_back(signed_in, user, colleague, team, complete):
    owner, other, address = signed_in(user), signed_in(colleague), f"/jobs/{complete.pk}/"
    assert f"{address}sharing/" in owner.get(address).text
    page = owner.post(f"{address}sharing/", {f"team-{team.pk}": "reviewer"}, follow=True)
    assert "Shared with Audit as reviewer." in page.text
    assert b"Kowalczyk" in other.get(f"{address}files/merged.csv").getvalue()
    assert other.get(f"/datasets/{complete.sources[0].pk}/").status_code == 404
    owner.post(f"{address}sharing/", {f"team-{team.pk}": ""})
    assert other.get(address).status_code == 404


def test_owning_cannot_be_shared(signed_in, user, colleague, team, ready):
    signed_in(user).post(f"/datasets/{ready.sources[0].pk}/sharing/", {f"team-{team.pk}": "owner"})
    assert not ready.sources[0].allows(colleague, Role.VIEWER)


def test_deleting_a_dataset_says_what_goes_and_leaves_none_of_it(
    signed_in, user, colleague, team, complete, dataset_of, work, settings, django_capture_on_commit_callbacks
):
    doomed, kept = complete.sources[0], dataset_of(name="february.csv")
    share(user, doomed, team, Role.VIEWER)
    decisions.answer(user, complete, 0, 6, "different")
    theirs = commands.create(colleague, "Their secret plan", Spec(method="tolerance"), doomed)
    commands.run(colleague, theirs)
    work()
    commands.run(user, updates.update_with(user, complete, kept, "February"))
    updates.save_as_dataset(colleague, theirs, "merged")
    work()
    assert [job.status for job in Job.objects.all()] == ["complete"] * 3

    client, address = signed_in(user), f"/datasets/{doomed.pk}/delete/"
    page = client.get(address).text
    for told in (
        "job “People”",
        "job “February”",
        "dataset “People (merged)”",
        "A job that belongs to colleague",
    ):
        assert told in page
    with django_capture_on_commit_callbacks(execute=True):
        client.post(address)
    assert list(Dataset.objects.all()) == [kept]
    assert not any(model.objects.exists() for model in (Job, Decision, Share))
    left = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert left
    assert all(str(kept.pk) in str(path) for path in left)
    assert AuditEvent.objects.filter(action="delete").count() == 6
    assert "secret plan" not in page + client.get("/audit/").text
    assert not audit_log.events(user, text="secret plan")
    assert audit_log.events(colleague, action="delete", subject=theirs.pk)[0]["who"] == "owner"


def test_the_trail_tells_an_owner_what_others_did_and_holds_no_values(
    signed_in, user, colleague, admin, team, complete
):
    share(user, complete, team, Role.REVIEWER)
    signed_in(colleague).get(f"/jobs/{complete.pk}/files/links.csv").getvalue()
    decisions.answer(colleague, complete, 0, 1, "same")
    subjects.rename(user, complete, "=1+1")
    subjects.delete(user, complete)

    text = signed_in(user).get("/audit/audit.csv").getvalue().decode("utf-8-sig")
    lines = list(csv.DictReader(io.StringIO(text)))
    assert [(line["who"], line["action"]) for line in reversed(lines)] == [
        ("owner", "upload"),
        ("owner", "create"),
        ("owner", "run"),
        ("owner", "share"),
        ("colleague", "download"),
        ("colleague", "decide"),
        ("owner", "rename"),
        ("owner", "delete"),
        ("owner", "download"),
    ]
    assert lines[1]["name"] == "'=1+1"
    assert "Meyer" not in text
    assert [event["action"] for event in audit_log.events(colleague)] == ["decide", "download"]
    page = signed_in(admin).get("/audit/", {"action": "download", "q": "COLLEAGUE"})
    assert [event["detail"] for event in page.context["page"]] == ["links.csv"]
