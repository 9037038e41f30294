"""The list of datasets, and one dataset's rows and columns."""

from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.models import Role
from core.views.paging import page_of, search_text
from core.views.tables import table_context
from datasets.models import Dataset
from datasets.services import preview, store
from datasets.services.recipes import Recipe

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.for_user(request.user, Role.VIEWER).defer("profile", "reading")
    text = search_text(request)
    page = page_of(request, datasets.filter(name__icontains=text).select_related("owner"))
    reading = any(dataset.status == Dataset.Status.READING for dataset in page)
    closed = Dataset.closed_to(request.user).values_list("name", flat=True)
    context = {"page": page, "q": text, "reading": reading, "closed": closed}
    return render(request, "datasets/list.html", context)


@require_safe
def detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.VIEWER)
    context = _heading(request, dataset)
    if dataset.is_ready:
        with store.open_rows(dataset) as file:
            table = table_context(request, file, dataset.columns, partial(preview.find_quickly, dataset))
        separator = dataset.reading.get("separator")
        context |= table | {
            "made": dataset.recipe and str(Recipe.parse(dataset.recipe).how),
            "rows": list(zip(table["page"], table["rows"], strict=True)),
            "separator": _SEPARATORS.get(separator, separator),
        }
    return render(request, "datasets/rows.html", context)


@require_safe
def columns(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.VIEWER)
    return render(request, "datasets/columns.html", _heading(request, dataset))


@require_safe
def settings(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = Dataset.get_for(request.user, pk, Role.EDITOR)
    truths = Dataset.for_user(request.user, Role.VIEWER).filter(kind=Dataset.Kind.TRUTH).only("name")
    return render(request, "datasets/settings.html", _heading(request, dataset) | {"truths": truths})


def _heading(request: HttpRequest, dataset: Dataset) -> dict[str, Any]:
    return {"dataset": dataset, "may_edit": dataset.allows(request.user, Role.EDITOR)}
