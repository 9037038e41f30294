"""Uploading in the wizard loses nothing, and a truth can be added last."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from jobs.models import Job
from jobs.services import commands
from tests.examples import PEOPLE
from tests.jobs.test_wizard import Wizard

BROKEN = b"PK\x03\x04 not a workbook"
TRUTH = "id_a,id_b\np1,p2\np3,p4\n"


def upload(wizard, name, content):
    address = wizard.page.request["PATH_INFO"] + "upload/"
    wizard.page = wizard.client.post(address, {"file": SimpleUploadedFile(name, content)}, follow=True)
    return wizard


def visit(wizard, slug=None, query=""):
    """Go to a step, or reload the page."""
    address = wizard.page.wsgi_request.get_full_path()
    if slug:
        address = f"/jobs/{Job.objects.get().pk}/setup/{slug}/{query}"
    wizard.page = wizard.client.get(address, follow=True)
    return wizard


@pytest.fixture
def at_review(client, dataset_of):
    wizard = Wizard(client).send(kind="dedupe").send(dataset=dataset_of().pk).send()
    return wizard.send(**{wizard.line("city").use.name: False})


@pytest.mark.parametrize("slug", ["a", "truth"])
def test_a_broken_upload_changes_nothing(at_review, dataset_of, work, slug):
    visit(at_review, "truth").send(dataset=dataset_of(TRUTH, "truth.csv", "truth").pk)
    before = Job.objects.values().get()
    upload(visit(at_review, slug), "broken.xlsx", BROKEN)
    work()
    assert "Nothing else has changed" in visit(at_review).page.text
    assert Job.objects.values().get() == before
    assert at_review.send("review").slug == "review"
    assert Job.objects.values().get() == before


def test_next_while_a_file_is_being_read_waits_for_it(at_review, work):
    upload(visit(at_review, "a"), "newer.csv", PEOPLE.encode())
    assert "newer.csv was still being read" in at_review.send().page.text
    work()
    assert at_review.send().slug == "method"
    assert Job.objects.get().sources[0].name == "newer.csv"


def test_a_job_is_named_after_the_file_that_it_uses_unless_the_user_named_it(client, dataset_of, work):
    wizard = upload(Wizard(client).send(kind="dedupe"), "broken.xlsx", BROKEN)
    work()
    wizard.send(dataset=dataset_of().pk)
    assert Job.objects.get().name == "Duplicates in people.csv"
    wizard.send("a").send(dataset=dataset_of(name="other.csv").pk)
    assert Job.objects.get().name == "Duplicates in other.csv"
    wizard.send("start").send(name="Mine").send(dataset=dataset_of().pk)
    assert Job.objects.get().name == "Mine"


def test_an_existing_dataset_is_previewed_before_the_job_takes_it(at_review, dataset_of):
    firms = dataset_of("company,town\nAcme Ltd,Bern\n", "firms.csv")
    page = visit(at_review, "a", f"?dataset={firms.pk}").page.text
    assert page.index("Acme Ltd") < page.index("Your datasets")
    assert Job.objects.get().sources[0].name == "people.csv"


@pytest.mark.parametrize(
    ("truth", "ids"),
    [("K7,K7\nK9,K9", ("passport", "passport")), ("1,2\n2,1", (None, "")), ("Meyer,2", ("surname", ""))],
)
@pytest.mark.full
def test_a_truth_that_is_added_last_chooses_the_ids(client, user, dataset_of, work, truth, ids):
    a = dataset_of("passport,surname,city\nK7,Meyer,Bern\nK9,Keller,Bern\nK2,Roth,Chur\n", "a.csv")
    b = dataset_of("passport,surname,city\nK9,Keller,Bern\nK7,Meier,Bern\nK4,Frey,Sion\n", "b.csv")
    wizard = Wizard(client).send(kind="merge").send(dataset=a.pk).send(dataset=b.pk)
    wizard.send(method="tolerance").send().send()
    visit(wizard, "truth").send(dataset=dataset_of(f"id_a,id_b\n{truth}\n", "truth.csv", "truth").pk)
    job = Job.objects.get()
    assert (wizard.slug, job.spec.id_a, job.spec.id_b) == ("review", *ids)
    commands.run(user, job)
    work()
    job.refresh_from_db()
    assert job.is_complete, job.error
    assert job.summary["accuracy"]


def test_a_truth_about_other_rows_is_refused_before_the_run(at_review, dataset_of):
    truth = dataset_of("id_a,id_b\np1,x9\n", "truth.csv", "truth")
    assert "is not an id in people.csv" in visit(at_review, "truth").send(dataset=truth.pk).page.text
    assert Job.objects.get().truth is None


def test_ids_that_no_longer_fit_the_truth_are_noticed_at_the_review(at_review, dataset_of):
    visit(at_review, "truth").send(dataset=dataset_of(TRUTH, "truth.csv", "truth").pk)
    page = visit(at_review, "columns").send(id_a="").page.text
    assert "is not an id in people.csv" in page
    assert "/run/" not in page
