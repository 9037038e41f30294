"""Choosing a dataset's sheet, reading it again and changing its settings."""

from uuid import UUID

from django.contrib import messages
from django.forms import ModelChoiceField, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from core.models import Role
from core.services import subjects
from core.views.paging import next_page
from core.views.problems import told_to_user
from datasets.forms.reading import ReadingForm
from datasets.models import Dataset
from datasets.services import rereading, store
from linkwright.errors import InputError


@require_POST
def choose_sheet(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.EDITOR)
    with told_to_user(request):
        store.choose_sheet(request.user, dataset, request.POST.get("sheet", ""))
    return redirect(next_page(request) or reverse("datasets:detail", args=[pk]))


@require_POST
def read_again(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.EDITOR)
    form = ReadingForm(request.POST)
    with told_to_user(request):
        if not form.is_valid():
            raise InputError("Choose an encoding from the list, and give the row as a whole number.")
        sent = {field: value for field, value in form.cleaned_data.items() if field in request.POST}
        rereading.read_again(request.user, dataset, **sent)
    return redirect(next_page(request) or reverse("datasets:detail", args=[pk]))


@require_POST
def save(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.EDITOR)
    truths = Dataset.for_user(request.user, Role.VIEWER).filter(kind=Dataset.Kind.TRUTH)
    with told_to_user(request):
        subjects.rename(request.user, dataset, request.POST.get("name", ""))
        if (chosen := request.POST.get("truth", "")) != str(dataset.truth_id or ""):
            try:
                truth = ModelChoiceField(truths, required=False).clean(chosen)
            except ValidationError:
                raise Http404 from None
            store.attach_truth(request.user, dataset, truth)
        messages.success(request, "Saved.")
    return redirect("datasets:settings", pk)
