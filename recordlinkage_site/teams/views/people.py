"""The list of people and teams, which everyone sees, and an admin's pages for one of each."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.http import UserRequest
from core.models import Team
from core.services.sharing import all_teams, require_admin
from core.views.paging import next_page
from core.views.problems import told_to_user
from datasets.models import Dataset
from jobs.models import Job
from linkwright.errors import InputError
from recordlinkage_site.teams import people


def _chosen(request: UserRequest, name: str, among: QuerySet[Any]) -> list[Any]:
    try:
        return list(forms.ModelMultipleChoiceField(among, required=False).clean(request.POST.getlist(name)))
    except forms.ValidationError:
        raise InputError("One of your choices is no longer there. Look again.") from None


def _ticked(request: UserRequest, name: str, among: QuerySet[Any], current: QuerySet[Any]) -> list[Any]:
    """`current`, with the boxes that the user ticked or unticked.

    A page that was left open may be out of date, so the boxes that they left alone must change nothing.
    """
    chosen = _chosen(request, name, among)
    if "shown" not in request.POST:
        return chosen
    shown = request.POST["shown"].split()
    kept = [each for each in current if each in chosen or str(each.pk) not in shown]
    return kept + [each for each in chosen if str(each.pk) not in shown]


def _active() -> QuerySet[User]:
    return User.objects.filter(is_active=True).order_by("username")


@require_safe
def listing(request: UserRequest) -> HttpResponse:
    everyone = User.objects.order_by("-is_active", "username") if request.user.is_superuser else _active()
    context = {"people": everyone.prefetch_related("teams"), "teams": all_teams()}
    return render(request, "teams/people.html", context)


@require_http_methods(["GET", "POST"])
def invite(request: UserRequest) -> HttpResponse:
    """While there is no team, the form offers to start one."""
    admin, name, joining = require_admin(request.user), request.POST.get("name", ""), []
    new_team = request.POST.get("new_team", "" if request.POST else "Colleagues").strip()
    if request.method == "POST":
        with told_to_user(request), transaction.atomic():
            joining = _chosen(request, "teams", Team.objects.all())
            invited = people.invite(admin, name, joining)
            if new_team:
                people.save_team(admin, Team(), new_team, [admin, invited])
            back = next_page(request)
            query = {"next": back} if back else None
            return redirect(reverse("teams:person", args=[invited.pk], query=query))
    context = {"name": name, "teams": all_teams(), "joined": joining, "new_team": new_team}
    return render(request, "teams/invite.html", context)


@require_http_methods(["GET", "POST"])
def person(request: UserRequest, person: int) -> HttpResponse:
    admin, found = require_admin(request.user), get_object_or_404(User, pk=person)
    if request.method == "POST":
        with told_to_user(request):
            messages.success(request, _change(request, admin, found))
        return redirect("teams:person", person)
    if (action := request.GET.get("confirm")) in ("reset", "deactivate"):
        return render(request, "teams/confirm.html", {"person": found, "action": action})
    path = people.link_path(found)
    context = {
        "person": found,
        "link": path and (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path,
        "sharing": next_page(request),
        "only_here": not settings.PUBLIC_URL,
        "teams": all_teams(),
        "joined": found.teams.all(),
        "datasets": Dataset.objects.filter(owner=found).count(),
        "jobs": Job.objects.filter(owner=found).count(),
        "heirs": _active(),
    }
    return render(request, "teams/person.html", context)


def _change(request: UserRequest, admin: User, person: User) -> str:
    """Do what the button that was pressed stands for, and say what was done."""
    match action := request.POST.get("do"):
        case "teams":
            teams = _ticked(request, "teams", Team.objects.all(), person.teams.all())
            people.set_teams(admin, person, teams)
            return "Saved."
        case "reset":
            people.reset_password(admin, person)
            return f"Send {person} the new link. Any earlier password, link or API token has stopped working."
        case "promote" | "demote":
            people.set_admin(admin, person, action == "promote")
            return f"{person} is {'now' if action == 'promote' else 'no longer'} an admin."
        case "deactivate" | "reactivate":
            people.set_active(admin, person, action == "reactivate")
            return f"{person} is {action}d."
        case "hand-over" if heirs := _chosen(request, "heir", _active()):
            people.hand_over(admin, person, heirs[0])
            return f"{heirs[0]} now owns what {person} did."
    raise InputError("Nothing was chosen.")


@require_http_methods(["GET", "POST"])
def team(request: UserRequest, team: int | None = None) -> HttpResponse:
    admin = require_admin(request.user)
    found = Team() if team is None else get_object_or_404(Team, pk=team)
    current = found.members.all() if found.pk else User.objects.none()
    name, members = found.name, list(current) if found.pk else [admin]
    if request.method == "POST":
        with told_to_user(request):
            name, members = request.POST.get("name", ""), _ticked(request, "members", _active(), current)
            people.save_team(admin, found, name, members)
            messages.success(request, f"Saved the team {found}.")
            return redirect(next_page(request) or "teams:people")
    context = {"team": found, "name": name, "people": _active(), "members": members, "shown": current}
    return render(request, "teams/team.html", context)


@require_POST
def delete_team(request: UserRequest, team: int) -> HttpResponse:
    admin, found = require_admin(request.user), get_object_or_404(Team, pk=team)
    people.delete_team(admin, found)
    messages.success(request, f"Deleted the team {found}.")
    return redirect("teams:people")
