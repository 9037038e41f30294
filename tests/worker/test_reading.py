"""Uploads, as a worker reads them."""

import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from datasets.services import rereading, store
from jobs.models import Job
from jobs.services import commands
from linkwright.errors import InputError
from linkwright.spec import Spec


@pytest.fixture
def upload(user, work):
    def read(name, content, **options):
        dataset = store.add(user, SimpleUploadedFile(name, content), **options)
        work()
        dataset.refresh_from_db()
        return dataset

    return read


def test_a_file_is_read_and_profiled(upload):
    dataset = upload("Kunden März.CSV", "id;name\n007;Müller\n008;\n".encode())
    assert (dataset.status, dataset.rows, dataset.columns) == ("ready", 2, ["id", "name"])
    assert [column["filled"] for column in dataset.profile] == [2, 1]
    assert store.load(dataset).cells.to_pydict() == {"id": ["007", "008"], "name": ["Müller", ""]}


def test_a_bad_file_keeps_its_message_and_a_job_that_waited_for_it_gets_the_same(user, work):
    dataset = store.add(user, SimpleUploadedFile("ragged.csv", b"id,name\n1,Ann\n2,Bo\n3,Cy,extra\n4,Di\n"))
    job = commands.create(user, "Waiting", Spec(), dataset)
    commands.run(user, job)
    work()
    dataset.refresh_from_db()
    job.refresh_from_db()
    assert dataset.status == job.status == "failed"
    assert dataset.error == job.error
    assert "ragged.csv, line 4" in dataset.error


def test_a_workbook_with_several_sheets_waits_for_a_choice(upload, user, work):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title in ("Old", "New"):
        sheet = book.create_sheet(title)
        sheet.append(["name", "city"])
        sheet.append([f"{title} Ann", "Oslo"])
    book.save(content)
    dataset = upload("book.xlsx", content.getvalue())
    assert (dataset.status, dataset.sheets) == ("choose-sheet", ["Old", "New"])
    with pytest.raises(InputError, match="Old, New"):
        store.choose_sheet(user, dataset, "Other")
    store.choose_sheet(user, dataset, "New")
    work()
    dataset.refresh_from_db()
    assert store.load(dataset).cells["name"].to_pylist() == ["New Ann"]


def test_the_header_can_be_overruled_until_a_job_uses_the_rows(upload, user, work):
    dataset = upload("names.csv", b"name,city\nAnn,Oslo\n")
    rereading.read_again(user, dataset, header=False)
    work()
    dataset.refresh_from_db()
    assert dataset.rows == 2
    job = commands.create(user, "Uses it", Spec(), dataset)
    Job.objects.update(status="draft", spec_json=Spec(id_a="column_1").model_dump(mode="json"))
    rereading.read_again(user, dataset, header=True)
    work()
    job.refresh_from_db()
    assert job.spec.id_a is None
    Job.objects.update(status="ready")
    with pytest.raises(InputError, match="Jobs use"):
        rereading.read_again(user, dataset, header=True)


def test_truth_is_read_from_json_and_refused_without_its_two_columns(upload):
    oracle = upload("truth.json", b'{"1": ["7", "8"]}', kind="truth")
    assert store.load(oracle).cells.to_pydict() == {"id_a": ["1", "1"], "id_b": ["7", "8"]}
    assert "id_a and id_b" in upload("people.csv", b"name,city,age\nAnn,Oslo,3\n", kind="truth").error
