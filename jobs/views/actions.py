"""The buttons that change a job."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from core.models import Role
from core.services import subjects
from core.views.problems import told_to_user
from jobs.models import Job
from jobs.services import commands
from jobs.services.sample import start_sample
from linkwright.errors import InputError
from linkwright.spec import MAX_MONEY

_ADJUSTABLE = {
    "level": forms.FloatField(label="The cut-off", min_value=0, max_value=1, required=False),
    "review_from": forms.FloatField(label="The review level", min_value=0, max_value=1, required=False),
    "reward": forms.FloatField(label="The reward", min_value=0, max_value=MAX_MONEY),
    "penalty": forms.FloatField(label="The penalty", min_value=0, max_value=MAX_MONEY),
}


def _back(request: HttpRequest, job: Job) -> HttpResponse:
    """To the page whose button was pressed."""
    if "dashboard" in request.POST:
        query = QueryDict(request.POST["dashboard"]).urlencode()
        return redirect(reverse("jobs:dashboard") + (query and f"?{query}"))
    return redirect("jobs:overview", job.pk)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    with told_to_user(request):
        return redirect("jobs:overview", start_sample(request.user).pk)
    return redirect("jobs:dashboard")


@require_POST
def run(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.EDITOR)
    with told_to_user(request):
        commands.run(request.user, job)
    return _back(request, job)


@require_POST
def cancel(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.EDITOR)
    commands.cancel(request.user, job)
    return _back(request, job)


@require_POST
def copy(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.VIEWER)
    with told_to_user(request):
        return redirect("jobs:review-settings", commands.copy(request.user, job).pk)
    return _back(request, job)


@require_POST
def rename(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.EDITOR)
    with told_to_user(request):
        subjects.rename(request.user, job, request.POST.get("name", ""))
    return redirect("jobs:settings", pk)


@require_POST
def adjust(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Set those of the levels, reward and penalty that are sent. An empty level is chosen for the user."""
    job = Job.get_for(request.user, pk, Role.EDITOR)
    with told_to_user(request):
        changes = {}
        for name in _ADJUSTABLE.keys() & request.POST.keys():
            try:
                changes[name] = _ADJUSTABLE[name].clean(request.POST[name])
            except forms.ValidationError as error:
                raise InputError(f"{_ADJUSTABLE[name].label} was not changed. {error.messages[0]}") from None
        commands.revise(request.user, job, **changes)
        return redirect("jobs:overview", pk)
    # Only a whole page shows a message.
    return HttpResponseClientRefresh() if "HX-Request" in request.headers else redirect("jobs:overview", pk)


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.OWNER)
    if request.method == "GET":
        return render(request, "jobs/delete.html", {"job": job})
    commands.delete(request.user, job)
    messages.success(request, f"Deleted {job.name}.")
    return redirect("jobs:dashboard")
