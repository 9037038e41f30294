"""/api/jobs: making jobs and taking them through their life."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from ninja import Router
from pydantic import Field, model_validator

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from datasets.models import Dataset
from datasets.services.inference import truth_for
from jobs.models import Job, with_listed_fields
from jobs.services import commands, updates
from jobs.services.downloads import download_names
from jobs.services.sample import start_sample
from jobs.services.setup import Setup
from linkwright.core.scope import MAX_SOURCES
from linkwright.errors import InputError
from linkwright.spec import Spec
from recordlinkage_site.api import datasets
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, OwnedLine, Text
from recordlinkage_site.api.specs import JobSpec, check, with_truth_of_datasets
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Jobs"])
_LONG_PARTS = ("spec", "model", "stats", "estimates", "histogram")  # Parts of summary.json.


class JobLine(OwnedLine):
    status: Job.Status
    progress: int = Field(
        validation_alias="run.progress", description="Per cent of running, and then of uploading."
    )
    doing: str = Field(validation_alias="run.doing")
    seconds_left: int | None = Field(validation_alias="run.seconds_left")
    error: str = Field(description="Why it failed, or why a change or a rerun left the result as it was.")
    updating: bool = Field(validation_alias="is_updating", description="The result is following a change.")
    datasets: list[UUID] = Field(description="Its sources: a, b, c and so on.")
    dataset_a: UUID | None
    dataset_b: UUID | None
    truth: UUID | None = Field(validation_alias="truth_id")
    previous: UUID | None = Field(validation_alias="previous_id", description="The job that this updates.")
    started: datetime | None = Field(validation_alias="run.started")
    finished: datetime | None = Field(validation_alias="run.finished")

    @staticmethod
    def resolve_datasets(job: Job) -> list[UUID]:
        return [dataset.pk for dataset in job.sources]

    @staticmethod
    def resolve_dataset_a(job: Job) -> UUID | None:
        return job.sources[0].pk if job.sources else None

    @staticmethod
    def resolve_dataset_b(job: Job) -> UUID | None:
        return job.sources[1].pk if len(job.sources) > 1 else None

    @staticmethod
    def resolve_error(job: Job) -> str:
        return job.error or job.rollback_reason


class JobDetail(JobLine):
    spec: dict[str, Any] = Field(validation_alias="spec_json")
    result: dict[str, Any] | None = Field(description="summary.json without its long parts.")
    files: list[str]

    @staticmethod
    def resolve_result(job: Job) -> Json | None:
        return {name: part for name, part in job.summary.items() if name not in _LONG_PARTS} or None

    @staticmethod
    def resolve_files(job: Job) -> list[str]:
        return download_names(job) if job.is_complete else []


class JobChanges(Body):
    name: Text = ""
    datasets: list[UUID] = Field(
        default=[],
        max_length=MAX_SOURCES,
        description="Any number of sources (a, b, c…), in place of `dataset_a` and `dataset_b`.",
    )
    dataset_a: UUID | None = None
    dataset_b: UUID | None = None
    truth: UUID | None = Field(
        default=None,
        description="A dataset of the kind truth. If left out, the one that is attached to the datasets.",
    )
    spec: JobSpec | None = None


class NewJob(JobChanges):
    @model_validator(mode="after")
    def _has_a_dataset(self) -> Self:
        if not (self.datasets or self.dataset_a):
            raise ValueError("Give `dataset_a`, or a list of `datasets`.")
        return self


class Update(Body):
    dataset: UUID = Field(description="The new rows.")
    name: Text = ""


def wait_for_job(job: Job, seconds: float = WAIT) -> Job:
    """The job once no worker has anything left to do for it, or as it is when the time is up."""
    return wait_while(job, lambda job: job.is_active or job.is_updating, seconds)


def _with_changes(request: UserRequest, before: Setup, changes: JobChanges) -> Setup:
    """Return the setup with the fields that were sent, checked."""
    sent = changes.model_fields_set
    setup = replace(before, sources=_sources(request, before.sources, changes))
    if "spec" in sent:
        setup = replace(setup, spec=changes.spec.to_spec() if changes.spec else Spec())
    # An attached truth follows the datasets and the ids. One that the script chose stays.
    had_attached = before.truth and before.truth == truth_for(*before.sources)
    if "truth" in sent:
        truth = _dataset(request, "truth", changes.truth, Dataset.Kind.TRUTH) if changes.truth else None
        setup = replace(setup, truth=truth)
    elif had_attached or (before.truth is None and sent & {"datasets", "dataset_a", "dataset_b"}):
        setup = with_truth_of_datasets(request.user, setup)
    check(setup)
    return setup


def _sources(request: UserRequest, before: tuple[Dataset, ...], changes: JobChanges) -> tuple[Dataset, ...]:
    sent = changes.model_fields_set
    if changes.datasets:
        if changes.dataset_a or changes.dataset_b:
            raise InputError("Give either `datasets`, or `dataset_a` and `dataset_b`.")
        return tuple(_dataset(request, "datasets", pk) for pk in changes.datasets)
    places: dict[int, Dataset | None] = {0: None, 1: None} | dict(enumerate(before))
    for place, field in enumerate(["dataset_a", "dataset_b"]):
        if field in sent:
            pk = getattr(changes, field)
            places[place] = _dataset(request, field, pk) if pk else None
    if places[0] is None and any(places.values()):
        raise InputError("dataset_a: A job needs its first dataset.")
    if places[1] is None and len(places) > 2:
        raise InputError("dataset_b: This job has further datasets. Send those that stay as `datasets`.")
    return tuple(dataset for dataset in places.values() if dataset)


def _dataset(request: UserRequest, field: str, pk: UUID, kind: str = Dataset.Kind.ROWS) -> Dataset:
    dataset = find(request, Dataset, pk)
    if dataset.kind != kind:
        raise InputError(f"{field}: {dataset.name} was uploaded as a dataset of the kind {dataset.kind}.")
    return dataset


@router.get("", response=list[JobLine])
def list_jobs(request: UserRequest, q: Text = "", status: Job.Status | None = None) -> QuerySet[Job]:
    """Yours and those shared with you, newest first. `q` is looked for in their names."""
    jobs = Job.for_user(request.user, Role.VIEWER).filter(name__icontains=q)
    return with_listed_fields(jobs.filter(status=status) if status else jobs)


@router.post("", response=JobDetail)
def create_job(request: UserRequest, new: NewJob) -> Job:
    """A job, ready to run, that dedupes one dataset or links several. They may still be being read."""
    setup = _with_changes(request, Setup(spec=Spec()), new)
    name = new.name or setup.sources[0].name
    return commands.create(request.user, name, setup.spec, *setup.sources, truth=setup.truth)


@router.post("/sample", response=JobDetail)
def run_sample(request: UserRequest) -> Job:
    """Two lists of invented people with their truth, and a queued job that links them."""
    return start_sample(request.user)


@router.get("/{uuid:id}", response=JobDetail)
def get_job(request: UserRequest, id: UUID, wait: Wait = 0) -> Job:
    """It has ended when its status is complete, failed or cancelled. `wait` holds the answer for that."""
    return wait_for_job(find(request, Job, id), wait)


@router.patch("/{uuid:id}", response=JobDetail)
def change_job(request: UserRequest, id: UUID, changes: JobChanges) -> Job:
    """Replaces the fields that are sent. Of a running or complete job, only the name can be changed here."""
    job, sent = find(request, Job, id, Role.EDITOR), changes.model_fields_set
    if sent - {"name"}:
        setup = _with_changes(request, replace(Setup.of(job), spec=job.spec), changes)
        with transaction.atomic():
            job.lock(request.user, Role.EDITOR)
            if job.is_complete:
                raise InputError("That would drop this job's result. Copy the job, and change the copy.")
            name = changes.name if "name" in sent else job.name
            commands.edit(request.user, job, name, setup.spec, *setup.sources, truth=setup.truth)
    elif sent:
        subjects.rename(request.user, job, changes.name)
    return job


@router.delete("/{uuid:id}", response={204: None})
def delete_job(request: UserRequest, id: UUID) -> None:
    """With its result and review decisions. Its datasets stay."""
    subjects.delete(request.user, find(request, Job, id, Role.OWNER))


@router.post("/{uuid:id}/run", response=JobDetail)
def run_job(request: UserRequest, id: UUID, wait: Wait = 0) -> Job:
    """Queues it, for the first time or again. A job that is under way is left alone."""
    job = find(request, Job, id, Role.EDITOR)
    if not job.is_active:
        check(Setup.of(job))
        commands.run(request.user, job)
    return wait_for_job(job, wait)


@router.post("/{uuid:id}/cancel", response=JobDetail)
def cancel_job(request: UserRequest, id: UUID) -> Job:
    job = find(request, Job, id, Role.EDITOR)
    commands.cancel(request.user, job)
    return job


@router.post("/{uuid:id}/copy", response=JobDetail)
def copy_job(request: UserRequest, id: UUID) -> Job:
    """A job of your own with the same settings and decisions, not yet run."""
    return commands.copy(request.user, find(request, Job, id))


@router.post("/{uuid:id}/update", response=JobDetail)
def update_with_new_rows(request: UserRequest, id: UUID, update: Update, wait: Wait = WAIT) -> Job:
    """A new job, ready to run, that folds a dataset into this job's merged list.

    It keeps the entity ids, settings and review decisions. This job stays as it is.
    """
    job, new_rows = find(request, Job, id), datasets.ready_rows(find(request, Dataset, update.dataset), wait)
    return updates.update_with(request.user, wait_for_job(job, wait), new_rows, update.name)
