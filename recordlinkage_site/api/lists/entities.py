"""/api/lists/{id}: entities, and correcting them."""

from dataclasses import asdict
from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import JsonResponse
from django.urls import reverse
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from lists.models import List
from lists.services import records, searching
from lists.services.stores import store_of
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Page, Text, Window
from recordlinkage_site.api.lists.records import Change, Id, ListRecord, Placed
from recordlinkage_site.api.results import Step

router = Router(tags=["Lists"])


class EntityLine(Schema):
    entity_id: str
    records: list[ListRecord]


class MergedValue(Schema):
    column: str
    value: str
    source: str | None = Field(description="With `id`, the record that the value came from.")
    id: str | None
    edited_by: str | None


class Link(Schema):
    one: tuple[str, str] = Field(description="A source and an id.")
    other: tuple[str, str]
    probability: float | None
    sentence: str
    reasons: list[Step]
    decided_by: str | None


class ListEntity(EntityLine):
    former_ids: list[str]
    values: list[MergedValue]
    links: list[Link] = Field(description="Why its records are together.")
    history: list[Change]


class Doubt(Schema):
    one: ListRecord
    other: ListRecord
    probability: float


class RecordName(Body):
    source: Text
    id: Id

    @property
    def key(self) -> records.RecordKey:
        return self.source, self.id


class ListDecision(Body):
    a: RecordName
    b: RecordName
    verdict: Literal["same", "different"]


class ListSplit(Body):
    records: list[RecordName] = Field(min_length=1, description="Some, not all, of one entity's records.")


class ListJoin(Body):
    a: Id = Field(description="An entity id.")
    b: Id


class CellEdit(Body):
    entity_id: Id
    column: Id
    value: str | None = Field(description="Null takes the edit back.")


@router.get("/{uuid:id}/entities", response=list[EntityLine])
def find_list_entities(
    request: UserRequest,
    id: UUID,
    q: Text = "",
    after: Id = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Json]:
    """Those with a record that holds every word of `q`, or else all, from the one `after` an entity id."""
    found = searching.entities(store_of(find(request, List, id)), q.strip(), after, limit)
    return [{"entity_id": each[0].entity_id, "records": each} for each in found]


@router.get("/{uuid:id}/entities/{path:entity}", response={200: ListEntity, 307: Placed})
def get_list_entity(request: UserRequest, id: UUID, entity: Id) -> Json | JsonResponse:
    """A retired id redirects to its successor. One whose records were all deleted is answered with 410."""
    store, entity = store_of(find(request, List, id)), entity.removesuffix("/")
    current = store.resolve(entity)
    if current is None:
        raise HttpError(410, f"{entity} is retired, because all its records were deleted or erased.")
    if current != entity:  # Not for good: undoing a load brings an id back.
        address = reverse("api:get_list_entity", kwargs={"id": id, "entity": current})
        return JsonResponse({"entity_id": current}, status=307, headers={"Location": address})
    return asdict(store.entity(entity))


@router.get("/{uuid:id}/review", response=Page[Doubt])
def list_doubts(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """Pairs that may be one entity, and stay apart until they are decided."""
    store = store_of(find(request, List, id))
    return {"count": store.info().doubts, "items": store.doubts(window.limit, window.offset)}


@router.post("/{uuid:id}/decisions", response=list[ListRecord])
def decide_records(request: UserRequest, id: UUID, decision: ListDecision) -> Any:
    """Answers with the two records as they are now. The decision holds through every later load."""
    kept, keys = find(request, List, id, Role.REVIEWER), (decision.a.key, decision.b.key)
    records.decide(request.user, kept, *keys, decision.verdict)
    return [store_of(kept).record(*key) for key in keys]


@router.post("/{uuid:id}/split", response=Placed)
def split_list_entity(request: UserRequest, id: UUID, split: ListSplit) -> Json:
    """Answers with the id that these records now have. The larger part keeps the old one."""
    kept = find(request, List, id, Role.REVIEWER)
    return {"entity_id": records.split(request.user, kept, [each.key for each in split.records])}


@router.post("/{uuid:id}/join", response=Placed)
def join_list_entities(request: UserRequest, id: UUID, join: ListJoin) -> Json:
    """Answers with the older id, which survives."""
    return {"entity_id": records.join(request.user, find(request, List, id, Role.REVIEWER), join.a, join.b)}


@router.put("/{uuid:id}/cells", response=list[MergedValue])
def edit_list_cell(request: UserRequest, id: UUID, edit: CellEdit) -> Any:
    """Overrules one cell of an entity's merged row, and answers with that row."""
    kept = find(request, List, id, Role.REVIEWER)
    records.edit_cell(request.user, kept, edit.entity_id, edit.column, edit.value)
    return store_of(kept).entity(edit.entity_id).values
