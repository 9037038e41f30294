"""Naming and deleting a subject, which is anything `Owned`: a dataset, a job or an experiment."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from core import ballast, queue, storage
from core.models import DerivedGrant, Owned, Role, Share, audit
from core.models.sharing import NAME_LENGTH, owned_models
from linkwright.errors import InputError


def tidy_name(name: str) -> str:
    """A name on one line that every database accepts."""
    tidy = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    if not tidy:
        raise InputError("Give it a name.")
    return tidy[:NAME_LENGTH]


def visible_names(user: User, ids: Any) -> dict[UUID, str]:
    """Return the name of each of these subjects that the user may see. `ids` is a list or a subquery."""
    names: dict[UUID, str] = {}
    for model in owned_models():
        names.update(model.for_user(user, Role.VIEWER).filter(pk__in=ids).values_list("pk", "name"))
    return names


@transaction.atomic
def rename(user: User, subject: Owned, name: str) -> None:
    """Rename a dataset or a job."""
    subject.lock(user, Role.EDITOR)
    if subject.name == tidy_name(name):
        return
    subject.name = tidy_name(name)
    subject.save(update_fields=["name"])
    audit(user, "rename", subject)


def delete_unchecked(user: User, subject: Owned) -> None:
    """Within a transaction, delete a dataset or job with its tasks, shares and files. It checks no role."""
    row = type(subject)._default_manager.filter(pk=subject.pk)
    if not row.select_for_update().first():
        return
    ballast.release(ballast.BYTES)  # The log takes a copy of every page that loses a row.
    audit(user, "delete", subject)
    queue.withdraw(subject)
    # What others made from a job stays open or closed, as it is now.
    DerivedGrant.objects.filter(
        Q(subject=subject.pk) | Q(DerivedGrant.is_in_force(), source=subject.pk)
    ).delete()
    Share.objects.filter(subject=subject.pk).delete()
    row.delete()
    storage.purge(subject.folder)
