"""Lines of a complete job's stored tables. `linkwright.results.stored_tables` says what each holds.

Decisions that the stored result doesn't hold yet are laid over it: see `jobs.results.amendment`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import NotFound
from jobs.models import Job
from jobs.results.amendment import amendment_of
from jobs.results.files import open_result
from linkwright.amend.patches import Patch
from linkwright.tables.cells import whole
from linkwright.tables.slices import read_column, take_rows

_AMENDED = {"entities", "members", "merged", "sources", "lost", "links", "decisions"}


def _patch(job: Job, table: str) -> Patch:
    amendment = amendment_of(job) if table in _AMENDED else None
    return amendment.tables[table] if amendment else Patch(job.summary["tables"][table])


def line_count(job: Job, table: str) -> int:
    """How many line numbers there are. While the result is updated, a few may not be `live_lines`."""
    # No decision changes the number of rows, so recording one never waits for an amendment.
    return job.summary["tables"][table] if table == "entities" else _patch(job, table).count


def live_count(job: Job, table: str) -> int:
    """How many lines the table will have once the worker has stored it again."""
    amendment = amendment_of(job)
    patch = amendment.tables.get(table) if amendment else None
    return patch.count - len(patch.gone) if patch else job.summary["tables"][table]


def live_lines(job: Job, table: str) -> range | np.ndarray:
    """The lines that a listing shows."""
    lines, amendment = range(line_count(job, table)), amendment_of(job)
    gone = amendment.tables[table].gone if amendment and table in amendment.tables else None
    return np.delete(np.arange(len(lines)), list(gone)) if gone else lines


def take_lines(
    job: Job, table: str, lines: Sequence[int], columns: list[str] | None = None
) -> list[dict[str, Any]]:
    patch, stored = _patch(job, table), job.summary["tables"][table]
    with open_result(job, f"{table}.parquet") as file:
        taken = take_rows(file, [line for line in lines if line not in range(stored, patch.count)], columns)
    old, found = iter(taken.to_pylist()), []
    for line in lines:
        values = next(old) if line < stored else dict.fromkeys(taken.column_names)
        patched = patch.lines.get(line, {})
        # A first decision adds the reviewer's columns, which a table shows for all its lines or for none.
        is_wanted = (name for name in patched if name in values or (columns is None and table == "links"))
        found.append(values | {name: patched[name] for name in is_wanted})
    return found


def entity_of(job: Job, row: int) -> int:
    """The line in `members` of a row that an address names."""
    if row >= line_count(job, "entities"):
        raise NotFound
    return take_lines(job, "entities", [row], ["#entity"])[0]["#entity"]


def whole_column(job: Job, table: str, name: str) -> pa.Array:
    """One column, with a cell for each of the table's line numbers."""
    patch = _patch(job, table)
    with open_result(job, f"{table}.parquet") as file:
        column = whole(read_column(file, name))
    new = {
        line: values.get(name)
        for line, values in patch.lines.items()
        if name in values or line >= len(column)
    }
    if not new:
        return column
    places = np.arange(patch.count)
    places[list(new)] = len(column) + np.arange(len(new))
    return pa.concat_arrays([column, pa.array(new.values(), column.type)]).take(places)


def lines_where(
    job: Job, table: str, wanted: Mapping[str, Sequence[int]], *, either: bool = False
) -> list[int]:
    """The lines in which each of these columns of numbers (or `either` of them) holds one of its values."""
    found, start, enough = [], 0, np.any if either else np.all
    with open_result(job, f"{table}.parquet") as file:
        parquet = pq.ParquetFile(file)
        for group in range(parquet.num_row_groups):
            about = parquet.metadata.row_group(group)
            if enough([_may_hold(about.column(parquet.schema.names.index(n)), v) for n, v in wanted.items()]):
                piece = parquet.read_row_group(group, list(wanted))
                holding = [np.isin(piece[name].to_numpy(), values) for name, values in wanted.items()]
                found += (start + np.flatnonzero(enough(holding, axis=0))).tolist()
            start += about.num_rows
    patch = _patch(job, table)
    patched = {line: values for line, values in patch.lines.items() if wanted.keys() <= values.keys()}
    holding_now = {
        line for line, values in patched.items() if enough([values[n] in v for n, v in wanted.items()])
    }
    return sorted((set(found) - patched.keys() | holding_now) - patch.gone)


def _may_hold(column: pq.ColumnChunkMetaData, values: Sequence[int]) -> bool:
    """In a table that is sorted by this column, its range rules out nearly every row group."""
    known = column.statistics
    return known is None or not known.has_min_max or any(known.min <= value <= known.max for value in values)
