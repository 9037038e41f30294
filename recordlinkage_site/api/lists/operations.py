"""/api/lists/{id}: loads, and the other operations that a worker carries out."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponseBase
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from linkwright.errors import InputError
from linkwright.spec import VocabularyEntry
from lists.models import List, Operation
from lists.services import commands, downloads
from lists.services.stores import store_of
from recordlinkage_site.api import datasets
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import FILE, Body, Json, Number, Page, Text, Window
from recordlinkage_site.api.results import ResultSettings
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Lists"])


class Revision(Schema):
    number: int
    kind: str
    source: str | None
    by: str
    at: datetime
    refitted: bool = Field(description="The model was fitted again.")
    counts: dict[str, int]


class OperationDetail(Schema):
    id: int
    kind: str = Field(json_schema_extra={"enum": [*Operation.Kind.values]})
    status: str = Field(json_schema_extra={"enum": [*Operation.Status.values]})
    source: str
    origin: str = Field(validation_alias="origin_name", description="The name of what it reads.")
    by: str = Field(validation_alias="user.username")
    created: datetime
    finished: datetime | None
    report: dict[str, Any] = Field(description="Its counts, why it is held (`hold`), and its `revision`.")
    error: str


class Load(Body):
    dataset: UUID
    id: Text | None = Field(default=None, description="The id column. A source remembers it.")
    append: bool = Field(default=False, description="Add and change rows, but delete none.")
    columns: dict[Text, Text] | None = Field(
        default=None, description="The list's name for columns of the file. By default it is worked out."
    )
    unique: bool | None = Field(default=None, description="No two of the source's rows are one entity.")
    preview: bool = Field(default=False, description="Only count what would change, and wait for `confirm`.")
    confirm: bool = Field(default=False, description="Go ahead even if it changes an unusual share.")


class FileToMatch(Body):
    dataset: UUID
    id: Text | None = Field(default=None, description="Its id column. By default rows are numbered.")


class Undo(Body):
    revision: Number | None = Field(default=None, description="Undo only if this is the last load's.")


class ListSettings(ResultSettings):
    always_link: str = ""
    never_link: str = ""
    vocabulary: list[VocabularyEntry] = []


def wait_for_operation(operation: Operation, seconds: float) -> Operation:
    """The operation once it has ended or waits for confirmation, or as it is when the time is up."""
    active = Operation.objects.filter(pk=operation.pk, status__in=Operation.ACTIVE)
    wait_while(operation.list, lambda _: active.exists(), seconds)
    return Operation.objects.filter(pk=operation.pk).first() or operation


def wait_for_success(operation: Operation, seconds: float, *, is_preview: bool = False) -> Operation:
    """Also refuses a failure, and a held load that a script could take for done."""
    operation = wait_for_operation(operation, seconds)
    if operation.status == Operation.Status.FAILED:
        raise InputError(operation.error)
    if operation.status == Operation.Status.HELD and not is_preview:
        address = f"/api/lists/{operation.list_id}/operations/{operation.pk}/confirm"
        raise HttpError(
            409, f"Nothing was loaded. {operation.report['hold']} To go ahead, POST to {address}."
        )
    return operation


def _operation(request: UserRequest, id: UUID, number: int, role: Role = Role.VIEWER) -> Operation:
    found = commands.operations_for(request.user, find(request, List, id, role)).filter(pk=number).first()
    if found is None:
        raise Http404(f"This list has no operation {number}.")
    return found


@router.post("/{uuid:id}/sources/{source}/load", response=OperationDetail)
def load_source(request: UserRequest, id: UUID, source: Text, load: Load, wait: Wait = WAIT) -> Operation:
    """Makes the source hold the dataset's rows: it adds, changes and deletes by their ids, all or nothing.

    A load that would delete or change an unusual share is held, and answered with 409.
    """
    kept = find(request, List, id, Role.EDITOR)
    dataset = datasets.ready_rows(find(request, Dataset, load.dataset), wait)
    consent = Operation.Consent.ANY if load.confirm else Operation.Consent.USUAL
    consent = Operation.Consent.NONE if load.preview else consent
    options = load.model_dump(include={"id", "append", "columns", "unique"})
    made = commands.load(request.user, kept, source, dataset, consent=consent, **options)
    return wait_for_success(made, wait, is_preview=load.preview)


@router.post("/{uuid:id}/undo", response=OperationDetail)
def undo_load(request: UserRequest, id: UUID, undo: Undo | None = None, wait: Wait = WAIT) -> Operation:
    """Takes back the last load."""
    kept = find(request, List, id, Role.EDITOR)
    return wait_for_success(commands.undo(request.user, kept, undo.revision if undo else None), wait)


@router.post("/{uuid:id}/refit", response=OperationDetail)
def refit_list(request: UserRequest, id: UUID, wait: Wait = WAIT) -> Operation:
    """Fits the model to the list as it is now, and groups every record again."""
    return wait_for_success(commands.refit(request.user, find(request, List, id, Role.EDITOR)), wait)


@router.get("/{uuid:id}/settings", response=ListSettings)
def get_list_settings(request: UserRequest, id: UUID) -> Json:
    store = store_of(find(request, List, id))
    return store.spec.model_dump(include=set(ListSettings.model_fields)) if store.info().sources else {}


@router.patch("/{uuid:id}/settings", response=OperationDetail)
def change_list_settings(
    request: UserRequest, id: UUID, changes: ListSettings, wait: Wait = WAIT
) -> Operation:
    """Only the fields that are sent change. The list is then grouped and merged by them."""
    kept = find(request, List, id, Role.EDITOR)
    return wait_for_success(
        commands.configure(request.user, kept, changes.model_dump(exclude_unset=True)), wait
    )


@router.post("/{uuid:id}/match-file", response=OperationDetail)
def match_file(request: UserRequest, id: UUID, file: FileToMatch, wait: Wait = WAIT) -> Operation:
    """Finds the entity of each of a dataset's rows, and adds nothing. The operation then has matches.csv."""
    kept = find(request, List, id)
    dataset = datasets.ready_rows(find(request, Dataset, file.dataset), wait)
    return wait_for_success(commands.match_file(request.user, kept, dataset, file.id), wait)


