"""The effect of decisions that a job's stored result doesn't hold yet, so that pages show it at once.

A worker still writes the whole result again, and downloads wait for that.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from core import storage
from datasets.services import store
from jobs.models import Job
from jobs.results.files import column_names, open_result
from linkwright.amend.amendment import Amendment, Change, amend
from linkwright.amend.touched import Linkage
from linkwright.core.artifacts import load_scores
from linkwright.core.scores import Scores
from linkwright.errors import InputError
from linkwright.tables.slices import read_column, take_rows
from linkwright.tables.table import Table

log = logging.getLogger(__name__)

# The web server holds about 50 bytes a row for this. A larger job's pages wait for the worker.
MAX_ROWS = 5_000_000


def amendment_of(job: Job) -> Amendment | None:
    """Return None if the stored result is current, or if more than a few decisions have changed since."""
    if not job.is_updating or job.spec_json != job.run.spec_json:
        return None
    if job.summary["tables"]["entities"] > MAX_ROWS:
        return None
    # A page asks many times. Kept on the instance, the answer lasts for one request.
    known = job.__dict__.setdefault("_amendments", {})
    state = job.run.result_folder, job.revision
    if state not in known:
        with open_result(job, "decisions.parquet") as file:
            stored = pq.ParquetFile(file).read()
        change = Change.between(stored, list(job.decisions.values_list("answer_json", flat=True)))
        added = tuple(str(change.current[at]) for at in change.added)
        known[state] = _amend(_CacheKey(state, added, tuple(change.withdrawn), job, change))
    return known[state]


def show_amended_counts(job: Job) -> None:
    """Put today's counts in the summary of this instance, which must not be saved afterwards."""
    if amendment := amendment_of(job):
        counts = job.summary["counts"]
        changed = {name: counts[name] + more for name, more in amendment.counts.items()}
        job.summary["counts"] = counts | changed


@dataclass(frozen=True)
class _CacheKey:
    """What requests must share to share an amendment. A revision alone may have been rolled back."""

    state: tuple[str, int]  # The result's folder, and the job's revision.
    added: tuple[str, ...]
    withdrawn: tuple[int, ...]
    job: Job = field(compare=False)
    change: Change = field(compare=False)


@lru_cache(maxsize=4)
def _amend(key: _CacheKey) -> Amendment | None:
    job = key.job

    def fetch(source: int, rows: np.ndarray) -> Table:
        with store.open_rows(job.sources[source]) as file:
            return Table(job.sources[source].name, take_rows(file, rows))

    stored = _Stored(job)
    entities, keys = stored.column("entities", "#entity"), stored.column("entities", "#key")
    linkage = Linkage(_scores(job.run.scores_file), entities, keys)
    edits = [each.edit for each in job.edits.all()]
    try:
        return amend(job.resolved_spec.replace(outputs=()), stored, linkage, key.change, fetch, edits)
    except InputError as error:  # A setting can suit a whole file, and not these few rows of it.
        log.info("Job %s waits for its whole result (%s).", job.pk, type(error).__name__)
        return None


@lru_cache(maxsize=2)
def _scores(name: str) -> Scores:
    with storage.open_file(name) as file:
        return load_scores(file, pairs_only=True)


@dataclass(frozen=True)
class _Stored:
    job: Job

    @property
    def summary(self) -> Mapping[str, Any]:
        return self.job.summary

    def column(self, table: str, name: str) -> np.ndarray:
        return _numbers(f"{self.job.run.result_folder}/{table}.parquet", name)

    def column_names(self, table: str) -> list[str]:
        return column_names(self.job, table)


@lru_cache(maxsize=12)  # An amendment reads nine columns.
def _numbers(file_name: str, column: str) -> np.ndarray:
    with storage.open_file(file_name) as file:
        return read_column(file, column).to_numpy()
