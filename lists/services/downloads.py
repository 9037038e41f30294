"""The files that a list offers. A short list's are made within the request, and a long one's by a worker."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponseBase

from core import storage
from core.errors import NotFound
from core.models import Role, audit
from core.services.downloads import FORMATS, table_response, tables_response
from datasets.models import Dataset
from datasets.services import store as datasets
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.lists import ListInfo
from linkwright.results.downloads import DOWNLOADS
from linkwright.tables.column_names import distinct_names
from linkwright.tables.slices import numbered_batches, read_batches, take_rows
from lists.models import List, Operation
from lists.services import exports
from lists.services.stores import store_of

TABLES = {
    "merged": ("The merged list", "One row for each person, company or thing, with its entity_id."),
    "entities": ("The crosswalk", "Each row’s source, its id there, and its entity_id."),
    "retired": ("Retired ids", "Each entity_id that is no longer used, and the one that took its place."),
}
# Those of a job that a list has too. Making one is refused if the list lacks the columns for it.
_FURTHER = (
    "households",
    "mailing",
    "not_mailed",
    "suppressed",
    "unsuppressed",
    "related",
    "merge_plan",
    "sources",
    "lost",
    "decisions",
    "edits",
)
MAX_IN_REQUEST = 20_000  # Records. A table of so many takes about a second to make.


def further_tables(info: ListInfo) -> dict[str, str]:
    """Return the title of each table beyond `TABLES`, by its name."""
    named = zip(SOURCE_NAMES, info.sources, strict=False)
    originals = {
        f"original_{letter}": f"The rows of {each.name}, with entity_id added" for letter, each in named
    }
    if len(info.sources) == 2:
        first, second = (each.name for each in info.sources)
        originals["attached"] = f"The rows of {first}, beside their matches in {second}"
    return originals | {name: DOWNLOADS[name] for name in _FURTHER}


def download_names(info: ListInfo) -> list[str]:
    return [f"{table}.{ending}" for table in [*TABLES, *further_tables(info)] for ending in FORMATS]


@transaction.atomic
def prepare(user: User, kept: List, name: str, earlier: int | None = None) -> Operation | None:
    """Return the export that makes one of `download_names`, or None if the list is too short to need one.

    `earlier` is the export that the user has been waiting for. Changes since then don't hold the download
    up, or a steady stream of puts would for ever.
    """
    kept.lock(user, Role.VIEWER)
    info, table = store_of(kept).info(), name.rpartition(".")[0]
    if name not in download_names(info):
        tables = ", ".join(each for each in download_names(info) if each.endswith(".csv"))
        raise NotFound(f"This list has no such file. It has {tables}, and each as JSON and XLSX.")
    if not info.sources:
        raise InputError("This list is empty. Load a file into it first.")
    if info.records <= MAX_IN_REQUEST:
        return None
    of_table = kept.operations.filter(kind=Operation.Kind.EXPORT, options__table=table)
    export = of_table.filter(pk=earlier).first() if earlier else None
    if export is None or (export.status == Operation.Status.DONE and not export.result_file):
        return exports.ask_for(user, kept, table)
    if not (export.is_active or export.result_file):
        raise InputError(export.error or "That download was cancelled. Ask for it again.")
    return export


def file_response(
    user: User, kept: List, name: str, export: Operation | None, *, bom: bool
) -> HttpResponseBase:
    """Return a file, and audit it. `export` is what `prepare` returned, once that is done."""
    if export:
        response = _stored_table(export, name, read_batches, bom=bom)
    else:
        table = exports.make_table(kept, store_of(kept), name.rpartition(".")[0])
        response = table_response(table, name, bom=bom)
    audit(user, "download", kept, name)
    return response


def matches_response(user: User, operation: Operation, name: str, *, bom: bool) -> HttpResponseBase:
    """Return a matched file's `matches.csv` or the like, with the file's own columns after the answer."""
    kept = List.get_for(user, operation.list_id, Role.VIEWER)
    dataset = operation.dataset
    if name not in [f"matches.{ending}" for ending in FORMATS] or operation.user_id != user.pk:
        raise NotFound("There is no such file. A matched file has matches.csv, .json and .xlsx.")
    if not (operation.result_file and dataset and dataset.allows(user, Role.VIEWER)):
        raise NotFound("These matches are not there. Match the file again.")
    audit(user, "download", kept, f"{name} of {operation.origin_name}")
    if operation.origin["file"] != dataset.parquet:  # It was read again, and no longer has the matched rows.
        return _stored_table(operation, name, read_batches, bom=bom)
    return _stored_table(
        operation, name, partial(_with_own_columns, dataset, operation.options["id"]), bom=bom
    )


def _with_own_columns(dataset: Dataset, id_column: str | None, matches: IO[bytes]) -> Iterator[pa.Table]:
    """Yield the matches beside the dataset's cells, of which the stored file holds no copy."""
    own = [name for name in dataset.columns if name != id_column]
    rows = np.flatnonzero(datasets.not_erased(dataset))
    with datasets.open_rows(dataset) as file:
        for start, piece in numbered_batches(matches):
            cells = take_rows(file, rows[start : start + len(piece)])
            for name, header in zip(own, distinct_names(own, piece.column_names, " (file)"), strict=True):
                piece = piece.append_column(header, cells[name])
            yield piece


def _stored_table(
    operation: Operation, name: str, read: Callable[[IO[bytes]], Iterator[pa.Table]], *, bom: bool
) -> HttpResponseBase:
    """Return the operation's file, which is `read` and converted a piece at a time."""
    opened = ExitStack()
    file = opened.enter_context(storage.open_file(operation.result_file))
    return tables_response({name.rpartition(".")[0]: lambda: read(file)}, name, bom=bom, opened=opened)
