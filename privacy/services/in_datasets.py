"""Erasing rows of a dataset. They are emptied and not removed, so that every other row keeps its number."""

import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.db.models import Q
from django.db.models.functions import Now

from core import queue, storage
from core.models import PendingDeletion
from datasets.models import Dataset
from datasets.services import preview, store
from datasets.services.inference import id_columns, likely_id
from jobs.models import Job
from linkwright.tables.cells import TEXT, whole
from linkwright.tables.profile import profile
from linkwright.tables.slices import numbered_batches
from linkwright.tables.table import name_key
from linkwright.tables.write import parquet_writer
from linkwright.text.redaction import ENTITY_ID
from privacy.services.links import rows_with

Changes = dict[int, dict[str, str]]  # New cells, by row and column.

_ROWS_FILE = "rows.parquet"
_COUNTER = re.compile(r"\d{1,6}")  # An id that only counts rows says nothing about a person.
_PAIR_COLUMNS = ("id_a", "id_b")


class Changed(Exception):
    """A dataset or job changed after its new files were made from it."""


@dataclass(frozen=True)
class Rewritten:
    """A dataset's new rows, stored beside its old ones until `swap` makes them count."""

    dataset: Dataset  # As it was when they were made.
    folder: str
    profile: list[dict[str, Any]]


class ReplacementIds:
    """Random ids for the emptied rows, since a job needs one in each. One old id always gets the same."""

    def __init__(self) -> None:
        self._new_ids: dict[str, str] = defaultdict(lambda: f"erased-{secrets.token_hex(6)}")
        self._replaced: dict[Any, set[str]] = defaultdict(set)  # The old ids, by dataset.

    def emptied(self, dataset: Dataset, rows: list[int]) -> Changes:
        """Return what the rows hold once they are erased: an id, and an entity id if they had one."""
        ids = _ids_of(dataset)

        def left_of(column: str, cell: str) -> str:
            # An update makes its new entities' ids from all of the master list's.
            if column == "entity_id" and ENTITY_ID.fullmatch(cell):
                return cell
            if column not in ids:
                return ""
            if _COUNTER.fullmatch(cell.strip()):
                return cell
            self._replaced[dataset.pk].add(cell.strip())
            return self._new_ids[cell.strip()]

        lines = zip(rows, preview.take(dataset, rows), strict=True)
        return {
            row: {column: left_of(column, cell) for column, cell in cells.items()} for row, cells in lines
        }

    def renamed(self, pairs: Dataset, emptied: dict[Dataset, Changes]) -> Changes:
        """Return the changes to a table of pairs, such as a truth, that names erased rows by their ids."""
        changes: Changes = defaultdict(dict)
        for side, column in enumerate(_pair_columns(pairs)):
            named = _named_by(pairs, side)
            ids = {each for dataset in named for each in self._replaced[dataset.pk]}
            for dataset in named:  # In another file, the same id is someone else's.
                for name in _ids_of(dataset) if ids else ():
                    with store.open_rows(dataset) as file:
                        holders = rows_with(file, name, ids)
                        ids -= {cell for row, cell in holders if row not in emptied.get(dataset, ())}
            with store.open_rows(pairs) as file:
                for row, cell in rows_with(file, column, ids):
                    changes[row][column] = self._new_ids[cell]
        return dict(changes)


def _ids_of(dataset: Dataset) -> set[str]:
    """Return the columns by which any job knows the dataset's rows, or a new job would."""
    names = {likely_id(dataset)}
    for job in dataset.jobs.all():
        specs = [job.spec_json, *job.runs.values_list("resolved_spec_json", flat=True)]
        for spec in specs:
            names |= {spec.get("id_a"), spec.get("id_b"), *spec.get("more_ids", ())}
    keys = {name_key(name) for name in names if name}
    return {column for column in id_columns(dataset) if name_key(column) in keys}


