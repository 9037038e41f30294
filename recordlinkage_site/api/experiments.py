"""/api/experiments, and any jobs compared."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet
from ninja import Query, Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from datasets.services.inference import visible_truth
from datasets.services.recipes import Seed
from jobs.experiments import launching, study
from jobs.experiments.cases import Case, case_of
from jobs.experiments.comparison import Comparison, Line
from jobs.experiments.disagreement import Disagreement
from jobs.experiments.ranges import MAX_JOBS
from jobs.experiments.variants import crossed
from jobs.models import Experiment, Job
from linkwright.core.scope import MAX_SOURCES
from linkwright.spec import Choice, Money, Spec
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, NamedLine, Page, Text, Window
from recordlinkage_site.api.datasets import ready_rows
from recordlinkage_site.api.jobs import JobLine
from recordlinkage_site.api.results import RowPair, current, shown_links
from recordlinkage_site.api.specs import check_choices
from recordlinkage_site.api.waiting import Wait, wait_while

router = Router(tags=["Experiments"])


class Datasets(Body):
    """Their ids and truth are found as the browser finds them."""

    dataset_a: UUID
    dataset_b: UUID | None = None
    more: list[UUID] = Field(default=[], max_length=MAX_SOURCES - 2, description="Datasets c, d and so on.")


class NewExperiment(Body):
    name: Text = "Experiment"
    datasets: list[Datasets] = Field(min_length=1, max_length=MAX_JOBS)
    methods: list[Choice] = Field(min_length=1, max_length=MAX_JOBS)
    metrics: list[Choice] = Field(default=[Spec().metric], max_length=MAX_JOBS)
    blocking: list[Choice] = Field(default=[], max_length=MAX_JOBS, description="Each is tried alone.")


class Study(Body):
    people: Literal[200, 1000, 5000] = 1000
    seed: Seed = 0


class Stakes(Schema):
    penalty: Money = 1
    reward: Money = 1


class Compared(Schema):
    job: JobLine
    figures: dict[str, float | None] = Field(
        description="Once complete: `links`, `seconds` and `speed`, in comparisons a second. With a truth "
        "also `f1` as run, `best_f1`, and the most profitable `level` with its `profit`."
    )


class ExperimentDetail(NamedLine):
    active: int = Field(description="How many of its jobs are under way.")
    jobs: list[Compared]


def _compared(jobs: Sequence[Job], stakes: Stakes) -> list[Line]:
    return Comparison(jobs, [job.name for job in jobs], stakes.penalty, stakes.reward).lines


def _detail(request: UserRequest, experiment: Experiment, stakes: Stakes | None = None) -> Json:
    visible = Job.for_user(request.user, Role.VIEWER).select_related("owner", "current_run")
    jobs = list(visible.filter(experiment=experiment).prefetch_related("inputs__dataset").order_by("created"))
    active = sum(job.is_active for job in jobs)
    return vars(experiment) | {"active": active, "jobs": _compared(jobs, stakes or Stakes())}


def _case(request: UserRequest, given: Datasets) -> Case:
    ids = filter(None, [given.dataset_a, given.dataset_b, *given.more])
    case = case_of(*(ready_rows(find(request, Dataset, pk)) for pk in ids))
    return replace(case, truth=visible_truth(request.user, case.truth))


@router.get("/experiments", response=list[NamedLine])
def list_experiments(request: UserRequest) -> QuerySet[Experiment]:
    return Experiment.for_user(request.user, Role.VIEWER)


@router.post("/experiments", response=ExperimentDetail)
def run_experiment(request: UserRequest, new: NewExperiment) -> Json:
    """Queues one job for each combination. To try several values of a parameter, list a choice for each."""
    variants = crossed(new.methods, new.metrics, new.blocking)
    for variant in variants:
        check_choices(variant.on(Spec()))
    cases = [_case(request, given) for given in new.datasets]
    return _detail(request, launching.launch(request.user, new.name, cases, variants))


@router.post("/experiments/study", response=ExperimentDetail)
def run_mutation_study(request: UserRequest, size: Study) -> Json:
    """Links invented people to ever more mutated copies of them, by five methods."""
    return _detail(request, study.start_study(request.user, size.people, size.seed))


@router.get("/experiments/{uuid:id}", response=ExperimentDetail)
def get_experiment(request: UserRequest, id: UUID, stakes: Query[Stakes], wait: Wait = 0) -> Json:
    """`wait` holds the answer until none of its jobs is under way."""
    experiment = find(request, Experiment, id)
    wait_while(experiment, lambda each: each.jobs.filter(status__in=Job.ACTIVE).exists(), wait)
    return _detail(request, experiment, stakes)


@router.post("/experiments/{uuid:id}/cancel", response=ExperimentDetail)
def cancel_experiment(request: UserRequest, id: UUID) -> Json:
    experiment = find(request, Experiment, id, Role.EDITOR)
    launching.cancel(request.user, experiment)
    return _detail(request, experiment)


@router.delete("/experiments/{uuid:id}", response={204: None})
def delete_experiment(request: UserRequest, id: UUID) -> None:
    """With its jobs. Their datasets stay."""
    launching.delete(request.user, find(request, Experiment, id, Role.OWNER))


@router.get("/jobs/compare", response=list[Compared])
def compare_jobs(
    request: UserRequest,
    stakes: Query[Stakes],
    jobs: list[UUID] = Query(max_length=MAX_JOBS),  # noqa: B008
) -> list[Line]:
    """The figures of any jobs, at one penalty and reward. No job is changed."""
    return _compared([find(request, Job, pk) for pk in jobs], stakes)


@router.get("/jobs/{uuid:id}/disagreement", response=Page[RowPair])
def list_disagreement(request: UserRequest, id: UUID, job: UUID, window: Query[Window]) -> Json:
    """The pairs that this job links and the other `job` doesn't, surest first."""
    alone, _ = Disagreement(current(request, id), current(request, job)).sides
    return window.page(alone.lines, partial(shown_links, alone.job))
