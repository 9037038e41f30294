"""The pages that make test data: invented people, and mutated copies of any dataset."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.models import Role
from datasets.forms.generate import MutationForm, PeopleForm
from datasets.models import Dataset
from datasets.services import derive
from datasets.services.store import source_for, usable_rows
from linkwright.errors import InputError

_OFFERED = 50  # The newest datasets, for mutating. Any other has the same page under its own tab.


@require_http_methods(["GET", "POST"])
def people(request: HttpRequest) -> HttpResponse:
    form = PeopleForm(request.POST or None)
    if form.is_valid():
        try:
            made = derive.make_people(request.user, form.cleaned_data["name"], form.recipe())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return _onward(request, made)
    sources = usable_rows(request.user).only("name")[:_OFFERED]
    return render(request, "datasets/making/people.html", {"form": form, "sources": sources})


@require_http_methods(["GET", "POST"])
def mutate(request: HttpRequest, pk: UUID) -> HttpResponse:
    source = source_for(request.user, pk)
    form = MutationForm(source, request.POST or None)
    if form.is_valid():
        try:
            made = derive.make_copies(request.user, form.cleaned_data["name"], source, form.recipe())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return _onward(request, [made])
    context = {"form": form, "dataset": source, "may_edit": source.allows(request.user, Role.EDITOR)}
    return render(request, "datasets/making/mutate.html", context)


def _onward(request: HttpRequest, made: list[Dataset]) -> HttpResponse:
    names = " and ".join(dataset.name for dataset in made)
    messages.success(
        request, f"The known matches go with {names}, so jobs and experiments will measure their accuracy."
    )
    return redirect("datasets:list") if len(made) > 1 else redirect("datasets:detail", made[0].pk)
