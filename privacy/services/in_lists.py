"""Finding a person in a lasting list, and erasing them from it. These functions check no role."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from core.models import audit
from datasets.models import Dataset
from linkwright.lists import NotInList
from linkwright.lists.erasure import UNREACHED
from linkwright.text.redaction import Redactor
from lists.models import List, Operation
from lists.services import lifecycle, stores


def search(kept: List, text: str, limit: int, *, in_edits: bool = True) -> list[str]:
    """Return the entity id of each of the first records that hold every word."""
    return [record.entity_id for record in stores.store_of(kept).search(text, limit, in_edits=in_edits)]


def current_id(kept: List, entity_id: str) -> str | None:
    try:
        return stores.store_of(kept).resolve(entity_id)
    except NotInList:
        return None


def held(kept: List, entity_id: str) -> dict[str, Any]:
    """Return everything that the list holds of an entity, or nothing if it is gone."""
    try:
        return stores.store_of(kept).held(entity_id)
    except NotInList:
        return {}


def records_of(kept: List, entity_id: str) -> list[dict[str, str]]:
    """Return the cells of the entity's records, with those that are kept only to undo a load."""
    found = held(kept, entity_id)
    return [record["cells"] for name in ("records", "earlier_records") for record in found.get(name, ())]


def erase(user: User, kept: List, entity_id: str) -> list[str]:
    """Erase an entity, which does no harm a second time. Return what its store could not overwrite."""
    with stores.open_store(kept.pk) as store:
        receipt = store.erase_entity(entity_id, by=user.get_username())
    with transaction.atomic():
        lifecycle.forget_exports([kept])
        audit(user, "erase", kept, entity_id)
    return [text for text in receipt.unreached if text not in UNREACHED]


def forget_operations(lists: list[List], datasets: Iterable[Dataset], redactor: Redactor) -> None:
    """Within a transaction, clear what loads and matches keep beside the lists' stores."""
    operations = Operation.objects.filter(Q(list__in=lists) | Q(dataset__in=datasets))
    lifecycle.forget_values(operations)
    lifecycle.forget_exports(List.objects.filter(suppression__dataset__in=datasets))
    for operation in operations:
        Operation.objects.filter(pk=operation.pk).update(
            error=redactor.text(operation.error),
            origin_name=redactor.text(operation.origin_name),
            report=redactor.json(operation.report),
            options=redactor.json(operation.options),
        )