def pair_tables_of(datasets: Iterable[Dataset]) -> list[Dataset]:
    """Return the truths and saved links that may name rows of these datasets."""
    datasets = list(datasets)
    truths = [each.truth_id for each in datasets if each.truth_id]
    related = Q(pk__in=truths) | Q(sources__in=datasets) | Q(jobs_as_truth__input_datasets__in=datasets)
    ready = Dataset.objects.filter(pk__in=Dataset.objects.filter(related).values("pk"), status="ready")
    return [each for each in ready if _pair_columns(each)]


def _pair_columns(dataset: Dataset) -> list[str]:
    spelt = {name_key(column): column for column in dataset.columns}
    found = [spelt.get(name_key(name), "") for name in _PAIR_COLUMNS]
    return found if all(found) else []


def _named_by(pairs: Dataset, side: int) -> set[Dataset]:
    """Return the datasets whose ids `id_a` (side 0) or `id_b` (side 1) may hold."""
    uses = [job.sources for job in Job.objects.filter(truth=pairs)]
    named = {dataset for sources in uses for dataset in ([sources[side]] if len(sources) == 2 else sources)}
    attached = {*Dataset.objects.filter(truth=pairs), *pairs.sources.all()}
    return {each for each in named | attached.difference(*uses) if each.is_ready}


def with_changes(table: pa.Table, changes: Changes, start: int = 0) -> pa.Table:
    """Return a table of text, whose first row has the number `start`, with these cells changed."""
    here = sorted(row for row in changes if start <= row < start + len(table))
    for position, name in enumerate(table.column_names):
        if rows := [row for row in here if name in changes[row]]:
            mask = np.isin(np.arange(start, start + len(table)), rows)
            new = pa.array([changes[row][name] for row in rows], TEXT)
            cells = pc.replace_with_mask(whole(table.column(position)), pa.array(mask), new)
            table = table.set_column(position, name, cells)
    return table


def stage(folder: str, write: Callable[[Path], None]) -> None:
    """Store the files that `write` puts in a scratch folder. Unless `keep` follows, they expire."""
    PendingDeletion.objects.create(folder=folder, due=Now() + timedelta(days=1))
    with TemporaryDirectory() as scratch:
        write(Path(scratch))
        storage.move_in(Path(scratch), folder)


def keep(folder: str) -> None:
    """Stop a staged folder from expiring. It raises `Changed` if it already has."""
    if not PendingDeletion.objects.filter(folder=folder).delete()[0]:
        raise Changed


def rewrite(dataset: Dataset, changes: Changes, folder_name: str) -> Rewritten:
    """Store the dataset's rows with these changes, a row group at a time."""
    columns: list[dict[str, Any]] = []

    def write(scratch: Path) -> None:
        with (
            store.open_rows(dataset) as file,
            parquet_writer(scratch / _ROWS_FILE, pq.ParquetFile(file).schema_arrow) as append,
        ):
            for start, piece in numbered_batches(file):
                append(with_changes(piece, changes, start))
        columns.extend(asdict(column) for column in profile(scratch / _ROWS_FILE))

    stage(folder := f"{dataset.folder}/{folder_name}", write)
    return Rewritten(dataset, folder, columns)


def swap(new: Rewritten, erased: Iterable[int]) -> None:
    """Within a transaction, make the new rows the dataset's, and give up the file that was uploaded."""
    dataset = Dataset.objects.select_for_update(no_key=True).filter(pk=new.dataset.pk).first()
    if dataset is None or dataset.parquet != new.dataset.parquet:
        raise Changed
    keep(new.folder)
    queue.withdraw(dataset)  # What its tasks wrote, such as a check of its quality, is about the old rows.
    storage.discard(dataset.parquet.rpartition("/")[0])
    dataset.parquet, dataset.profile = f"{new.folder}/{_ROWS_FILE}", new.profile
    dataset.erased_rows = sorted({*dataset.erased_rows, *erased})
    dataset.save()
    store.discard_upload(dataset)
    for made in dataset.derived.filter(status=Dataset.Status.READING).select_for_update(no_key=True):
        queue.withdraw(made)  # A worker may be making it from the old rows.
        store.start_reading(made)
