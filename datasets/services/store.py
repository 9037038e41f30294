"""Adding, reading and deleting datasets. Each change checks the user's role and is audited.

What the user can put right is raised as an `InputError`, and what isn't theirs as `NotFound`.
"""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import IO
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from core import queue, storage
from core.models import NAME_LENGTH, Owned, PendingDeletion, Role, Task, audit
from core.services.subjects import delete_unchecked, tidy_name
from datasets.models import Dataset
from linkwright.errors import InputError
from linkwright.tables.cells import gathered
from linkwright.tables.table import Table

_MAX_COMPARED = 10  # Earlier uploads of the very same size, which a request reads until they differ.


def add(
    user: User,
    file: File,
    *,
    name: str = "",
    kind: str = Dataset.Kind.ROWS,
    sheet: str = "",
    header_row: int | None = None,
    encoding: str = "",
    sources: Iterable[Dataset] = (),
    made_from: Iterable[Owned] = (),
) -> Dataset:
    """Store a file and have a worker read it.

    `sources` are the datasets that its values came from, and `made_from` is what the user saw them in.
    """
    file_name = tidy_name((file.name or "upload")[-NAME_LENGTH:])
    name = tidy_name(name.strip() or file_name)
    dataset = Dataset(owner=user, name=name, kind=kind, file_name=file_name, size=file.size)
    dataset.sheet = sheet.replace("\0", "")[:NAME_LENGTH]
    dataset.header_row, dataset.encoding = header_row, encoding
    # Should the server die while saving, the reconciler removes the half-saved file.
    unfinished = PendingDeletion.objects.create(folder=dataset.folder, due=Now() + timedelta(days=1))
    try:
        storage.save(dataset.upload, file)
    except OSError as error:
        storage.remove(dataset.folder)
        if storage.is_disk_full(error):
            raise InputError(storage.DISK_FULL) from None
        raise
    with transaction.atomic():
        unfinished.delete()
        start_reading(dataset)
        dataset.sources.set(sources)
        dataset.derive_from(user, made_from)
        audit(user, "upload", dataset)
    return dataset


def earlier_upload(user: User, file: File, kind: str) -> Dataset | None:
    """Return the newest of the user's own datasets that was read from the same bytes, if there is one."""
    uploads = Dataset.for_user(user, Role.OWNER).filter(kind=kind, recipe={}, upload_removed=False)
    for dataset in uploads.filter(size=file.size).exclude(status=Dataset.Status.FAILED)[:_MAX_COMPARED]:
        with suppress(OSError), storage.open_file(dataset.upload) as stored:
            if all(chunk == stored.read(len(chunk)) for chunk in file.chunks()):
                return dataset
    return None


@transaction.atomic
def record_upload_again(user: User, dataset: Dataset) -> None:
    """Audit that the dataset stands in for a new upload of its file. Its retention counts from now."""
    dataset.lock(user, Role.OWNER)
    audit(user, "upload again", dataset)


def add_table(user: User, cells: pa.Table, *, name: str, kind: str = Dataset.Kind.ROWS) -> Dataset:
    """`add` for rows that are already in memory, such as generated ones."""
    with tempfile.TemporaryFile() as file:
        pq.write_table(cells, file)
        return add(user, File(file, f"{name}.parquet"), name=name, kind=kind)


@transaction.atomic
def choose_sheet(user: User, dataset: Dataset, sheet: str) -> None:
    dataset.lock(user, Role.EDITOR)
    if dataset.status not in (Dataset.Status.CHOOSE_SHEET, Dataset.Status.FAILED):
        raise InputError("A sheet has been chosen already. Upload the workbook again to use another.")
    if sheet not in dataset.sheets:
        raise InputError(f"Choose one of these sheets: {', '.join(dataset.sheets)}.")
    dataset.sheet = sheet
    start_reading(dataset)
    audit(user, "choose sheet", dataset)


