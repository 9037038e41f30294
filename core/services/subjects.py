"""Naming and deleting a subject, which is anything `Owned`: a dataset, a job, a list and so on."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from core import ballast, queue, storage
from core.models import NAME_LENGTH, DerivedGrant, Owned, Role, Share, audit, owned_models
from linkwright.errors import InputError


def tidy_name(name: str) -> str:
    """A name on one line that every database accepts."""
    tidy = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    if not tidy:
        raise InputError("Give it a name.")
    return tidy[:NAME_LENGTH]


def visible_names(user: User, ids: Iterable[Any]) -> dict[UUID, str]:
    """Return the name of each of these subjects that the user may see. `ids` is a list or a subquery."""
    names: dict[UUID, str] = {}
    for model in owned_models():
        names.update(model.for_user(user, Role.VIEWER).filter(pk__in=ids).values_list("pk", "name"))
    return names


@transaction.atomic
def rename(user: User, subject: Owned, name: str) -> None:
    subject.lock(user, Role.EDITOR)
    if subject.name == tidy_name(name):
        return
    subject.name = tidy_name(name)
    subject.save(update_fields=["name"])
    audit(user, "rename", subject)


@transaction.atomic
def delete(user: User, subject: Owned) -> None:
    """Delete a subject that nothing else depends on, such as a job or a vocabulary."""
    subject.lock(user, Role.OWNER)
    delete_unchecked(user, subject)


def delete_unchecked(user: User, subject: Owned) -> None:
    """Within a transaction, delete a subject and audit that. It checks no role."""
    row = type(subject)._default_manager.filter(pk=subject.pk)
    if row.select_for_update().first():
        ballast.release(ballast.BYTES)  # The log takes a copy of every page that loses a row.
        audit(user, "delete", subject)
        row.delete()


def remove_belongings(instance: Owned, **signal: Any) -> None:
    """Remove a subject's tasks, shares, grants and files. `core.apps` has every deletion call it."""
    queue.withdraw(instance)
    # What others made from it stays open or closed, as it is now.
    in_force = Q(DerivedGrant.is_in_force(), source=instance.pk)
    DerivedGrant.objects.filter(Q(subject=instance.pk) | in_force).delete()
    Share.objects.filter(subject=instance.pk).delete()
    storage.purge(instance.folder)
