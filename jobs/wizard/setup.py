"""A job's settings while the wizard works on them, and what each step has in common."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.core.cache import cache
from django.http import QueryDict

from datasets import preview, store
from datasets.known import truth_for
from datasets.models import Dataset, Role
from jobs import states
from jobs.models import Job
from linkwright import pipeline
from linkwright.core.pairs import NO_PAIRS
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.method import Method
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

UNTITLED = "Untitled job"


def _default_name(a: Dataset | None, b: Dataset | None) -> str:
    if a is None:
        return UNTITLED
    return store.tidy_name(f"{a.name} and {b.name}" if b else f"Duplicates in {a.name}")


@dataclass(frozen=True)
class Setup:
    name: str = UNTITLED
    spec: Spec = field(default_factory=lambda: Spec(kind="dedupe"))
    a: Dataset | None = None
    b: Dataset | None = None
    truth: Dataset | None = None
    draft: bool = True  # The user has yet to see the columns that go with these datasets.

    @classmethod
    def of(cls, job: Job) -> "Setup":
        spec = job.spec.replace(kind=job.spec.kind or ("merge" if job.dataset_b else "dedupe"))
        return cls(job.name, spec, job.dataset_a, job.dataset_b, job.truth, job.status == Job.Status.DRAFT)

    def save(self, user: Any, job: Job) -> None:
        if self != Setup.of(job):
            # A dataset can be shared without the truth that is attached to it.
            usable = self.truth and (self.truth == job.truth or self.truth.allows(user, Role.VIEWER))
            truth = self.truth if usable else None
            states.edit(user, job, self.name, self.spec, self.a, self.b, truth, draft=self.draft)

    def with_spec(self, **changes: Any) -> "Setup":
        return replace(self, spec=self.spec.replace(**changes))

    def with_datasets(self, a: Dataset | None, b: Dataset | None) -> "Setup":
        """Other datasets have other columns and another truth, so those are chosen afresh."""
        is_whole = a is not None and (b is not None or self.spec.kind == "dedupe")
        name = self.name
        if self.has_default_name:
            name = _default_name(a, b) if is_whole else UNTITLED
        if (a, b) == (self.a, self.b):
            return replace(self, name=name)
        spec = self.spec.replace(columns=(), id_a=None, id_b=None, truth_column=None, merge_rules={})
        return Setup(name, spec, a, b, truth_for(a, b) if a and is_whole else None)

    @property
    def has_default_name(self) -> bool:
        """Whether the job is named after its datasets, and so is renamed when they change."""
        return self.name in (UNTITLED, _default_name(self.a, self.b))

    @property
    def method(self) -> Method:
        return METHODS[self.spec.method.name]

    @cached_property
    def sample(self) -> Inputs:
        """Some rows of each dataset, known by their numbers. The datasets must be ready."""
        assert self.a is not None
        spec = Spec(kind=self.spec.kind, merge_master=self.spec.merge_master)
        return pipeline.load(spec, preview.sample(self.a), preview.sample(self.b) if self.b else None)

    def found_columns(self, spec: Spec) -> tuple[Column, ...]:
        """What the method compares in the sample when it is told nothing.

        That takes a second or more for wide files, and each change on the columns step asks again.
        """
        files = [(each.parquet, each.sheet, each.header) for each in (self.a, self.b) if each]
        asked = repr((files, self.method.name, spec.kind, spec.id_a, spec.id_b, spec.truth_column))
        key = f"columns-{hashlib.sha256(asked.encode()).hexdigest()}"
        if (found := cache.get(key)) is None:
            found = [each.model_dump() for each in self.method.columns(self.sample, spec.replace(columns=()))]
            cache.set(key, found)
        return tuple(map(Column.parse, found))

    def settled(self, spec: Spec) -> Spec:
        """The spec as a job on the sample would fill it in. Raises the `InputError` that the job would."""
        if not (spec.columns or spec.model):
            spec = spec.replace(columns=self.found_columns(spec))
        has_truth = self.truth or spec.truth_column
        return pipeline.resolve_spec(replace(self.sample, truth=NO_PAIRS if has_truth else None), spec)


class Step(forms.Form):
    """One page of the wizard. Once it is valid, `result` is the setup with the user's answers in it."""

    slug: ClassVar[str]  # Its address, and the name of its template in jobs/wizard/.
    label: ClassVar[str]
    use_required_attribute = False  # The browser would otherwise refuse to go back from an unanswered step.

    def __init__(self, user: Any, setup: Setup, data: QueryDict | None = None, files: Any = None) -> None:
        super().__init__(data, files, label_suffix="")
        self.user, self.setup, self.result = user, setup, setup
        self.add_fields()

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        """Whether Next stops here. Other steps are reached from the review page."""
        return True

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        """Whether the later steps have what they need from this one."""
        return True

    def add_fields(self) -> None:
        raise NotImplementedError

    def apply(self) -> Setup:
        """The setup with `cleaned_data` in it. It may raise an `InputError`."""
        raise NotImplementedError

    def clean(self) -> None:
        if not self.errors:
            try:
                self.result = self.apply()
            except InputError as error:
                self.add_error(None, str(error))
