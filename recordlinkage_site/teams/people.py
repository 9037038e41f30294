"""Every change that an admin makes to accounts and teams. Each checks that they are one, and is audited.

What the admin can put right is raised as an `InputError`. Anyone else gets `PermissionDenied`.
"""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from core.models import DerivedGrant, Team, audit, owned_models
from core.services.subjects import tidy_name
from linkwright.errors import InputError


def _lock_admins(admin: User) -> None:
    """Admins act one at a time, or two could demote each other and reopen the first account's link."""
    admins = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if admin not in admins.select_for_update(no_key=True):
        raise PermissionDenied


def _require_another_person(admin: User, person: User) -> None:
    _lock_admins(admin)
    if person == admin:
        raise InputError("You can't do that to your own account. Ask another admin.")
    person.refresh_from_db()


@transaction.atomic
def invite(admin: User, name: str, teams: Iterable[Team] = ()) -> User:
    """Make an account with no password. Its `link_path` lets the person choose one."""
    _lock_admins(admin)
    person = User(username=User.normalize_username(name.strip()))
    person.set_unusable_password()
    try:
        person.clean_fields()
    except ValidationError:
        raise InputError("A username has up to 150 letters, digits and @ . + - _, and no spaces.") from None
    if User.objects.filter(username__iexact=person.username).exists():
        raise InputError(f"There is an account called {person.username} already.")
    person.save()
    audit(admin, "invite", detail=person.username)
    set_teams(admin, person, teams)
    return person


def link_path(person: User) -> str | None:
    """Where someone with no password chooses one. It works until they have, and for three days at most."""
    if person.has_usable_password() or not person.is_active:
        return None
    who = urlsafe_base64_encode(str(person.pk).encode())
    return reverse("accounts:welcome", args=[who, default_token_generator.make_token(person)])


@transaction.atomic
def reset_password(admin: User, person: User) -> None:
    """End the person's password, sessions, earlier links and API tokens."""
    _require_another_person(admin, person)
    person.set_unusable_password()  # A random value, which sessions and links are signed with.
    person.save()
    person.tokens.all().delete()
    audit(admin, "reset password", detail=person.username)


@transaction.atomic
def set_active(admin: User, person: User, active: bool) -> None:
    """Deactivating ends every way in for good: someone who comes back starts from a new link."""
    _require_another_person(admin, person)
    if person.is_active == active:
        return
    person.is_active, person.is_superuser = active, False
    person.set_unusable_password()
    person.save()
    person.tokens.all().delete()
    audit(admin, "reactivate" if active else "deactivate", detail=person.username)


@transaction.atomic
def set_admin(admin: User, person: User, is_admin: bool) -> None:
    _require_another_person(admin, person)
    if person.is_superuser == is_admin:
        return
    if not person.is_active:
        raise InputError("Reactivate this account first.")
    person.is_superuser = is_admin
    person.save()
    audit(admin, "make admin" if is_admin else "remove admin", detail=person.username)


@transaction.atomic
def hand_over(admin: User, person: User, heir: User) -> None:
    """Give a deactivated account's datasets and jobs to someone, as nobody could delete them otherwise."""
    _require_another_person(admin, person)
    if person.is_active or not heir.is_active:
        raise InputError("Work is handed over from a deactivated account to an active one.")
    for model in owned_models():
        owned = model._default_manager.filter(owner=person)
        for subject in owned.only("name"):
            audit(admin, "hand over", subject, f"from {person} to {heir}")
        owned.update(owner=heir)
    DerivedGrant.objects.filter(lender=person).update(lender=heir)


@transaction.atomic
def save_team(admin: User, team: Team, name: str, members: Iterable[User]) -> None:
    """Make a team from an unsaved one, or change one."""
    _lock_admins(admin)
    name = tidy_name(name)
    if Team.objects.filter(name__iexact=name).exclude(pk=team.pk).exists():
        raise InputError(f"There is a team called {name} already.")
    if team.pk is None:
        audit(admin, "make team", detail=name)
    elif name != team.name:
        audit(admin, "rename team", detail=f"{team} to {name}")
    team.name = name
    team.save()
    wanted = set(members)
    for person in wanted ^ set(team.members.all()):
        _set_member(admin, team, person, person in wanted)


@transaction.atomic
def set_teams(admin: User, person: User, teams: Iterable[Team]) -> None:
    _lock_admins(admin)
    wanted = set(teams)
    for team in wanted ^ set(person.teams.all()):
        _set_member(admin, team, person, team in wanted)


def _set_member(admin: User, team: Team, person: User, member: bool) -> None:
    if member:
        team.members.add(person)
        audit(admin, "add member", detail=f"{person} to {team}")
    else:
        team.members.remove(person)
        audit(admin, "remove member", detail=f"{person} from {team}")


@transaction.atomic
def delete_team(admin: User, team: Team) -> None:
    """What was shared with it stays with its owners."""
    _lock_admins(admin)
    audit(admin, "delete team", detail=team.name)
    team.delete()
