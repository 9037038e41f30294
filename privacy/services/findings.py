"""Where a person was found, and reading what is there now on behalf of a user."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.crypto import salted_hmac

from core.models import Role
from datasets.models import Dataset
from datasets.services import preview, store
from jobs.models import Job
from linkwright.tables.slices import numbered_batches
from lists.models import List
from lists.services import stores
from privacy.services import in_lists

Cells = dict[str, str]
Place = tuple[str, int | str]  # A dataset's id and a row, or a list's id and an entity's.

OTHER_SHEETS = "The other sheets of its file were not searched."


@dataclass(frozen=True)
class Finding:
    """One row of a dataset, or one entity of a list."""

    subject: str  # The dataset's or list's id.
    key: int | str  # The row's number from 0, or the entity's id.
    person: int  # Findings with the same number are linked, or are copies of each other.
    why: str
    is_sure: bool  # False: it is offered, but may be a relative's, or better kept.
    digest: str  # Of its values when it was found, so that nothing else is ever erased in its place.


@dataclass(frozen=True)
class Held:
    """A finding with what it holds now."""

    number: int  # Its position among the request's findings.
    finding: Finding
    subject: Dataset | List
    records: list[Cells]  # A dataset's one row, or all of a list entity's.
    may_erase: bool

    @property
    def place(self) -> str:
        key = self.finding.key
        return f"row {key + 1:,}" if isinstance(key, int) else key


class Visible:
    """What one user may see, by id. Whoever sees a job's result sees the rows of its datasets there."""

    def __init__(self, user: User) -> None:
        self.user = user

    def may_edit(self, subject: Dataset | List) -> bool:
        return subject.allows(self.user, Role.EDITOR)

    @cached_property
    def jobs(self) -> list[Job]:
        """Those that have a result, to read and never to save. One that is running again has its last."""
        jobs = list(Job.for_user(self.user, Role.VIEWER).prefetch_related("inputs__dataset"))
        for job in jobs:
            job.current_run = job.run_with_result
        return [job for job in jobs if job.current_run]

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        shared = Dataset.for_user(self.user, Role.VIEWER).values("pk")
        of_jobs = {dataset.pk for job in self.jobs for dataset in job.sources}
        seen = Dataset.objects.filter(Q(pk__in=shared) | Q(pk__in=of_jobs))
        return {str(each.pk): each for each in seen}

    @cached_property
    def readable(self) -> dict[str, Dataset]:
        """The datasets that have rows to search."""
        return {pk: each for pk, each in self.datasets.items() if each.is_ready and each.kind == "rows"}

    @cached_property
    def lists(self) -> dict[str, List]:
        return {str(each.pk): each for each in List.for_user(self.user, Role.VIEWER).filter(is_ready=True)}

    @property
    def searchable(self) -> dict[str, Dataset | List]:
        return {**self.readable, **self.lists}

    def pieces(self, subject: str) -> Iterator[tuple[np.ndarray, pa.Table]]:
        """Yield all rows of a dataset or records of a list, a piece at a time, with the key of each."""
        if kept := self.lists.get(subject):
            for entity_ids, cells in stores.store_of(kept).scan():
                yield entity_ids.to_numpy(zero_copy_only=False), cells
            return
        with store.open_rows(self.readable[subject]) as file:
            for start, cells in numbered_batches(file):
                yield np.arange(start, start + len(cells)), cells

    def read(self, subject: str, keys: Sequence[Any]) -> dict[Any, list[Cells]]:
        """Return the records at these places. What is gone or out of reach is left out."""
        if dataset := self.readable.get(subject):
            rows = [row for row in keys if row < dataset.rows]
            return {row: [cells] for row, cells in zip(rows, preview.take(dataset, rows), strict=True)}
        if kept := self.lists.get(subject):
            return {key: records for key in keys if (records := in_lists.records_of(kept, key))}
        return {}

    def held(self, findings: Sequence[Mapping[str, Any]], numbers: Iterable[int] | None = None) -> list[Held]:
        """Return those of a request's findings that the user still sees, and that have not changed."""
        by_subject: dict[str, dict[int, Finding]] = defaultdict(dict)
        for number in range(len(findings)) if numbers is None else numbers:
            by_subject[findings[number]["subject"]][number] = Finding(**findings[number])
        held = []
        for pk, wanted in by_subject.items():
            records = self.read(pk, [finding.key for finding in wanted.values()])
            if not records:
                continue
            subject = self.readable.get(pk) or self.lists[pk]
            may_erase = self.may_edit(subject)
            held += [
                Held(number, finding, subject, records[finding.key], may_erase)
                for number, finding in wanted.items()
                if digest_of(records.get(finding.key, [])) == finding.digest
            ]
        return sorted(held, key=lambda each: each.number)


def digest_of(records: Iterable[Cells]) -> str:
    content = repr(sorted(sorted(cells.items()) for cells in records))
    return salted_hmac(__name__, content, algorithm="sha256").hexdigest()[:16]


def job_rows(job: Job, rows: Mapping[str, Iterable[int]]) -> dict[int, tuple[str, int]]:
    """Return the datasets' `rows` that the job has, as (dataset, row), by their number in the job."""
    numbered: dict[int, tuple[str, int]] = {}
    start = 0
    for dataset in job.sources:
        numbered |= {start + row: (str(dataset.pk), row) for row in rows.get(str(dataset.pk), ())}
        start += dataset.rows
    return numbered


def dataset_row(job: Job, number: int) -> tuple[str, int]:
    """Return the dataset and row that have this number in the job."""
    for dataset in job.sources:
        if number < dataset.rows:
            break
        number -= dataset.rows
    return str(dataset.pk), number


def dataset_rows(held: Iterable[Held]) -> dict[str, list[int]]:
    """Return the rows among these, by their dataset's id."""
    rows = defaultdict(list)
    for each in held:
        if isinstance(each.finding.key, int):
            rows[each.finding.subject].append(each.finding.key)
    return dict(rows)
