"""What an experiment can run on: one dataset or two, with their ids and any truth."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

from datasets.known import likely_id, truth_for
from datasets.making.inventing import usable_rows
from datasets.models import Dataset, Role
from jobs.models import Job
from linkwright.spec import Spec

_NEWEST = 60  # Of the user's datasets, and of their jobs.
# What a job says about its rows, as opposed to how it matches them.
_OF_ROWS = ("kind", "id_a", "id_b", "truth_column", "merge_master")


@dataclass(frozen=True)
class Case:
    a: Dataset
    b: Dataset | None
    truth: Dataset | None
    spec: Spec
    job: Job | None = None  # The job that it was taken from.

    @property
    def key(self) -> str:
        return str(self.job.pk) if self.job else f"{self.a.pk}+{self.b.pk if self.b else ''}"

    @property
    def name(self) -> str:
        return f"{self.a.name} ↔ {self.b.name}" if self.b else self.a.name

    @property
    def has_truth(self) -> bool:
        return bool((self.truth and self.truth.rows) or self.spec.truth_column)


def case_of(a: Dataset, b: Dataset | None) -> Case:
    spec = Spec(kind="merge" if b else "dedupe", id_a=likely_id(a), id_b=(likely_id(b) or "") if b else None)
    return Case(a, b, truth_for(a, b), spec)


def cases_for(user: Any) -> list[Case]:
    """Those with a truth first. Two datasets are offered together if a truth or a job joins them."""
    datasets = list(
        usable_rows(user).filter(rows__gt=0).select_related("truth").prefetch_related("sources")[:_NEWEST]
    )
    pairs = [(a, b) for a, b in permutations(datasets, 2) if _go_together(a, b)]
    own = [case for a, b in pairs if (case := case_of(a, b)).truth] + [case_of(a, None) for a in datasets]
    visible = set(Dataset.for_user(user, Role.VIEWER).values_list("pk", flat=True))
    found: dict[Any, Case] = {}
    for case in [*sorted(own, key=lambda case: (case.b or case.a).created, reverse=True), *_of_jobs(user)]:
        if case.truth and case.truth.pk not in visible:
            case = replace(case, truth=None)
        if all(dataset.pk in visible for dataset in (case.a, case.b) if dataset):
            found.setdefault((case.a, case.b, case.truth, case.spec.model_dump_json()), case)
    return sorted(found.values(), key=lambda case: not case.has_truth)


def _go_together(a: Dataset, b: Dataset) -> bool:
    """B may hold copies of A's rows, or they share a truth and neither was prepared from the other."""
    if b.truth_id is None or b in a.sources.all():
        return False
    if a in b.sources.all():
        return a.truth_id != b.truth_id
    # Of two uploads, the first is taken for A.
    return a.truth_id == b.truth_id and bool(a.recipe or b.recipe or a.created < b.created)


def _of_jobs(user: Any) -> list[Case]:
    jobs = Job.for_user(user, Role.VIEWER).filter(experiment=None).exclude(status=Job.Status.DRAFT)
    cases = []
    for job in jobs.defer("summary").select_related("dataset_a", "dataset_b", "truth")[:_NEWEST]:
        spec = job.spec
        # A column's own metric would overrule the metrics that are being compared.
        columns = [column.replace(metric=None) for column in spec.columns]
        rows = Spec(**{name: getattr(spec, name) for name in _OF_ROWS}, columns=tuple(columns))
        assert job.dataset_a is not None
        cases.append(Case(job.dataset_a, job.dataset_b, job.truth, rows, job))
    return cases
