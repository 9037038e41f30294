"""The list of datasets, and one dataset's rows and columns."""

from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of, search_text
from core.views.subjects import Context, subject_view
from core.views.tables import table_context
from datasets.models import Dataset
from datasets.services import preview, store
from datasets.services.recipes import Recipe
from datasets.views.frame import render_tab

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


@require_safe
def listing(request: UserRequest) -> HttpResponse:
    datasets = Dataset.for_user(request.user, Role.VIEWER).defer("profile", "reading")
    text = search_text(request)
    page = page_of(request, datasets.filter(name__icontains=text).select_related("owner"))
    reading = any(dataset.status == Dataset.Status.READING for dataset in page)
    closed = Dataset.closed_to(request.user).values_list("name", flat=True)
    context = {"page": page, "q": text, "reading": reading, "closed": closed}
    return render(request, "datasets/list.html", context)


@subject_view(Dataset)
def detail(request: UserRequest, dataset: Dataset) -> HttpResponse:
    context: Context = {}
    if dataset.is_ready:
        with store.open_rows(dataset) as file:
            find = partial(preview.find_quickly, dataset)
            table = table_context(request, file, dataset.columns, find, dataset.erased_rows)
        separator = dataset.reading.get("separator")
        context = table | {
            "made": dataset.recipe and str(Recipe.parse(dataset.recipe).how),
            "rows": list(zip(table["page"], table["rows"], strict=True)),
            "separator": _SEPARATORS.get(separator, separator),
        }
    return render_tab(request, dataset, "datasets/rows.html", context)


@subject_view(Dataset)
def columns(request: UserRequest, dataset: Dataset) -> HttpResponse:
    return render_tab(request, dataset, "datasets/columns.html", {})


@subject_view(Dataset, get=Role.EDITOR)
def settings(request: UserRequest, dataset: Dataset) -> HttpResponse:
    truths = Dataset.for_user(request.user, Role.VIEWER).filter(kind=Dataset.Kind.TRUTH).only("name")
    return render_tab(request, dataset, "datasets/settings.html", {"truths": truths})
