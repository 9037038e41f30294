"""A dataset's Quality tab."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from core import queue
from core.http import UserRequest
from core.models import Role, Task
from core.views.paging import chosen
from core.views.problems import told_to_user
from core.views.subjects import Context
from core.views.tables import table_context
from datasets.models import Dataset
from datasets.services import downloads, quality
from datasets.views.frame import rows_tab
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


@rows_tab("datasets/quality.html", post=Role.VIEWER)
def page(request: UserRequest, dataset: Dataset) -> Context | HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            quality.ask(request.user, dataset)
        return redirect("datasets:quality", dataset.pk)
    if quality.is_running(dataset):
        return {"checking": queue.task_of(dataset, Task.Step.QUALITY)}
    if not (findings := quality.findings_of(dataset)):
        return {}
    shown = chosen(request, "show", _TITLES)
    table = quality.table_of(dataset, findings, shown)
    if shown == "quality":
        titles = [COLUMN_TYPES[name].title for name in table["type"].to_pylist()]
        table = table.drop_columns("type").append_column("type", [titles]).select(_COLUMN_MEASURES)
    labels = {name: _label(name, shown) for name in table.column_names}
    return table_context(request, table, labels) | {
        "tables": [(name, title, len(getattr(findings, name))) for name, title in _TITLES.items()],
        "shown": shown,
        "label": _TITLES[shown],
        "hint": _HINTS[shown],
    }


def _label(column: str, table: str) -> str:
    if (column, table) == ("if_column", "exceptions"):
        return "Because"
    return _LABELS.get(column) or column.replace("_", " ").capitalize()


@rows_tab("")
def download(request: UserRequest, dataset: Dataset, table: str) -> HttpResponseBase:
    with told_to_user(request):
        return downloads.quality_table(request.user, dataset, table, bom=True)
    return redirect("datasets:quality", dataset.pk)
