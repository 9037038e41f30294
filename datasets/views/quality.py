"""A dataset's Quality tab."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from core.models import Role
from core.views.problems import told_to_user
from core.views.tables import table_context
from datasets.services import downloads, quality
from datasets.services.store import source_for
from linkwright.schema import COLUMN_TYPES

_TITLES = {
    "quality": "Columns",
    "rules": "Rules",
    "exceptions": "Cells that break a rule",
    "invalid": "Invalid cells",
}
_HINTS = {
    "quality": "With each further bit, two rows are half as likely to agree by chance.",
    "rules": "A rule with no values holds for each value, as each postcode has one town.",
    "exceptions": "These are suspects. Either of the two cells may be the wrong one.",
    "invalid": "Such as a date that doesn’t exist, or garbled letters.",
}
_COLUMN_MEASURES = ["column", "problems", "type", "filled", "distinct", "bits"]
_LABELS = {
    "if_column": "If",
    "if_value": "Is",
    "then_column": "Then",
    "then_value": "Should be",
    "support": "Rows",
    "confidence": "Share that follow it",
    "type": "Holds",
    "distinct": "Different values",
}


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = source_for(request.user, pk)
    if request.method == "POST":
        with told_to_user(request):
            quality.ask(request.user, dataset)
        return redirect("datasets:quality", pk)
    context: dict[str, Any] = {"dataset": dataset, "may_edit": dataset.allows(request.user, Role.EDITOR)}
    if quality.is_running(dataset):
        context["checking"] = quality.task_of(dataset)
    elif findings := quality.findings_of(dataset):
        shown = request.GET.get("show", "")
        shown = shown if shown in _TITLES else "quality"
        table = quality.table_of(dataset, findings, shown)
        if shown == "quality":
            titles = [COLUMN_TYPES[name].title for name in table["type"].to_pylist()]
            table = table.drop_columns("type").append_column("type", [titles]).select(_COLUMN_MEASURES)
        labels = {name: _label(name, shown) for name in table.column_names}
        context |= table_context(request, table, labels) | {
            "tables": [(name, title, len(getattr(findings, name))) for name, title in _TITLES.items()],
            "shown": shown,
            "label": _TITLES[shown],
            "hint": _HINTS[shown],
        }
    return render(request, "datasets/quality.html", context)


def _label(column: str, table: str) -> str:
    if (column, table) == ("if_column", "exceptions"):
        return "Because"
    return _LABELS.get(column) or column.replace("_", " ").capitalize()


@require_safe
def download(request: HttpRequest, pk: UUID, table: str) -> HttpResponseBase:
    dataset = source_for(request.user, pk)
    with told_to_user(request):
        return downloads.quality_table(request.user, dataset, table, bom=True)
    return redirect("datasets:quality", pk)
