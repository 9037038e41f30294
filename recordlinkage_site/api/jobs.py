"""/api/jobs: making jobs and taking them through their life."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import Field

from datasets import store
from datasets.known import truth_for
from datasets.models import Dataset, Role
from jobs import onward, states
from jobs.models import Job
from jobs.sample import start_sample
from jobs.views.downloads import download_names
from linkwright.errors import InputError
from linkwright.spec import Spec
from recordlinkage_site.api import datasets
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Text
from recordlinkage_site.api.specs import JobSpec, check, use_attached_truth
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Jobs"])
_LONG = ("spec", "model", "stats", "estimates", "histogram")  # Parts of summary.json.
_DATASETS = ("dataset_a", "dataset_b", "truth")


class JobLine(Schema):
    id: UUID
    name: str
    owner: str
    created: datetime
    status: Job.Status
    progress: int = Field(description="Per cent of running, and then of uploading.")
    doing: str
    seconds_left: int | None
    error: str = Field(description="Why it failed, or why a change or a rerun left the result as it was.")
    updating: bool = Field(validation_alias="is_updating", description="The result is following a change.")
    dataset_a: UUID | None = Field(validation_alias="dataset_a_id")
    dataset_b: UUID | None = Field(validation_alias="dataset_b_id")
    truth: UUID | None = Field(validation_alias="truth_id")
    previous: UUID | None = Field(validation_alias="previous_id", description="The job that this updates.")
    started: datetime | None
    finished: datetime | None

    @staticmethod
    def resolve_owner(job: Job) -> str:
        return job.owner.username

    @staticmethod
    def resolve_error(job: Job) -> str:
        return job.error or job.setback


class JobDetail(JobLine):
    spec: dict[str, Any] = Field(validation_alias="spec_json")
    result: dict[str, Any] | None = Field(description="summary.json without its long parts.")
    files: list[str]

    @staticmethod
    def resolve_result(job: Job) -> dict[str, Any] | None:
        return {name: part for name, part in job.summary.items() if name not in _LONG} or None

    @staticmethod
    def resolve_files(job: Job) -> list[str]:
        return download_names(job) if job.is_complete else []


class JobChanges(Body):
    name: Text = ""
    dataset_a: UUID | None = None
    dataset_b: UUID | None = None
    truth: UUID | None = Field(
        default=None,
        description="A dataset of the kind truth. If left out, the one that is attached to the datasets.",
    )
    spec: JobSpec | None = None


class NewJob(JobChanges):
    dataset_a: UUID


class Update(Body):
    dataset: UUID = Field(description="The new rows.")
    name: Text = ""


def settled(job: Job, seconds: float = WAIT) -> Job:
    """The job once no worker has anything left to do for it, or as it is when the time is up."""
    return wait_while(job, lambda job: job.is_active or job.is_updating, seconds)


def _with_changes(request: HttpRequest, job: Job, changes: JobChanges) -> tuple[Any, ...]:
    """The spec and datasets that the job would have, checked. The job itself is left as it is."""
    sent = changes.model_fields_set
    trial = Job(spec_json=job.spec_json, **{name: getattr(job, name) for name in _DATASETS})
    for name in sent.intersection(_DATASETS):
        pk = getattr(changes, name)
        dataset = pk and find(request, Dataset, pk)
        if dataset and (dataset.kind == Dataset.Kind.TRUTH) != (name == "truth"):
            raise InputError(f"{name}: {dataset.name} was uploaded as a dataset of the kind {dataset.kind}.")
        setattr(trial, name, dataset)
    if "spec" in sent:
        trial.spec_json = (changes.spec.to_spec() if changes.spec else Spec()).model_dump(mode="json")
    # An attached truth follows the datasets and the ids. One that the script chose stays.
    had_attached = job.truth and job.dataset_a and job.truth == truth_for(job.dataset_a, job.dataset_b)
    if "truth" not in sent and (had_attached or (job.truth is None and sent & {"dataset_a", "dataset_b"})):
        trial.truth = None
        use_attached_truth(request.user, trial)
    check(trial)
    return trial.spec, trial.dataset_a, trial.dataset_b, trial.truth


@router.get("", response=list[JobLine])
def list_jobs(request: HttpRequest, q: Text = "", status: Job.Status | None = None) -> Any:
    """Yours and those shared with you, newest first. `q` is looked for in their names."""
    jobs = Job.for_user(request.user, Role.VIEWER).filter(name__icontains=q).select_related("owner")
    return (jobs.filter(status=status) if status else jobs).defer("summary", "histogram", "settled_json")


@router.post("", response=JobDetail)
def create_job(request: HttpRequest, new: NewJob) -> Job:
    """A job, ready to run, that dedupes one dataset or links two. They may still be being read."""
    spec, a, b, truth = _with_changes(request, Job(spec_json={}), new)
    return states.create(request.user, new.name or a.name, spec, a, b, truth)


@router.post("/sample", response=JobDetail)
def run_sample(request: HttpRequest) -> Job:
    """Two lists of invented people with their truth, and a queued job that links them."""
    return start_sample(request.user)


@router.get("/{uuid:id}", response=JobDetail)
def get_job(request: HttpRequest, id: UUID, wait: Wait = 0) -> Job:
    """It has ended when its status is complete, failed or cancelled. `wait` holds the answer for that."""
    return settled(find(request, Job, id), wait)


@router.patch("/{uuid:id}", response=JobDetail)
def change_job(request: HttpRequest, id: UUID, changes: JobChanges) -> Job:
    """Replaces the fields that are sent. Of a running or complete job, only the name can be changed here."""
    job, sent = find(request, Job, id, Role.EDITOR), changes.model_fields_set
    if sent - {"name"}:
        settings = _with_changes(request, job, changes)
        with transaction.atomic():
            job.lock(request.user, Role.EDITOR)
            if job.is_complete:
                raise InputError("That would drop this job's result. Copy the job, and change the copy.")
            states.edit(request.user, job, changes.name if "name" in sent else job.name, *settings)
    elif sent:
        store.rename(request.user, job, changes.name)
    return job


@router.delete("/{uuid:id}", response={204: None})
def delete_job(request: HttpRequest, id: UUID) -> None:
    """With its result and review decisions. Its datasets stay."""
    states.delete(request.user, find(request, Job, id, Role.OWNER))


@router.post("/{uuid:id}/run", response=JobDetail)
def run_job(request: HttpRequest, id: UUID, wait: Wait = 0) -> Job:
    """Queues it, for the first time or again. A job that is under way is left alone."""
    job = find(request, Job, id, Role.EDITOR)
    if not job.is_active:
        check(job)
        states.run(request.user, job)
    return settled(job, wait)


@router.post("/{uuid:id}/cancel", response=JobDetail)
def cancel_job(request: HttpRequest, id: UUID) -> Job:
    job = find(request, Job, id, Role.EDITOR)
    states.cancel(request.user, job)
    return job


@router.post("/{uuid:id}/copy", response=JobDetail)
def copy_job(request: HttpRequest, id: UUID) -> Job:
    """A job of your own with the same settings and decisions, not yet run."""
    return states.copy(request.user, find(request, Job, id))


@router.post("/{uuid:id}/update", response=JobDetail)
def update_with_new_rows(request: HttpRequest, id: UUID, update: Update, wait: Wait = WAIT) -> Job:
    """A new job, ready to run, that folds a dataset into this job's merged list.

    It keeps the entity ids, settings and review decisions. This job stays as it is.
    """
    job, new_rows = find(request, Job, id), datasets.ready_rows(find(request, Dataset, update.dataset), wait)
    return onward.update_with(request.user, settled(job, wait), new_rows, update.name)
