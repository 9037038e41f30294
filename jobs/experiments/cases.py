"""What an experiment can run on: one dataset or several, with their ids and any truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import permutations

from django.contrib.auth.models import User

from core.models import Role
from datasets.models import Dataset
from datasets.services.inference import likely_id, with_id_columns
from datasets.services.store import usable_rows
from datasets.services.truth_ids import with_attached_truth
from jobs.experiments.variants import Variant
from jobs.models import Job
from jobs.results.inputs import without_method
from jobs.services.setup import Setup
from jobs.services.workload import workload
from linkwright.spec import Spec

_MAX_OFFERED = 60  # Of the user's datasets, and of their jobs.


@dataclass(frozen=True)
class Case:
    sources: tuple[Dataset, ...]
    truth: Dataset | None
    spec: Spec
    job: Job | None = None  # The job that it was taken from.

    @property
    def key(self) -> str:
        return str(self.job.pk) if self.job else "+".join(str(each.pk) for each in self.sources)

    @property
    def name(self) -> str:
        return " ↔ ".join(each.name for each in self.sources)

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
        return len(self.sources) == 1 or case_of(*reversed(self.sources)).truth is None

    def refusals(self, variants: Iterable[Variant]) -> Iterator[tuple[Variant, str]]:
        """The variants whose jobs would be refused on this case, each with the reason."""
        for variant in variants:
            setup = Setup(spec=variant.on(self.spec), sources=self.sources, truth=self.truth)
            if refusal := workload(setup).refusal:
                yield variant, refusal


def case_of(*sources: Dataset) -> Case:
    """Return their case, with any attached truth that names their rows and the ids that it names them by."""
    truth, spec = with_attached_truth(Spec(kind="merge" if len(sources) > 1 else "dedupe"), sources)
    if truth is None:
        spec = with_id_columns(spec, [likely_id(dataset) for dataset in sources])
    return Case(sources, truth, spec)


def cases_for(user: User) -> list[Case]:
    """Those with a truth first. Two datasets are offered together if a truth or a job joins them."""
    filled = usable_rows(user).filter(rows__gt=0)
    datasets = list(filled.select_related("truth").prefetch_related("sources")[:_MAX_OFFERED])
    pairs = [(a, b) for a, b in permutations(datasets, 2) if _go_together(a, b)]
    # Where a truth fits two uploads either way round, the order in which they came is offered first.
    pairs.sort(key=lambda pair: pair[0].created > pair[1].created)
    own = [case for a, b in pairs if (case := case_of(a, b)).truth] + [case_of(a) for a in datasets]
    visible = set(Dataset.for_user(user, Role.VIEWER).values_list("pk", flat=True))
    found: dict[tuple[object, ...], Case] = {}
    for case in [*sorted(own, key=_newest_dataset, reverse=True), *_of_jobs(user)]:
        if case.truth and case.truth.pk not in visible:
            case = replace(case, truth=None)
        if all(dataset.pk in visible for dataset in case.sources):
            found.setdefault((case.sources, case.truth, case.spec.model_dump_json()), case)
    return sorted(found.values(), key=lambda case: not case.has_truth)


def _go_together(a: Dataset, b: Dataset) -> bool:
    """B may hold copies of A's rows, or they share a truth and neither was prepared from the other."""
    if b.truth_id is None or b in a.sources.all():
        return False
    if a in b.sources.all():
        return a.truth_id != b.truth_id
    return a.truth_id == b.truth_id


def _newest_dataset(case: Case) -> datetime:
    return max(dataset.created for dataset in case.sources)


def _of_jobs(user: User) -> list[Case]:
    jobs = Job.for_user(user, Role.VIEWER).filter(experiment=None).exclude(status=Job.Status.DRAFT)
    newest = jobs.select_related("truth").prefetch_related("inputs__dataset")[:_MAX_OFFERED]
    return [Case(tuple(job.sources), job.truth, without_method(job.spec), job) for job in newest]
