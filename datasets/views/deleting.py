"""The page that says what goes with a dataset, and deletes it."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.models import Owned, Role
from core.views.subjects import subject_view
from datasets.models import Dataset
from datasets.services import store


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
