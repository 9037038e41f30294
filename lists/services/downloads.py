"""The files that a list offers. They are made from its store for each download, so no copy is kept."""

import pyarrow as pa
import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.http import HttpResponseBase

from core import storage
from core.errors import NotFound
from core.models import Role, audit
from core.services.downloads import FORMATS, table_response
from datasets.services import store as datasets
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.lists import ListInfo
from linkwright.results.stored import DOWNLOADS
from linkwright.tables.table import name_key
from lists.models import List, Operation
from lists.services import suppression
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
_SUPPRESSING = ("mailing", "not_mailed", "suppressed", "unsuppressed")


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


def file_response(user: User, kept: List, name: str, *, bom: bool) -> HttpResponseBase:
    """Return one of `download_names`, and audit it."""
    store = store_of(List.get_for(user, kept.pk, Role.VIEWER))
    info = store.info()
    if name not in download_names(info):
        tables = ", ".join(each for each in download_names(info) if each.endswith(".csv"))
        raise NotFound(f"This list has no such file. It has {tables}, and each as JSON and XLSX.")
    if not info.sources:
        raise InputError("This list is empty. Load a file into it first.")
    wanted = name.rpartition(".")[0]
    # The merged list marks the suppressed, unless a deleted suppression list would leave some unmarked.
    is_marked = wanted == "merged" and None not in suppression.datasets_of(kept)
    lists = suppression.tables_of(kept) if is_marked or wanted in _SUPPRESSING else []
    if wanted.endswith("suppressed") and not lists:
        raise InputError("This list has no suppression list. Add one first.")
    table = store.table(wanted, suppress=lists)
    audit(user, "download", kept, name)
    return table_response(table, name, bom=bom)


def matches_response(user: User, operation: Operation, name: str, *, bom: bool) -> HttpResponseBase:
    """Return a matched file's `matches.csv` or the like, with the file's own columns after the answer."""
    kept = List.get_for(user, operation.list_id, Role.VIEWER)
    dataset = operation.dataset
    if name not in [f"matches.{ending}" for ending in FORMATS] or operation.user_id != user.pk:
        raise NotFound("There is no such file. A matched file has matches.csv, .json and .xlsx.")
    if not (operation.result_file and dataset and dataset.allows(user, Role.VIEWER)):
        raise NotFound("These matches are not there. Match the file again.")
    with storage.open_file(operation.result_file) as file:
        matches = pq.ParquetFile(file).read()
    # A dataset that was read again since has other rows than those that were matched.
    if dataset.parquet == operation.origin["file"]:
        matches = _with_columns(matches, datasets.load(dataset).cells, but=operation.options["id"])
    audit(user, "download", kept, f"{name} of {operation.origin_name}")
    return table_response(matches, name, bom=bom)


def _with_columns(matches: pa.Table, cells: pa.Table, but: str | None) -> pa.Table:
    taken = {name_key(name) for name in matches.column_names}
    for name in cells.column_names:
        if name != but:
            matches = matches.append_column(
                f"{name} (file)" if name_key(name) in taken else name, cells[name]
            )
    return matches
