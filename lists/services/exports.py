"""The tables of a long list, which a worker makes so that no request has to. These functions check no role.

Each is kept for a short while, and serves every download of it until the list changes.
"""

from datetime import timedelta

import pyarrow as pa
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from jobs.models import SMALL_ROWS
from linkwright.errors import InputError
from linkwright.lists import KeptList
from lists.models import List, Operation
from lists.services import lifecycle, suppression
from lists.services.stores import store_of

KEPT_FOR = timedelta(hours=1)
_SUPPRESSING = ("mailing", "not_mailed", "suppressed", "unsuppressed")


def make_table(kept: List, store: KeptList, name: str) -> pa.Table:
    # The merged list marks the suppressed, unless a deleted suppression list would leave some unmarked.
    is_marked = name == "merged" and None not in suppression.datasets_of(kept)
    lists = suppression.tables_of(kept) if is_marked or name in _SUPPRESSING else []
    if name.endswith("suppressed") and not lists:
        raise InputError("This list has no suppression list. Add one first.")
    return store.table(name, suppress=lists)


def version(kept: List, store: KeptList) -> dict[str, object]:
    """Return what the list's tables depend on, as an export's `origin` records it."""
    files = [dataset and dataset.parquet for dataset in suppression.datasets_of(kept)]
    return {"revision": store.info().revision, "suppression": files}


def ask_for(user: User, kept: List, name: str) -> Operation:
    """Return an export of the table as it is now or later. Call it with the list's row locked."""
    store = store_of(kept)
    now = version(kept, store)
    for export in kept.operations.filter(kind=Operation.Kind.EXPORT, options__table=name):
        is_usable = export.is_active or export.result_file
        if export.status == Operation.Status.QUEUED or (is_usable and export.origin == now):
            return export
    is_small = store.info().records <= SMALL_ROWS
    return lifecycle.add(
        kept, user, Operation.Kind.EXPORT, options={"table": name}, origin=now, small=is_small
    )


@transaction.atomic
def expire() -> None:
    old = Operation.objects.filter(kind=Operation.Kind.EXPORT, finished__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        lifecycle.forget_values(old)
        old.delete()
