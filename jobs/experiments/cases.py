"""What an experiment can run on: one dataset or two, with their ids and any truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import permutations
from typing import Any

from datasets.known import likely_id
from datasets.making.inventing import usable_rows
from datasets.models import Dataset, Role
from datasets.truth_ids import with_attached_truth
from jobs.experiments.variants import Variant
from jobs.models import Job
from jobs.wizard.review import workload
from jobs.wizard.setup import Setup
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

    @property
    def is_certain(self) -> bool:
        """Whether its truth is known to go with its datasets in this order.

        A truth fits two uploads either way round if both number their rows alike.
        """
        if self.job:
            return self.job.is_complete
        return self.b is None or case_of(self.b, self.a).truth is None

    def refusals(self, variants: Iterable[Variant]) -> Iterator[tuple[Variant, str]]:
        """The variants whose jobs would be refused on this case, each with the reason."""
        for variant in variants:
            setup = Setup(spec=variant.on(self.spec), a=self.a, b=self.b, truth=self.truth)
            if refusal := workload(setup).refusal:
                yield variant, refusal


def case_of(a: Dataset, b: Dataset | None) -> Case:
    """With the attached truth, if it names these datasets' rows, and the id columns that it names them by."""
    truth, spec = with_attached_truth(Spec(kind="merge" if b else "dedupe"), a, b)
    if truth is None:
        spec = spec.replace(id_a=likely_id(a), id_b=(likely_id(b) or "") if b else None)
    return Case(a, b, truth, spec)


def cases_for(user: Any) -> list[Case]:
    """Those with a truth first. Two datasets are offered together if a truth or a job joins them."""
    datasets = list(
        usable_rows(user).filter(rows__gt=0).select_related("truth").prefetch_related("sources")[:_NEWEST]
    )
    pairs = [(a, b) for a, b in permutations(datasets, 2) if _go_together(a, b)]
    # Where a truth fits two uploads either way round, the order in which they came is offered first.
    pairs.sort(key=lambda pair: pair[0].created > pair[1].created)
    own = [case for a, b in pairs if (case := case_of(a, b)).truth] + [case_of(a, None) for a in datasets]
    visible = set(Dataset.for_user(user, Role.VIEWER).values_list("pk", flat=True))
    found: dict[Any, Case] = {}
    for case in [*sorted(own, key=_newest_dataset, reverse=True), *_of_jobs(user)]:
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
    return a.truth_id == b.truth_id


def _newest_dataset(case: Case) -> datetime:
    return max(dataset.created for dataset in (case.a, case.b) if dataset)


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
