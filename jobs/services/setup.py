"""A job's settings and datasets before they are saved, as the wizard and the REST API work on them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.core.cache import cache

from core.services import subjects
from datasets.models import Dataset
from datasets.services import preview
from datasets.services.inference import truth_for, visible_truth, without_column_names
from jobs.models import SMALL_ROWS, Job
from jobs.results.inputs import JobSnapshot, rows_only
from jobs.services import commands
from linkwright import pipeline
from linkwright.clk.files import ID, is_encoded
from linkwright.core.pairs import NO_PAIRS
from linkwright.core.scope import SOURCE_NAMES
from linkwright.methods import METHODS, uses_job_metric
from linkwright.methods.encoded import ENCODED
from linkwright.methods.method import Method
from linkwright.schema.schema import ColumnChoice, read_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

UNTITLED = "Untitled job"


def default_name(sources: Sequence[Dataset]) -> str:
    if not sources:
        return UNTITLED
    *others, last = (dataset.name for dataset in sources)
    return subjects.tidy_name(f"{', '.join(others)} and {last}" if others else f"Duplicates in {last}")


@dataclass(frozen=True)
class Setup:
    name: str = UNTITLED
    spec: Spec = field(default_factory=lambda: Spec(kind="dedupe"))
    sources: tuple[Dataset, ...] = ()
    truth: Dataset | None = None
    draft: bool = True  # The user has yet to see the columns that go with these datasets.

    @classmethod
    def of(cls, job: Job) -> "Setup":
        is_draft = job.status == Job.Status.DRAFT
        return cls(job.name, job.spec, tuple(job.sources), job.truth, is_draft).with_kind()

    def save(self, user: User, job: Job) -> None:
        if self != Setup.of(job):
            truth = self.truth if self.truth == job.truth else visible_truth(user, self.truth)
            commands.edit(user, job, self.name, self.spec, *self.sources, truth=truth, draft=self.draft)

    def with_spec(self, **changes: Any) -> "Setup":
        return replace(self, spec=self.spec.replace(**changes))

    def with_kind(self) -> "Setup":
        """Return the setup with the kind of job that its datasets imply, if its spec leaves that open."""
        return self.with_spec(kind=self.spec.kind or ("merge" if len(self.sources) > 1 else "dedupe"))

    def with_sources(self, *sources: Dataset) -> "Setup":
        """Return the setup on other datasets, whose columns and truth are chosen afresh."""
        is_whole = len(sources) >= (1 if self.spec.kind == "dedupe" else 2)
        name = self.name
        if self.has_default_name:
            name = default_name(sources) if is_whole else UNTITLED
        if sources == self.sources:
            return replace(self, name=name)
        # What was said of a file's duplicates holds as long as the file keeps its place.
        places = zip(SOURCE_NAMES, self.sources, sources, strict=False)
        kept = [letter for letter, old, new in places if old == new]
        spec = without_column_names(self.spec).replace(
            unique=[letter for letter in self.spec.unique if letter in kept],
            has_duplicates=[letter for letter in self.spec.has_duplicates if letter in kept],
        )
        truth = truth_for(*sources) if is_whole else None
        if sources and is_encoded(sources[0].columns):  # There is nothing to choose in such files.
            spec = spec.replace(method=ENCODED.name, model=None, id_a=ID)
            return Setup(name, spec, sources, truth, draft=not is_whole)
        if self.is_encoded and self.sources:
            spec = spec.replace(method=Spec().method)
        return Setup(name, spec, sources, truth)

    @property
    def is_encoded(self) -> bool:
        return self.spec.method.name == ENCODED.name

    @property
    def has_default_name(self) -> bool:
        """Whether the job is named after its datasets, and so is renamed when they change."""
        return self.name in (UNTITLED, default_name(self.sources))

    @property
    def datasets(self) -> list[Dataset]:
        """Its sources and any truth."""
        return [*self.sources, self.truth] if self.truth else list(self.sources)

    @property
    def is_small(self) -> bool:
        """Whether a page can afford to load all its rows. The datasets must be ready."""
        return all(dataset.rows <= SMALL_ROWS for dataset in self.datasets)

    @property
    def method(self) -> Method:
        return METHODS[self.spec.method.name]

    @property
    def uses_metrics(self) -> bool:
        """Whether cells are compared by the job's metric, and not by the levels of each column's type."""
        return uses_job_metric(self.spec)

    @cached_property
    def sample(self) -> Inputs:
        """Some rows of each dataset, known by their numbers. The datasets must be ready."""
        return pipeline.load(rows_only(self.spec), *map(preview.sample, self.sources))

    def column_choice(self, spec: Spec) -> ColumnChoice:
        """Return what the method compares when it is told nothing, with its reasons where it gives any.

        That takes a second or more for wide files, and each change on the columns step asks again.
        """
        files = [(each.parquet, spec.id_of(source)) for source, each in enumerate(self.sources)]
        asked = repr((files, self.method.name, self.uses_metrics, rows_only(spec), spec.truth_column))
        key = f"columns-{hashlib.sha256(asked.encode()).hexdigest()}"
        if (choice := cache.get(key)) is None:
            spec = spec.replace(columns=())
            if self.uses_metrics:
                choice = ColumnChoice(self.method.columns(self.sample, spec), ())
            else:
                # The choice learns from rows that match, most of which a sample would lose.
                is_affordable = all(dataset.rows <= SMALL_ROWS for dataset in self.sources)
                inputs = JobSnapshot(rows_only(spec), self.sources).load() if is_affordable else self.sample
                choice = read_columns(inputs, spec)
            cache.set(key, choice)
        return choice

    def resolve_spec(self, spec: Spec) -> Spec:
        """Return the spec as a job on the sample would fill it in, or raise the job's `InputError`."""
        if not (spec.columns or spec.model):
            spec = spec.replace(columns=self.column_choice(spec).columns)
        has_truth = self.truth or spec.truth_column
        sample = replace(self.sample, truth=NO_PAIRS if has_truth else None)
        return pipeline.resolve_spec(sample, spec, fit=False)
