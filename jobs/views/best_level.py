"""Linking from the level that earns the most at a penalty and a reward."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.models import Role
from core.views.problems import told_to_user
from jobs.forms.bands import Stakes
from jobs.models import Job
from jobs.services import commands
from linkwright.errors import InputError
from linkwright.evaluate.profit import best_levels


@require_POST
def use_best_level(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The level is worked out here, as the page may not have caught up with the penalty just typed."""
    job, stakes = Job.get_for(request.user, pk, Role.EDITOR), Stakes(request.POST)
    with told_to_user(request):
        if not (job.is_complete and job.summary["accuracy"]):
            raise InputError("Only a complete job with known matches has a best cut-off.")
        if not stakes.is_valid():
            raise InputError("The cut-off was not changed. Give a reward and a penalty from 0 up.")
        best = best_levels(job.summary["stats"], **stakes.cleaned_data).get(request.POST.get("way", ""))
        if best is None or best.level is None:
            raise InputError("The cut-off was not changed. No level earns anything at that penalty.")
        commands.revise(request.user, job, level=best.level, **stakes.cleaned_data)
    return redirect("jobs:overview", pk)
