"""Lines of a complete job's stored tables. `linkwright.results.stored` says what each holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from jobs.models import Job
from jobs.results.files import open_result
from linkwright.tables.slices import take_rows


def line_count(job: Job, table: str) -> int:
    return job.summary["tables"][table]


def take_lines(
    job: Job, table: str, lines: Sequence[int], columns: list[str] | None = None
) -> list[dict[str, Any]]:
    with open_result(job, f"{table}.parquet") as file:
        return take_rows(file, lines, columns).to_pylist()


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
    return found


def _may_hold(column: pq.ColumnChunkMetaData, values: Sequence[int]) -> bool:
    """In a table that is sorted by this column, its range rules out nearly every row group."""
    known = column.statistics
    return known is None or not known.has_min_max or any(known.min <= value <= known.max for value in values)