def start_reading(dataset: Dataset) -> None:
    """Within a transaction, queue the task that reads it. It checks no role."""
    dataset.status, dataset.progress, dataset.error = Dataset.Status.READING, 0, ""
    dataset.save()
    queue.enqueue(dataset, Task.Step.READ, small=dataset.is_small)


@transaction.atomic
def attach_truth(user: User, dataset: Dataset, truth: Dataset | None) -> None:
    dataset.lock(user, Role.EDITOR)
    if truth == dataset.truth:
        return
    if truth and truth.kind != Dataset.Kind.TRUTH:
        raise InputError(f"{truth.name} is no truth file. Upload one with `kind` set to truth.")
    dataset.truth = truth and Dataset.get_for(user, truth.pk, Role.VIEWER)
    dataset.save(update_fields=["truth"])
    audit(user, "attach truth" if truth else "detach truth", dataset)


def discard_upload(dataset: Dataset) -> None:
    """Within a transaction, give up a ready dataset's file as it came. Its rows stay. It checks no role."""
    if dataset.has_upload:
        storage.discard(dataset.upload)
        Dataset.objects.filter(pk=dataset.pk).update(upload_removed=True)


def open_rows(dataset: Dataset) -> IO[bytes]:
    """A ready dataset's Parquet file, for `linkwright.tables.slices`. Close it after use."""
    dataset.require_ready()
    return storage.open_file(dataset.parquet)


def load(dataset: Dataset) -> Table:
    """All rows, in memory or spilled. Pages read slices instead."""
    dataset.require_ready()
    with storage.local_file(dataset.parquet) as path, pq.ParquetFile(path) as file:
        cells = gathered(file.iter_batches(), file.schema_arrow.names)
        return Table(dataset.name, cells, tuple(dataset.reading.get("notes", ())))


def not_erased(dataset: Dataset) -> np.ndarray:
    """A flag for each row. Emptied ones keep their place for the dataset's jobs, and go into no list."""
    return ~np.isin(np.arange(dataset.rows), dataset.erased_rows)


def load_not_erased(dataset: Dataset) -> Table:
    table = load(dataset)
    return replace(table, cells=table.cells.filter(not_erased(dataset))) if dataset.erased_rows else table


def dependents(dataset: Dataset, *, keep_lists: bool = False) -> list[Owned]:
    """The jobs and datasets that hold this one's values and are deleted with it, whoever owns them.

    With `keep_lists`, datasets that were saved from a result are spared, and so is all that builds on them.
    A job that is only measured against a truth file holds none of its values, and is no dependent.
    """
    datasets = [dataset]
    jobs: dict[UUID, Owned] = {}
    for source in datasets:  # The list grows while it is walked.
        for derived in source.derived.all():
            if derived not in datasets and not (keep_lists and _is_saved_list(derived)):
                datasets.append(derived)
        jobs |= source.jobs.in_bulk()
    return [*jobs.values(), *datasets[1:]]


def _is_saved_list(derived: Dataset) -> bool:
    """Whether it was saved from a result, as the master list of an update is, and its owner can open it.

    One that was closed when a share ended could never be opened or deleted once its source is gone.
    """
    return not derived.recipe and derived.allows(derived.owner, Role.OWNER)


@transaction.atomic
def delete(user: User, dataset: Dataset, *, keep_lists: bool = False) -> None:
    """Delete a dataset and its `dependents`, with their files. Running jobs stop."""
    dataset.lock(user, Role.OWNER)
    for subject in [*dependents(dataset, keep_lists=keep_lists), dataset]:
        if isinstance(subject, Dataset):
            pass_on_sources(subject)
        delete_unchecked(user, subject)


def pass_on_sources(dataset: Dataset) -> None:
    """A list that outlives this dataset still holds the values of the dataset's own sources."""
    for derived in dataset.derived.all():
        derived.sources.add(*dataset.sources.all())


def usable_rows(user: User) -> QuerySet[Dataset]:
    return Dataset.for_user(user, Role.VIEWER).filter(kind=Dataset.Kind.ROWS, status=Dataset.Status.READY)
