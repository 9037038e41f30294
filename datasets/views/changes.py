"""Choosing a dataset's sheet, reading it again, changing its settings and deleting it."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.forms import ModelChoiceField, ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.models import Owned, Role
from core.services import subjects
from core.views.paging import next_page
from core.views.subjects import action, subject_view
from datasets.forms.reading import ReadingForm
from datasets.models import Dataset
from datasets.services import rereading, store


def _back(request: UserRequest, dataset: Dataset) -> HttpResponse:
    return redirect(next_page(request) or dataset)


@action(Dataset, Role.EDITOR, then=_back)
def choose_sheet(request: UserRequest, dataset: Dataset) -> None:
    store.choose_sheet(request.user, dataset, request.POST.get("sheet", ""))


@action(Dataset, Role.EDITOR, then=_back)
def read_again(request: UserRequest, dataset: Dataset) -> None:
    answers = ReadingForm(request.POST).checked()
    sent = {field: value for field, value in answers.items() if field in request.POST}
    rereading.read_again(request.user, dataset, **sent)


@action(Dataset, Role.EDITOR, then="datasets:settings")
def save(request: UserRequest, dataset: Dataset) -> None:
    truths = Dataset.for_user(request.user, Role.VIEWER).filter(kind=Dataset.Kind.TRUTH)
    subjects.rename(request.user, dataset, request.POST.get("name", ""))
    if (chosen := request.POST.get("truth", "")) != str(dataset.truth_id or ""):
        try:
            truth = ModelChoiceField(truths, required=False).clean(chosen)
        except ValidationError:
            raise Http404 from None
        store.attach_truth(request.user, dataset, truth)
    messages.success(request, "Saved.")


@subject_view(Dataset, get=Role.OWNER, post=Role.OWNER)
def delete(request: UserRequest, dataset: Dataset) -> HttpResponse:
    if request.method == "POST":
        store.delete(request.user, dataset, keep_lists=request.POST.get("lists") == "keep")
        messages.success(request, f"Deleted {dataset.name}.")
        return redirect("datasets:list")
    doomed = store.dependents(dataset, keep_lists=True)
    later = [item for item in store.dependents(dataset) if item not in doomed]
    context = {
        "subject": dataset,
        "doomed": [_described(item, request.user) for item in doomed],
        "later": [_described(item, request.user) for item in later],
        "measured": dataset.jobs_as_truth.count(),
    }
    return render(request, "datasets/delete.html", context)


def _described(item: Owned, user: User) -> str:
    """The name of what someone else made is theirs, unless they have shared it."""
    kind = item._meta.verbose_name
    if item.allows(user, Role.VIEWER):
        return f"The {kind} “{item.name}”"
    return f"A {kind} that belongs to {item.owner}"
