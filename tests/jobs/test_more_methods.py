import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import Task
from datasets.services import store
from jobs.models import Job
from jobs.services import commands
from linkwright.spec import Spec
from tests.jobs.test_wizard import Wizard

pytestmark = pytest.mark.full


@pytest.fixture
def start(client):
    return lambda dataset: Wizard(client).send(kind="dedupe").send(dataset=dataset.pk)


@pytest.fixture
def finish(user, work):
    def run(job):
        commands.run(user, job)
        work()
        job.refresh_from_db()
        assert job.is_complete, job.error
        return job

    return run


def test_passes_are_counted_by_a_worker_and_again_after_a_change(client, start, dataset_of, work, finish):
    wizard = start(dataset_of()).send("pairs", method="tolerance")
    wizard.send("pairs", **{"pass1": "keys", "pass1-keys-keys": "city", "pass1-canopy-loose": "hidden"})
    job = Job.objects.get()

    def counted():
        address = f"/jobs/{job.pk}/setup/pairs/try/"
        assert client.post(address).context["counted"] is client.post(address).context["counted"] is None
        assert Task.objects.count() == 1
        work()
        return client.post(address).context["counted"]

    assert (first := counted())["pairs"] == 2
    assert {block["value"] for block in first["largest"]} == {"bern", "gdansk"}
    wizard.send("pairs", **{"pass2": "keys", "pass2-keys-keys": "age"})
    assert "no column 'age'" in counted()["refusal"]
    wizard.send("pairs", **{"pass2-keys-keys": "phone"})
    assert counted()["pairs"] == 3
    assert [wizard.send().slug for _ in range(3)] == ["parameters", "columns", "review"]
    assert finish(job).summary["counts"]["comparisons"] == 3


def test_an_extra_step_left_empty_stays_off_the_path(start, dataset_of):
    wizard = start(dataset_of()).send("rules")
    assert wizard.send("back").slug == "method"
    assert wizard.send().slug == "columns"


def test_rules_are_checked_in_the_wizard_and_obeyed(start, dataset_of, finish):
    wizard = start(dataset_of()).send("rules", method="tolerance").send(never_link="age differs")
    assert "no column 'age'" in wizard.form.non_field_errors()[0]
    wizard.send(never_link="given differs", always_link="phone", grouping="transitive").send(level=1).send()
    assert "Never link: given differs" in wizard.page.text
    job = finish(Job.objects.get())
    assert (job.summary["counts"]["links"], job.spec.grouping) == (2, "transitive")


@pytest.mark.parametrize("source", ["file", "job"])
def test_a_learned_model_scores_a_file_whose_columns_are_named_differently(
    client, user, start, people_of, work, finish, source
):
    [people] = people_of(rows=300, households=False)
    taught = finish(commands.create(user, "Taught", Spec(method="fellegi-sunter", id_a="id"), people))
    cells = store.load(people).cells.rename_columns({"surname": "family"})
    new = store.add_table(user, cells.select(cells.column_names[::-1]), name="New")
    work()
    wizard = start(new).send("model")
    assert "not valid JSON" in wizard.send(file=SimpleUploadedFile("model.json", b"{")).page.text
    if source == "file":
        saved = client.get(f"/jobs/{taught.pk}/files/model.json").getvalue()
        wizard.send(file=SimpleUploadedFile("model.json", saved))
    else:
        wizard.send(job=taught.pk, file=None)
    assert wizard.slug == "columns", wizard.form.errors
    assert "The model compares surname" in wizard.send().form.non_field_errors()[0]
    [lost] = [field.name for place in wizard.form.places for field in place.menus if not field.value()]
    assert wizard.send(**{lost: "family"}).slug == "review"
    job = finish(Job.objects.get(input_datasets=new))
    assert job.spec.model.learned == taught.summary["model"]
    assert job.summary["counts"]["links"] == taught.summary["counts"]["links"] > 0
