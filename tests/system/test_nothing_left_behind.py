"""A deleted dataset's values are gone from the disk and the bucket."""

import sqlite3
import uuid
from contextlib import closing
from unittest import mock

import boto3
import pyarrow as pa
import pytest
from botocore.exceptions import ClientError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from core import storage
from core.models import PendingDeletion
from datasets.models import Dataset
from datasets.services import store
from tests import inside
from tests.stack import Stack
from worker import reconciler

SURNAME = "Zygmuntowiczowna"


def add_dataset():
    dataset = store.add_table(inside.owner(), pa.table({"surname": [SURNAME] * 3}), name="List")
    inside.work()
    return dataset.pk


def delete_dataset(pk):
    store.delete(inside.owner(), Dataset.objects.get(pk=pk))


def delete_while_another_reads(pk):
    """The reader outlasts the first attempt to empty the log."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM datasets_dataset").fetchall()
        with mock.patch("core.write_ahead_log.time") as clock:
            clock.monotonic.return_value, clock.sleep = 0, lambda seconds: reader.rollback()
            delete_dataset(pk)
        assert not reader.in_transaction


def files_that_hold_the_surname(folder):
    return {
        path.name for path in folder.rglob("*") if path.is_file() and SURNAME.encode() in path.read_bytes()
    }


def test_no_file_of_sqlites_holds_a_deleted_value(tmp_path):
    with Stack(tmp_path) as stack:
        stack.serve("--workers", "0")
        pk = stack.call(add_dataset)
        assert any("sqlite3" in name for name in files_that_hold_the_surname(stack.home))
        stack.call(delete_dataset, pk)
        assert files_that_hold_the_surname(stack.home) == set()

        stack.call(delete_while_another_reads, stack.call(add_dataset))
        assert files_that_hold_the_surname(stack.home) == set()


@pytest.fixture
def bucket(db, s3, settings, monkeypatch):
    """This process stores its files in a new bucket. Gives the arguments that name it to boto3."""
    name = uuid.uuid4().hex
    for variable, value in s3.new_bucket(name).items():
        monkeypatch.setenv(variable, value)
    backend = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": name}}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    return {"Bucket": name}


def sweep_now():
    PendingDeletion.objects.update(due="2000-01-01T00:00Z")
    reconciler.sweep()


def test_unfinished_multipart_uploads_go_with_their_folder(bucket):
    client = boto3.Session().client("s3")
    for key in ("datasets/gone/upload.csv", "datasets/gone-not/upload.csv"):
        upload = client.create_multipart_upload(**bucket, Key=key)["UploadId"]
        client.upload_part(**bucket, Key=key, UploadId=upload, PartNumber=1, Body=SURNAME)
    storage.discard("datasets/gone")
    sweep_now()
    left = client.list_multipart_uploads(**bucket)["Uploads"]
    assert [upload["Key"] for upload in left] == ["datasets/gone-not/upload.csv"]


@pytest.fixture
def refused(bucket):
    """The bucket refuses to delete any file whose name has one of this set's endings."""
    endings = set()

    def refuse(params, **_):
        if params["Key"].endswith(tuple(endings)):
            denial = {"Error": {"Code": "AccessDenied"}, "ResponseMetadata": {"HTTPStatusCode": 403}}
            raise ClientError(denial, "DeleteObject")

    default_storage.connection.meta.client.meta.events.register(
        "provide-client-params.s3.DeleteObject", refuse
    )
    return endings


def test_one_refused_delete_holds_up_nothing_else_and_is_tried_again(refused):
    names = ["first/locked", "first/more", "second/file"]
    for name in names:
        storage.save(name, ContentFile(b"x"))
    storage.discard("first", "second")
    refused.add("locked")
    sweep_now()
    assert list(filter(default_storage.exists, names)) == ["first/locked"]
    refused.clear()
    sweep_now()
    assert inside.leftovers() == []


def test_a_dataset_is_deleted_even_while_the_bucket_refuses(refused, django_capture_on_commit_callbacks):
    pk = add_dataset()
    refused.add(".parquet")
    with django_capture_on_commit_callbacks(execute=True):
        delete_dataset(pk)
    refused.clear()
    sweep_now()
    assert inside.leftovers() == []
