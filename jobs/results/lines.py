"""Lines of a complete job's stored tables. `linkwright.results.stored` says what each holds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from jobs.files import open_result
from jobs.models import Job
from linkwright.tables.slices import read_batches, take_rows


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
    found, start = [], 0
    with open_result(job, f"{table}.parquet") as file:
        for piece in read_batches(file, list(wanted)):
            holding = [np.isin(piece[name].to_numpy(), values) for name, values in wanted.items()]
            found += (start + np.flatnonzero((np.any if either else np.all)(holding, axis=0))).tolist()
            start += len(piece)
    return found