@router.get("/{uuid:id}/operations", response=Page[OperationDetail])
def list_operations(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """Newest first."""
    return window.page(commands.operations_for(request.user, find(request, List, id)))


@router.get("/{uuid:id}/operations/{int:operation}", response=OperationDetail)
def get_operation(request: UserRequest, id: UUID, operation: Number, wait: Wait = 0) -> Operation:
    """`wait` holds the answer while its status is queued or running."""
    return wait_for_operation(_operation(request, id, operation), wait)


@router.post("/{uuid:id}/operations/{int:operation}/confirm", response=OperationDetail)
def confirm_load(request: UserRequest, id: UUID, operation: Number, wait: Wait = WAIT) -> Operation:
    """Goes ahead with a previewed or held load."""
    found = _operation(request, id, operation, Role.EDITOR)
    commands.confirm(request.user, found)
    return wait_for_success(found, wait)


@router.post("/{uuid:id}/operations/{int:operation}/cancel", response=OperationDetail)
def cancel_operation(request: UserRequest, id: UUID, operation: Number) -> Operation:
    """Drops one that is queued, previewed or held. A failed one leaves the list's `attention`."""
    found = _operation(request, id, operation)
    if found.kind != Operation.Kind.MATCH:
        find(request, List, id, Role.EDITOR)
    commands.cancel(request.user, found)
    return found


@router.get("/{uuid:id}/operations/{int:operation}/files/{name}", openapi_extra=FILE)
def download_matches(request: UserRequest, id: UUID, operation: Number, name: str) -> HttpResponseBase:
    """A matched file's matches.csv, .json or .xlsx: each row's entity_id and decision, with its columns."""
    return downloads.matches_response(request.user, _operation(request, id, operation), name, bom=False)
