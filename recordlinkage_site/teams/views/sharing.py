"""The page on which an owner chooses each team's access to a dataset, job or list."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.http import UserRequest
from core.models import Owned, Role
from core.services.sharing import ROLES, all_teams, share, shares_of
from core.views.problems import told_to_user
from datasets.models import Dataset
from jobs.models import Job, Vocabulary
from linkwright.errors import InputError
from lists.models import List

_MEANINGS = {
    Dataset: {
        "viewer": "Sees every row, and uses the dataset in jobs of their own.",
        "reviewer": "The same as a viewer. To have pairs reviewed, share the job.",
        "editor": "Also renames it, chooses its truth file and has it read again.",
    },
    Vocabulary: {
        "viewer": "Sees and downloads it, and uses it in jobs and lists.",
        "reviewer": "The same as a viewer.",
        "editor": "Also adds and removes entries.",
    },
    Job: {
        "viewer": "Sees and downloads the result, which holds the rows of the job’s datasets.",
        "reviewer": "Also decides pairs, and splits and joins entities.",
        "editor": "Also changes its settings, runs it and cancels it.",
    },
    List: {
        "viewer": "Sees, matches against and downloads every row of the list.",
        "reviewer": "Also splits and joins groups, decides pairs and edits merged values.",
        "editor": "Also loads files, undoes a load, puts and deletes rows, and changes its settings.",
    },
}


@require_http_methods(["GET", "POST"])
def sharing(request: UserRequest, pk: UUID, model: type[Owned]) -> HttpResponse:
    subject = model.get_for(request.user, pk, Role.OWNER)
    if request.method == "POST":
        with told_to_user(request):
            _save(request, subject)
            shares = ", ".join(map(str, shares_of(subject)))
            messages.success(request, f"Shared with {shares}." if shares else "Only you can see it.")
        return redirect(request.path)
    roles = _roles(subject)
    context = {
        "subject": subject,
        "kind": model._meta.verbose_name,
        "kinds": model._meta.verbose_name_plural,
        "back": subject.get_absolute_url(),
        "teams": [(team, roles.get(team.pk)) for team in all_teams()],
        "meanings": _MEANINGS[model],
    }
    return render(request, "teams/sharing.html", context)


def _roles(subject: Owned) -> dict[int, str]:
    """The name of each team's role, by the team's id."""
    return {each.team_id: Role(each.role).name.lower() for each in shares_of(subject)}


@transaction.atomic
def _save(request: UserRequest, subject: Owned) -> None:
    """Apply only what the user changed, since the rest of a page that was left open may be out of date."""
    subject.lock(request.user, Role.OWNER)
    roles = _roles(subject)
    for team in all_teams():
        current = roles.get(team.pk, "")
        shown = request.POST.get(f"shown-{team.pk}", current)
        chosen = request.POST.get(f"team-{team.pk}", shown)
        if chosen in (shown, current):
            continue
        if chosen and shown != current:
            raise InputError(
                f"Nothing was saved, because the access of {team} changed after you opened the page. "
                "This is how it is now."
            )
        share(request.user, subject, team, ROLES.get(chosen))
