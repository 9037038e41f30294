"""Sharing a dataset or job with a team, which only its owner may do, and who is an admin."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, QuerySet

from core.models import Owned, Role, Share, Team, audit

ROLES = {role.name.lower(): role for role in Role if role < Role.OWNER}


def require_admin(user: User, action: str = "do that") -> User:
    """Return the user if they are an admin, or raise `PermissionDenied`."""
    if not (user.is_active and user.is_superuser):
        raise PermissionDenied(f"Only an admin can {action}.")
    return user


def all_teams() -> QuerySet[Any]:
    """Each with its `active` members. An owner may share with any, and needs to see who is in it."""
    active = User.objects.filter(is_active=True).order_by("username")
    return Team.objects.order_by("name").prefetch_related(Prefetch("members", active, to_attr="active"))


def shares_of(subject: Owned) -> QuerySet[Share]:
    return Share.objects.filter(subject=subject.pk).select_related("team").order_by("team__name")


@transaction.atomic
def share(user: User, subject: Owned, team: Team, role: Role | None) -> None:
    """Give the team this role, or with None take its access away."""
    subject.lock(user, Role.OWNER)
    current = shares_of(subject).filter(team=team).first()
    if role == (current and current.role):
        return
    if role is None:
        shares_of(subject).filter(team=team).delete()
        audit(user, "stop sharing", subject, f"with {team}")
    else:
        made, _ = Share.objects.update_or_create(subject=subject.pk, team=team, defaults={"role": role})
        audit(user, "share", subject, f"with {made}")
