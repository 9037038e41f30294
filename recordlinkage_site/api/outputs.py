"""/api/jobs/{id}: a job's suppression lists, and hand edits of its merged list."""

from uuid import UUID

from django.http import Http404
from ninja import Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.lines import take_lines
from jobs.services import outputs
from linkwright.errors import InputError
from linkwright.text.search import search_file
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Text
from recordlinkage_site.api.datasets import read
from recordlinkage_site.api.jobs import JobDetail, wait_for_job
from recordlinkage_site.api.results import current
from recordlinkage_site.api.waiting import WAIT, Wait

router = Router(tags=["Results"])


class Suppression(Body):
    datasets: list[UUID] = Field(max_length=outputs.MAX_SUPPRESSION_LISTS, description="Empty: none.")


class SuppressionLists(Schema):
    datasets: list[UUID]


class Cells(Body):
    entity_id: Text
    values: dict[str, str | None] = Field(description="By column of merged.csv. Null takes an edit back.")


@router.get("/{uuid:id}/suppression", response=SuppressionLists)
def get_suppression(request: UserRequest, id: UUID) -> dict[str, list[UUID]]:
    """The datasets of those whom the job leaves out."""
    return {"datasets": [dataset.pk for dataset in find(request, Job, id).suppression_lists.all()]}


@router.put("/{uuid:id}/suppression", response=JobDetail)
def set_suppression(request: UserRequest, id: UUID, lists: Suppression, wait: Wait = WAIT) -> Job:
    """Replaces the job's suppression lists, before or after its run. Its files gain suppressed.csv."""
    job = find(request, Job, id, Role.EDITOR)
    kept = job.suppression_lists.in_bulk()
    datasets = [kept.get(pk) or read(find(request, Dataset, pk), wait) for pk in lists.datasets]
    outputs.set_suppression(request.user, job, datasets)
    return _caught_up(job, wait)


@router.post("/{uuid:id}/edits", response=JobDetail)
def edit_cells(request: UserRequest, id: UUID, cells: Cells, wait: Wait = WAIT) -> Job:
    """Sets cells of one merged row by hand. They stay through later changes. edits.csv lists them."""
    job = current(request, id, Role.EDITOR)
    with open_result(job, "members.parquet") as file:
        lines = search_file(file, cells.entity_id, ["entity_id"]).tolist() if cells.entity_id.strip() else []
    found = take_lines(job, "members", lines, ["entity_id", "rows"])
    rows = [line["rows"][0] for line in found if line["entity_id"] == cells.entity_id]
    if not rows:
        raise Http404("This job has no such entity.")
    outputs.edit_cells(request.user, job, rows[0], cells.values)
    return _caught_up(job, wait)


def _caught_up(job: Job, wait: float) -> Job:
    if job.is_complete and (problem := wait_for_job(job, wait).error):
        raise InputError(problem)
    return job
