"""A list's suppression lists: datasets of those whom its mailing file leaves out."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from core.models import Role, audit
from datasets.models import Dataset
from datasets.services import store as datasets
from jobs.services.outputs import MAX_SUPPRESSION_LISTS, check_suppression_lists
from linkwright.errors import InputError
from linkwright.tables.table import Table
from lists.models import List, Suppression

DELETED = (
    "One of this list’s suppression lists was deleted, so its people would be written to. "
    "Add it again, or stop using it, under Downloads, Suppression."
)


def datasets_of(kept: List) -> list[Dataset | None]:
    """Return them, oldest first. None stands for one that was deleted."""
    return [each.dataset for each in kept.suppression.select_related("dataset")]


@transaction.atomic
def set_datasets(user: User, kept: List, chosen: Sequence[Dataset | None]) -> None:
    """Make these the list's suppression lists. It may keep one that the user can't open."""
    kept.lock(user, Role.EDITOR)
    current, chosen = datasets_of(kept), list(dict.fromkeys(chosen))
    if chosen == current:
        return
    if len(chosen) > MAX_SUPPRESSION_LISTS:
        raise InputError(f"A list takes at most {MAX_SUPPRESSION_LISTS} suppression lists.")
    added = [dataset for dataset in chosen if dataset and dataset not in current]
    check_suppression_lists(user, added)
    kept.suppression.all().delete()
    Suppression.objects.bulk_create(Suppression(list=kept, dataset=dataset) for dataset in chosen)
    kept.derive_from(user, [dataset for dataset in added if dataset.owner_id != kept.owner_id], keep=[kept])
    audit(user, "revise", kept, f"suppression lists: {len(chosen)}")


def tables_of(kept: List) -> list[Table]:
    """Return their rows. Raise an `InputError` rather than do without one that was deleted."""
    found = datasets_of(kept)
    if None in found:
        raise InputError(DELETED)
    return [datasets.load(dataset) for dataset in found if dataset]
