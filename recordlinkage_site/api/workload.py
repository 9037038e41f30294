"""What a job would do before it is run, and what the workers are doing."""

from typing import Any
from uuid import UUID

from ninja import Router, Schema
from pydantic import Field

from core import queue
from core.http import UserRequest
from core.models import Role, Task
from jobs.models import Job
from jobs.services import pair_preview
from jobs.services.setup import Setup
from jobs.services.workload import workload
from linkwright.errors import InputError
from linkwright.spec import Column
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Json
from recordlinkage_site.api.datasets import ready
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while
from worker.status import workers_and_queue

router = Router(tags=["Jobs"])


class Workload(Schema):
    columns: list[Column] = Field(
        description="Those that it would compare, as told from a sample of the rows."
    )
    possible_pairs: int
    all_compared: bool
    seconds: float | None = Field(description="An estimate for one core. Null with `blocking` of your own.")
    refusal: str | None = Field(description="Why it can't be run.")
    counted: dict[str, Any] | None = Field(description="The exact pairs and largest blocks, once counted.")


class WorkerLine(Schema):
    name: str
    threads: int
    small_only: bool
    busy: bool


class QueueLine(Schema):
    name: str | None = Field(description="Of the dataset or job. Null if it isn't shared with you.")
    step: str
    waiting: int
    running: int


class Workers(Schema):
    workers: list[WorkerLine]
    queue: list[QueueLine]


@router.get("/jobs/{uuid:id}/workload", response=Workload)
def get_workload(request: UserRequest, id: UUID) -> Json:
    """What the wizard shows before Run."""
    job = find(request, Job, id)
    if not job.sources:
        raise InputError("This job has no dataset yet.")
    for dataset in job.datasets:
        ready(dataset)
    return vars(workload(Setup.of(job))) | {"counted": pair_preview.answer(job)}


@router.post("/jobs/{uuid:id}/workload", response=Workload)
def count_pairs(request: UserRequest, id: UUID, wait: Wait = WAIT) -> Json:
    """Has a worker count the pairs that a job would compare, if it has not been run."""
    job = find(request, Job, id, Role.EDITOR)
    pair_preview.ask(request.user, job)
    wait_while(job, lambda job: queue.is_pending(job, Task.Step.PREVIEW), wait)
    return get_workload(request, id)


@router.get("/workers", response=Workers, tags=["Workers"])
def list_workers(request: UserRequest) -> Json:
    """The living workers, and the tasks that they have yet to finish."""
    state = workers_and_queue(request.user)
    workers = [vars(line["worker"]) | {"busy": bool(line["task"])} for line in state["workers"]]
    return state | {"workers": workers}
