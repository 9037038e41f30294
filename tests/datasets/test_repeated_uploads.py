"""The same file, uploaded twice in the browser."""

import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import Role
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import rereading, store
from jobs.services import commands
from linkwright.spec import Spec
from tests.examples import PEOPLE

SAME = "You uploaded the same file"


def upload(client, content=PEOPLE, name="people.csv", to="/datasets/upload/", **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post(to, {"file": file, **fields}, follow=True)


def test_the_earlier_upload_is_opened_and_no_copy_is_kept(client, dataset_of):
    earlier = dataset_of()
    page = upload(client)
    assert (page.request["PATH_INFO"], SAME in page.text) == (earlier.get_absolute_url(), True)
    assert Dataset.objects.count() == 1


def test_the_wizard_does_not_link_a_file_with_itself_unawares(client, user, dataset_of):
    job = commands.create(user, "Two", Spec(kind="merge"), earlier := dataset_of(), draft=True)
    page = upload(client, to=f"/jobs/{job.pk}/setup/b/upload/")
    assert (SAME in page.text, page.context["dataset"]) == (True, earlier)
    assert "is in this job already" in client.post(f"/jobs/{job.pk}/setup/b/", {"dataset": earlier.pk}).text


@pytest.mark.parametrize("why", ["another name", "in use"])
def test_a_second_copy_is_whole_and_is_called_one(client, user, dataset_of, work, why):
    earlier = dataset_of()
    if why == "in use":
        commands.create(user, "People", Spec(), earlier)
    page = upload(client, name="people.csv" if why == "in use" else "people (1).csv")
    work()
    assert "as people.csv. This is a second copy" in page.text
    assert store.load(Dataset.objects.exclude(pk=earlier.pk).get()).cells == store.load(earlier).cells


@pytest.mark.parametrize("choice", [{"header_row": 2}, {"header": False}, {"encoding": "Windows-1252"}])
def test_it_is_read_afresh_if_the_earlier_upload_was_read_in_another_way(
    client, user, dataset_of, work, choice
):
    cells = store.load(earlier := dataset_of()).cells
    rereading.read_again(user, earlier, **choice)
    upload(client)
    work()
    assert store.load(Dataset.objects.exclude(pk=earlier.pk).get()).cells == cells


def test_a_workbook_is_stored_again_for_another_sheet(client, work):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet()):
        for row in (["name", "city"], ["Ann", "Leeds"], ["Bob", "York"]):
            sheet.append(row)
    book.save(saved)
    for _ in range(2):
        upload(client, saved.getvalue(), "both.xlsx")
        work()
    assert [each.status for each in Dataset.objects.all()] == ["choose-sheet"] * 2


@pytest.mark.parametrize("differs", ["last byte", "kind", "upload removed"])
def test_another_file_gets_no_notice(client, dataset_of, differs):
    earlier = dataset_of()
    if differs == "upload removed":
        store.discard_upload(earlier)
    content = f"{PEOPLE[:-1]}x" if differs == "last byte" else PEOPLE
    page = upload(client, content, kind="truth" if differs == "kind" else "rows")
    assert (SAME in page.text, Dataset.objects.count()) == (False, 2)


def test_nobody_learns_of_another_owners_file(user, colleague, team, dataset_of, signed_in):
    share(user, dataset_of(name="private.csv"), team, Role.EDITOR)
    page = upload(signed_in(colleague), name="private.csv")
    assert (SAME in page.text, Dataset.objects.filter(owner=colleague).count()) == (False, 1)
