"""A dataset's quality check, which a worker makes on request.

The findings belong to a task of the dataset's, and hold no value. They are named after the rows' file, so
they no longer count once an erasure has replaced that.
"""

import hashlib
from contextlib import suppress

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction

from core import queue, storage
from core.models import Role, Task, audit
from datasets.models import Dataset
from datasets.services import store
from datasets.services.inference import likely_id
from linkwright.errors import InputError
from linkwright.quality.findings import VERSION, Findings
from linkwright.tables.slices import read_column


@transaction.atomic
def ask(user: User, dataset: Dataset) -> None:
    """It does nothing if the dataset has been checked, or is being checked."""
    dataset.lock(user, Role.VIEWER)
    if not (dataset.is_ready and dataset.rows):
        raise InputError(f"{dataset.name} has no rows to check.")
    if is_running(dataset) or findings_of(dataset):
        return
    queue.withdraw(dataset)
    Dataset.objects.filter(pk=dataset.pk).update(error="")
    queue.enqueue(dataset, Task.Step.QUALITY, small=dataset.is_small)
    audit(user, "check quality", dataset)


def record_failure(dataset: Dataset, reason: str) -> None:
    """The dataset stays ready, and only its Quality page shows the error."""
    queue.withdraw(dataset)
    dataset.error = reason
    dataset.save(update_fields=["error"])


def is_running(dataset: Dataset) -> bool:
    return queue.is_pending(dataset, Task.Step.QUALITY)


def file_name(dataset: Dataset) -> str:
    return f"quality-{VERSION}-{hashlib.sha256(dataset.parquet.encode()).hexdigest()[:16]}.npz"


def findings_of(dataset: Dataset) -> Findings | None:
    if (task := queue.task_of(dataset, Task.Step.QUALITY)) and task.state == Task.State.DONE:
        with suppress(FileNotFoundError), storage.open_file(f"{task.folder}/{file_name(dataset)}") as file:
            return Findings.load(file)
    return None


def table_of(dataset: Dataset, findings: Findings, name: str) -> pa.Table:
    with store.open_rows(dataset) as file:
        return findings.table(name, lambda column: read_column(file, column), likely_id(dataset))
