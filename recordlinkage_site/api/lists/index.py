"""/api/lists: making, showing and deleting lists, their files, and their suppression lists."""

from dataclasses import asdict
from uuid import UUID

from django.http import HttpResponseBase
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from datasets.models import Dataset
from jobs.models import Job
from linkwright.errors import InputError
from lists.models import List
from lists.services import commands, downloads, lifecycle, suppression
from lists.services.stores import store_of
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import FILE, Body, Json, NamedLine, Number, Page, Text, Window
from recordlinkage_site.api.datasets import read
from recordlinkage_site.api.lists.operations import (
    OperationDetail,
    Revision,
    wait_for_operation,
    wait_for_success,
)
from recordlinkage_site.api.outputs import Suppression
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Lists"])


class ListLine(NamedLine):
    owner: str
    ready: bool = Field(description="False until a worker has made it from its job.")
    job: UUID | None = Field(description="The job that it was made from, while that exists.")


class ListSource(Schema):
    name: str
    id_column: str | None = Field(description="Null if its records are known by their content.")
    columns: list[str]
    records: int


class ListDetail(ListLine):
    records: int = 0
    entities: int = 0
    doubts: int = Field(default=0, description="Pairs that wait for a decision.")
    revision: int = 0
    cursor: int = Field(default=0, description="Of the latest change in the feed.")
    sources: list[ListSource] = []
    fields: list[str] = Field(default=[], description="The compared columns, which `match` takes.")
    undoable: Revision | None = Field(default=None, description="The load that `undo` would take back.")
    working: OperationDetail | None = Field(description="The operation that is running or next.")
    attention: list[OperationDetail] = Field(description="Loads that wait for confirmation, and failures.")
    files: list[str]


class NewList(Body):
    name: Text = Field(default="", description="If left out, the job's.")
    job: UUID | None = Field(default=None, description="A complete job. If left out, the list is empty.")
    sources: list[Text] = Field(default=[], description="A name for each of the job's datasets, in order.")


class ListChanges(Body):
    name: Text


class ListSuppression(Schema):
    datasets: list[UUID | None] = Field(description="Null: one that was deleted, which stops any mailing.")


def _line(kept: List) -> Json:
    named = {name: getattr(kept, name) for name in ("id", "name", "created")}
    return named | {"owner": kept.owner.username, "ready": kept.is_ready, "job": kept.job_id}


def _detail(kept: List) -> Json:
    info = store_of(kept).info() if kept.is_ready else None
    return {
        **(asdict(info) if info else {}),
        **_line(kept),
        "working": lifecycle.current(kept),
        "attention": list(lifecycle.needing_attention(kept)),
        "files": downloads.download_names(info) if info else [],
    }


@router.get("", response=list[ListLine])
def list_lists(request: UserRequest, q: Text = "") -> list[Json]:
    """Yours and those shared with you, newest first. `q` is looked for in their names."""
    visible = List.for_user(request.user, Role.VIEWER).select_related("owner")
    return [_line(kept) for kept in visible.filter(name__icontains=q)]


@router.post("", response=ListDetail)
def create_list(request: UserRequest, new: NewList, wait: Wait = WAIT) -> Json:
    """Keeps a job's rows, entity ids, settings and decisions as a list, or makes an empty one.

    A list that can't be made is refused with the cause. If the time is up first, `ready` is false.
    """
    if new.job is None:
        if new.sources:
            raise InputError("`sources` names the datasets of a `job`. An empty list gets its own by loads.")
        return _detail(commands.create(request.user, new.name))
    kept = commands.keep(request.user, find(request, Job, new.job), new.name, new.sources)
    try:
        wait_for_success(kept.operations.get(), wait)
    except InputError:
        commands.delete(request.user, kept)
        raise
    kept.refresh_from_db()
    return _detail(kept)


@router.get("/{uuid:id}", response=ListDetail)
def get_list(request: UserRequest, id: UUID, wait: Wait = 0) -> Json:
    """`wait` holds the answer until no operation is queued or running."""
    return _detail(wait_while(find(request, List, id), lambda kept: bool(lifecycle.current(kept)), wait))


@router.patch("/{uuid:id}", response=ListDetail)
def change_list(request: UserRequest, id: UUID, changes: ListChanges) -> Json:
    kept = find(request, List, id, Role.EDITOR)
    subjects.rename(request.user, kept, changes.name)
    return _detail(kept)


@router.delete("/{uuid:id}", response={204: None})
def delete_list(request: UserRequest, id: UUID) -> None:
    """With its records, ids and history. The datasets and the job that filled it stay."""
    commands.delete(request.user, find(request, List, id, Role.OWNER))


@router.get("/{uuid:id}/history", response=Page[Revision])
def list_history(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """One revision for each load, put, deletion, decision or edit, newest first."""
    store = store_of(find(request, List, id))
    return {"count": store.info().revision, "items": store.revisions(window.limit, window.offset)}


@router.get("/{uuid:id}/files/{name}", openapi_extra=FILE)
def download_list_file(
    request: UserRequest, id: UUID, name: str, export: Number | None = None, wait: Wait = WAIT
) -> HttpResponseBase:
    """One of the list's `files`, such as entities.csv (the crosswalk), merged.csv or retired.csv.

    A worker makes those of a long list. If the time is up first, a 409 names the `export` to ask for.
    """
    kept = find(request, List, id)
    made = downloads.prepare(request.user, kept, name, export)
    if made and made.is_active:
        made = downloads.prepare(request.user, kept, name, wait_for_operation(made, wait).pk)
    if made and made.is_active:
        raise HttpError(
            409, f"{name} is still being made. To go on waiting, GET {request.path}?export={made.pk}"
        )
    return downloads.file_response(request.user, kept, name, made, bom=False)


@router.get("/{uuid:id}/suppression", response=ListSuppression)
def get_list_suppression(request: UserRequest, id: UUID) -> Json:
    found = suppression.datasets_of(find(request, List, id))
    return {"datasets": [each.pk if each else None for each in found]}


@router.put("/{uuid:id}/suppression", response=ListSuppression)
def set_list_suppression(request: UserRequest, id: UUID, lists: Suppression, wait: Wait = WAIT) -> Json:
    """Replaces them. mailing.csv and unsuppressed.csv leave their people out, and suppressed.csv says why."""
    kept = find(request, List, id, Role.EDITOR)
    current = {each.pk: each for each in suppression.datasets_of(kept) if each}
    chosen = [current.get(pk) or read(find(request, Dataset, pk), wait) for pk in lists.datasets]
    suppression.set_datasets(request.user, kept, chosen)
    return get_list_suppression(request, id)
