"""The buttons that change a job."""

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from core.views.problems import told_to_user
from core.views.subjects import action, delete_view, subject_view
from jobs.forms.bands import Stakes, money_field
from jobs.models import Job
from jobs.services import adjustments, commands
from jobs.services.sample import start_sample
from linkwright.errors import InputError

_ADJUSTABLE = {
    "level": forms.FloatField(label="The cut-off", min_value=0, max_value=1, required=False),
    "review_from": forms.FloatField(label="The review level", min_value=0, max_value=1, required=False),
    "reward": money_field("The reward"),
    "penalty": money_field("The penalty"),
}


def _back(request: UserRequest, job: Job) -> HttpResponse:
    """To the page whose button was pressed."""
    if "dashboard" in request.POST:
        query = QueryDict(request.POST["dashboard"]).urlencode()
        return redirect(reverse("jobs:dashboard") + (query and f"?{query}"))
    return redirect(job)


@require_POST
def sample(request: UserRequest) -> HttpResponse:
    with told_to_user(request):
        return redirect(start_sample(request.user))
    return redirect("jobs:dashboard")


@action(Job, Role.EDITOR, then=_back)
def run(request: UserRequest, job: Job) -> None:
    commands.run(request.user, job)


@action(Job, Role.EDITOR, then=_back)
def cancel(request: UserRequest, job: Job) -> None:
    commands.cancel(request.user, job)


@action(Job, Role.VIEWER, then=_back)
def copy(request: UserRequest, job: Job) -> HttpResponse:
    return redirect("jobs:review-settings", commands.copy(request.user, job).pk)


@action(Job, Role.EDITOR, then="jobs:settings")
def rename(request: UserRequest, job: Job) -> None:
    subjects.rename(request.user, job, request.POST.get("name", ""))


@subject_view(Job, get=None, post=Role.EDITOR)
def adjust(request: UserRequest, job: Job) -> HttpResponse:
    """Set those of the levels, reward and penalty that are sent. An empty level is chosen for the user."""
    with told_to_user(request):
        changes = {}
        for name in _ADJUSTABLE.keys() & request.POST.keys():
            try:
                changes[name] = _ADJUSTABLE[name].clean(request.POST[name])
            except forms.ValidationError as error:
                raise InputError(f"{_ADJUSTABLE[name].label} was not changed. {error.messages[0]}") from None
        commands.revise(request.user, job, **changes)
        return redirect(job)
    # Only a whole page shows a message.
    return HttpResponseClientRefresh() if request.htmx else redirect(job)


@action(Job, Role.EDITOR, then="jobs:overview")
def use_best_level(request: UserRequest, job: Job) -> None:
    """The level is worked out here, as the page may not have caught up with the penalty just typed."""
    stakes = Stakes(request.POST).checked()
    adjustments.use_best_level(request.user, job, request.POST.get("way", ""), **stakes)


delete = delete_view(Job, subjects.delete, "jobs/delete.html", then="jobs:dashboard")
