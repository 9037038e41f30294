"""The pages that make test data: invented people, and mutated copies of any dataset."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.forms import shown_in_form
from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context
from datasets.forms.generate import MutationForm, PeopleForm
from datasets.models import Dataset
from datasets.services import derive
from datasets.services.store import usable_rows
from datasets.views.frame import rows_tab

_MAX_OFFERED = 50  # The newest datasets, for mutating. Any other has the same page under its own tab.


@require_http_methods(["GET", "POST"])
def people(request: UserRequest) -> HttpResponse:
    form = PeopleForm(request.POST or None)
    if form.is_valid():
        with shown_in_form(form):
            made = derive.make_people(request.user, form.cleaned_data["name"], form.recipe())
            return _show_made(request, made)
    sources = usable_rows(request.user).only("name")[:_MAX_OFFERED]
    return render(request, "datasets/tools/people.html", {"form": form, "sources": sources})


@rows_tab("datasets/tools/mutate.html", post=Role.VIEWER)
def mutate(request: UserRequest, source: Dataset) -> Context | HttpResponse:
    form = MutationForm(source, request.POST or None)
    if form.is_valid():
        with shown_in_form(form):
            made = derive.make_copies(request.user, form.cleaned_data["name"], source, form.recipe())
            return _show_made(request, [made])
    return {"form": form}


def _show_made(request: UserRequest, made: list[Dataset]) -> HttpResponse:
    names = " and ".join(dataset.name for dataset in made)
    messages.success(
        request, f"The known matches go with {names}, so jobs and experiments will measure their accuracy."
    )
    return redirect("datasets:list") if len(made) > 1 else redirect(made[0])
