"""Linking from the level that earns the most at a penalty and a reward."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from datasets.models import Role
from datasets.views.problems import told_to_user
from jobs import states
from jobs.models import Job
from jobs.wizard.method import MOST_MONEY
from linkwright.errors import InputError
from linkwright.evaluate.profit import best_levels


class Stakes(forms.Form):
    reward = forms.FloatField(label="Reward for a right link", min_value=0, max_value=MOST_MONEY)
    penalty = forms.FloatField(label="Penalty for a wrong link", min_value=0, max_value=MOST_MONEY)

    def mirror(self) -> None:
        """Have what is typed copied into the form of jobs/result/use_level.html."""
        for name, field in self.fields.items():
            field.widget.attrs["data-mirror"] = f"use-{name}"


@require_POST
def use_best_level(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The level is worked out here, as the page may not have caught up with the penalty just typed."""
    job, stakes = Job.get_for(request.user, pk, Role.EDITOR), Stakes(request.POST)
    with told_to_user(request):
        if not (job.is_complete and job.summary["accuracy"]):
            raise InputError("Only a complete job with a truth has a most profitable level.")
        if not stakes.is_valid():
            raise InputError("The cut-off was not changed. Give a reward and a penalty from 0 up.")
        best = best_levels(job.summary["stats"], **stakes.cleaned_data).get(request.POST.get("way", ""))
        if best is None or best.level is None:
            raise InputError("The cut-off was not changed. No level earns anything at that penalty.")
        states.revise(request.user, job, level=best.level, **stakes.cleaned_data)
    return redirect("jobs:overview", pk)
