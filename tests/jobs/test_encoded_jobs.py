"""A job on two encoded files, from the wizard to its result pages."""

import pytest

import linkwright
from jobs.models import Job
from jobs.services import commands, downloads
from linkwright.synth.people import generate_two
from tests.jobs.test_wizard import Wizard

SECRET = "plum kettle harbour 91"


@pytest.fixture
def encoded(dataset_of):
    people = generate_two(200, 200, seed=1, overlap=0.5)

    def of(side, secret=SECRET):
        file = linkwright.encode_table(getattr(people, side).table.cells.to_pandas(), id="id", secret=secret)
        return dataset_of(file.to_csv(index=False), f"{side}.csv").pk

    return of


@pytest.mark.full
def test_the_wizard_asks_for_no_columns_and_the_result_pages_open(client, user, work, encoded):
    wizard = Wizard(client).send(kind="merge").send(dataset=encoded("a")).send(dataset=encoded("b"))
    assert wizard.slug == "review"
    job = Job.objects.get()
    commands.run(user, job)
    work()
    job.refresh_from_db()
    assert job.is_complete, job.error
    pages = ["", "settings/", "pairs/", "pairs/0/200/", "entities/", "rows/0/", "merged/", "review/"]
    pages += ["review/doubt/", "accuracy/", "who-gets-linked/", "costs/", "downloads/", "mailing/"]
    for page in pages:
        assert client.get(f"/jobs/{job.pk}/{page}", follow=True).status_code == 200, page
    assert "clk (as Bloom filters)" in downloads.report(user, job)
    for name in downloads.download_names(job):
        assert downloads.file_response(user, job, name, bom=False).getvalue()


def test_the_wizard_tells_of_a_wrong_secret_before_the_run(client, encoded):
    wizard = Wizard(client).send(kind="merge").send(dataset=encoded("a"))
    assert "different secrets" in wizard.send(dataset=encoded("b", SECRET * 2)).page.text


def test_the_method_goes_back_to_automatic_with_plain_files(client, encoded, dataset_of):
    wizard = Wizard(client).send(kind="dedupe").send(dataset=encoded("a"))
    assert "two at a time" in wizard.page.text
    wizard.page = client.get(f"/jobs/{Job.objects.get().pk}/setup/a/")
    assert wizard.send(dataset=dataset_of().pk).form["method"].value() == "auto"
