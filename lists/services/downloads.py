"""The files that a list offers. They are made from its store for each download, so no copy is kept."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from django.http import Http404, HttpResponseBase

from core import storage
from core.models import Role, audit
from datasets.services import store as datasets
from jobs.services.downloads import FORMATS, tables_response
from linkwright.errors import InputError
from linkwright.tables.table import name_key
from lists.models import List, Operation
from lists.services.stores import store_of

TABLES = {
    "merged": ("The merged list", "One row for each person, company or thing, with its entity_id."),
    "entities": ("The crosswalk", "Each row’s source, its id there, and its entity_id."),
    "retired": ("Retired ids", "Each entity_id that is no longer used, and the one that took its place."),
}


def download_names() -> list[str]:
    return [f"{table}.{ending}" for table in TABLES for ending in FORMATS]


def file_response(user: Any, kept: List, name: str, *, bom: bool) -> HttpResponseBase:
    """Return one of `download_names`, and audit it."""
    kept = List.get_for(user, kept.pk, Role.VIEWER)
    if name not in download_names():
        raise Http404(f"This list has no such file. It has: {', '.join(download_names())}.")
    store = store_of(kept)
    if not store.info().sources:
        raise InputError("This list is empty. Load a file into it first.")
    table = store.table(name.rpartition(".")[0])
    audit(user, "download", kept, name)
    return _response(table, name, bom=bom)


def matches_response(user: Any, operation: Operation, name: str, *, bom: bool) -> HttpResponseBase:
    """Return a matched file's `matches.csv` or the like, with the file's own columns after the answer."""
    kept = List.get_for(user, operation.list_id, Role.VIEWER)
    dataset = operation.dataset
    if name not in [f"matches.{ending}" for ending in FORMATS] or operation.user_id != user.pk:
        raise Http404("There is no such file. A matched file has matches.csv, .json and .xlsx.")
    if not (operation.result_file and dataset and dataset.allows(user, Role.VIEWER)):
        raise Http404("These matches are not there. Match the file again.")
    with storage.open_file(operation.result_file) as file:
        matches = pq.ParquetFile(file).read()
    # A dataset that was read again since has other rows than those that were matched.
    if dataset.parquet == operation.origin["file"]:
        matches = _with_columns(matches, datasets.load(dataset).cells, but=operation.options["id"])
    audit(user, "download", kept, f"{name} of {operation.origin_name}")
    return _response(matches, name, bom=bom)


def _with_columns(matches: pa.Table, cells: pa.Table, but: str | None) -> pa.Table:
    taken = {name_key(name) for name in matches.column_names}
    for name in cells.column_names:
        if name != but:
            matches = matches.append_column(
                f"{name} (file)" if name_key(name) in taken else name, cells[name]
            )
    return matches


def _response(table: pa.Table, name: str, *, bom: bool) -> HttpResponseBase:
    return tables_response({name.rpartition(".")[0]: table.slice}, name, bom=bom)
