"""/api/lists/{id}: matching, putting and deleting single records, and the feed of changes."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from ninja import Body as Sent
from ninja import Query, Router, Schema
from pydantic import Field, StrictBool, StrictFloat, StrictInt

from core.http import UserRequest
from core.models import Role
from linkwright.lists import NotInList
from lists.models import List
from lists.services import records
from lists.services.stores import store_of
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Json, Number, Text
from recordlinkage_site.api.results import Step

router = Router(tags=["Lists"])
_RECORD = "/{uuid:id}/sources/{source}/records/{path:record}"

Cells = dict[str, str | StrictInt | StrictFloat | StrictBool | None]
Id = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class ListRecord(Schema):
    source: str
    id: str
    entity_id: str
    cells: dict[str, str]


class Match(Schema):
    entity_id: str
    probability: float
    decision: str = Field(description="link, review or no link, by the list's own levels.")
    tied: bool = Field(description="Another entity fits about equally well, so the decision is review.")
    record: ListRecord = Field(description="The entity's closest record.")
    sentence: str
    reasons: list[Step]


class Placed(Schema):
    entity_id: str


class Change(Schema):
    cursor: int
    revision: int
    at: datetime
    by: str
    kind: str = Field(description="added, changed, deleted, moved, retired, edited or erased.")
    source: str | None
    id: str | None
    entity_id: str | None = Field(description="For `retired`, the successor, or empty if there is none.")
    previous_entity_id: str | None


class Feed(Schema):
    changes: list[Change]
    cursor: int = Field(description="Send it with the next request.")
    more: bool


def _as_text(cells: Cells) -> dict[str, str]:
    return {name: "" if value is None else str(value) for name, value in cells.items()}


def _key(kept: List, source: str, record: str) -> records.RecordKey:
    """A trailing slash is forgiven, as everywhere, unless the source has an id that ends in it."""
    if record.endswith("/"):
        try:
            store_of(kept).record(source, record)
        except NotInList:
            return source, record.removesuffix("/")
    return source, record


@router.post("/{uuid:id}/match", response=list[Match])
def match_record(
    request: UserRequest, id: UUID, cells: Sent[Cells], limit: Annotated[int, Query(ge=1, le=100)] = 5
) -> Any:
    """The entities that a record may be, best first. The body is any of its values, by column name."""
    return store_of(find(request, List, id)).match(_as_text(cells), limit)


@router.get(_RECORD, response=ListRecord)
def get_record(request: UserRequest, id: UUID, source: Text, record: Id) -> Any:
    kept = find(request, List, id)
    return store_of(kept).record(*_key(kept, source, record))


@router.put(_RECORD, response=Placed)
def put_record(request: UserRequest, id: UUID, source: Text, record: Id, cells: Sent[Cells]) -> Json:
    """Adds the record or replaces it whole. The body is its values, by column name."""
    kept = find(request, List, id, Role.EDITOR)
    return {"entity_id": records.put(request.user, kept, _key(kept, source, record), _as_text(cells))}


@router.delete(_RECORD, response={204: None})
def delete_record(request: UserRequest, id: UUID, source: Text, record: Id) -> None:
    """The answer is the same if the record is not there."""
    kept = find(request, List, id, Role.EDITOR)
    records.delete(request.user, kept, _key(kept, source, record))


@router.get("/{uuid:id}/changes", response=Feed)
def list_changes(
    request: UserRequest, id: UUID, cursor: Number = 0, limit: Annotated[int, Query(ge=1, le=10_000)] = 1000
) -> Any:
    """What has changed since the cursor, oldest first."""
    return store_of(find(request, List, id)).changes(cursor, limit)
