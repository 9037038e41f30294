"""/api/lists/{id}/suppression: the datasets of those whom a list's mailing file leaves out."""

from uuid import UUID

from ninja import Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from lists.models import List
from lists.services import suppression
from recordlinkage_site.api.access import find
from recordlinkage_site.api.datasets import read
from recordlinkage_site.api.outputs import Suppression
from recordlinkage_site.api.waiting import WAIT, Wait

router = Router(tags=["Lists"])


class ListSuppression(Schema):
    datasets: list[UUID | None] = Field(description="Null: one that was deleted, which stops any mailing.")


@router.get("/{uuid:id}/suppression", response=ListSuppression)
def get_list_suppression(request: UserRequest, id: UUID) -> dict[str, list[UUID | None]]:
    found = suppression.datasets_of(find(request, List, id))
    return {"datasets": [each.pk if each else None for each in found]}


@router.put("/{uuid:id}/suppression", response=ListSuppression)
def set_list_suppression(
    request: UserRequest, id: UUID, lists: Suppression, wait: Wait = WAIT
) -> dict[str, list[UUID | None]]:
    """Replaces them. mailing.csv and unsuppressed.csv leave their people out, and suppressed.csv says why."""
    kept = find(request, List, id, Role.EDITOR)
    current = {each.pk: each for each in suppression.datasets_of(kept) if each}
    chosen = [current.get(pk) or read(find(request, Dataset, pk), wait) for pk in lists.datasets]
    suppression.set_datasets(request.user, kept, chosen)
    return get_list_suppression(request, id)
