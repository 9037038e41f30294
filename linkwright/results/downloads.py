"""The tables that a user can download, and how each is made from a stored one."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linkwright.core.scope import SOURCE_NAMES
from linkwright.sources.inputs import Inputs

# A result has these only on request.
EXTRA_TABLES = {
    "households": "Each row's household",
    "mailing": "The mailing file",
    "not_mailed": "Who is not in the mailing file, and why",
    "related": "Related companies",
    "merge_plan": "The merge plan",
    "suppressed": "Who is on a suppression list, and why",
    "unsuppressed": "The merged list without those on a suppression list",
    **{f"original_{name}": f"File {name.upper()} with entity_id added" for name in SOURCE_NAMES},
    "edits": "Hand edits",
}
# The tables that a user can download, where the job has them.
DOWNLOADS = {
    "linked": "Linked pairs",
    "links": "Pairs that are linked, in review or ruled out",
    "entities": "Each row's merged id",
    "merged": "The merged list",
    "stats": "The stats table",
    "changes": "The change report",
    "attached": "A with B's columns attached",
    **{f"unmatched_{name}": f"Unmatched rows of {name.upper()}" for name in SOURCE_NAMES},
    "sources": "Where each merged value came from",
    "lost": "Values that are not in the merged list",
    "link_rates": "Who gets linked",
    "draws": "Plausible linkages",
    "decisions": "Review decisions",
    **EXTRA_TABLES,
}
# How many of a table's last columns no download has.
_FOR_PAGES = {"links": 3, "entities": 2, "decisions": 2, "lost": 1, "changes": 1}


def tables_of_outputs(outputs: Iterable[str], sources: int, *, suppresses: bool) -> list[str]:
    """Return the tables that these outputs stand for. Any other name stands for itself."""
    stand_for = {
        "mailing": ["mailing", "not_mailed"],
        "originals": [f"original_{name}" for name in SOURCE_NAMES[:sources]],
    }
    names = [table for output in outputs for table in stand_for.get(output, [output])]
    return list(dict.fromkeys(names + (["suppressed", "unsuppressed"] if suppresses else [])))


def asked_tables(inputs: Inputs, outputs: Iterable[str]) -> list[str]:
    """Return the tables of these outputs, and those of a job's edits and suppression lists."""
    names = [*outputs, *(["edits"] if inputs.edits else [])]
    return tables_of_outputs(names, len(inputs.tables), suppresses=bool(inputs.suppression))


def listed(names: Iterable[str]) -> str:
    """Return the names of downloads for a message, with those of the third and later files cut short."""
    later = {f"unmatched_{name}" for name in SOURCE_NAMES[2:]} | {f"original_{name}" for name in SOURCE_NAMES}
    shown = ", ".join(name for name in names if name not in later)
    return shown.replace("unmatched_b", "unmatched_b and so on")


def stored_table(name: str) -> str:
    """Return the stored table that a download is made from."""
    return "links" if name == "linked" else name


def download_lines(summary: dict[str, Any]) -> dict[str, int]:
    """Return the downloads that a stored result has, with their line counts."""
    lines = summary["tables"] | {"linked": summary["counts"]["links"]}
    return {name: lines[name] for name in DOWNLOADS if name in lines}


def download_columns(name: str, columns: list[str]) -> list[str]:
    return columns[: len(columns) - _FOR_PAGES.get(stored_table(name), 0)]


def as_download(name: str, stored: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
    """Return a download's lines and columns, from all or part of its `stored_table`."""
    if name == "linked":
        stored = stored.filter(pc.equal(stored["decision"], "link"))
    return stored.select(download_columns(name, stored.schema.names))


def download_batches(name: str, file: Path | IO[bytes]) -> Iterator[pa.RecordBatch]:
    """Yield a download from its `stored_table`, in at least one batch."""
    with pq.ParquetFile(file, pre_buffer=False) as stored:  # Or Arrow fetches the whole file ahead.
        if not stored.metadata.num_rows:
            yield as_download(name, pa.RecordBatch.from_pylist([], stored.schema_arrow))
        for batch in stored.iter_batches():
            yield as_download(name, batch)
