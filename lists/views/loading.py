"""A list's sources and history, and loading a file into it."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import Context, action, subject_view
from datasets.models import Dataset
from datasets.services.store import usable_rows
from datasets.views.upload import asked_for, receive
from jobs.results.differences import marked
from linkwright.lists import Revision
from lists.forms.loading import LoadForm
from lists.models import List, Operation
from lists.services import commands, lifecycle
from lists.services.stores import store_of
from lists.views.frame import list_tab, render_tab

_RECENT = 5
_MAX_DATASETS_OFFERED = 100


@subject_view(List)
def sources(request: UserRequest, kept: List) -> HttpResponse:
    # The page stops refreshing when nothing is at work, so all that it shows is read after that is known.
    working = lifecycle.current(kept)
    kept.refresh_from_db()
    context = {
        "working": working,
        "attention": lifecycle.needing_attention(kept),
        "revisions": store_of(kept).revisions(_RECENT) if kept.is_ready else [],
    }
    return render_tab(request, kept, "lists/sources.html", context)


@list_tab("lists/history.html")
def history(request: UserRequest, kept: List) -> Context:
    store = store_of(kept)
    page = page_of(request, range(store.info().revision))
    revisions = store.revisions(len(page), page[0]) if page else []
    return {"within": "lists:sources", "page": page, "revisions": revisions}


def file_choice(request: UserRequest) -> Context:
    """Return what lists/choose_file.html needs."""
    offered = usable_rows(request.user).only("name", "created")[:_MAX_DATASETS_OFFERED]
    source = request.GET.get("source", "")
    action = f"{request.path}upload/?{urlencode({'source': source})}"
    return {"dataset": asked_for(request), "offered": offered, "source": source, "action": action}


@list_tab("lists/load.html", get=Role.EDITOR, post=Role.EDITOR)
def load(request: UserRequest, kept: List) -> Context | HttpResponse:
    context: Context = file_choice(request) | {"within": "lists:sources"}
    dataset, asked = context["dataset"], context["source"]
    if dataset and dataset.is_ready:
        form = context["form"] = LoadForm(store_of(kept).info(), dataset, asked, request.POST or None)
        if form.is_valid():
            with told_to_user(request):
                consent = Operation.Consent.NONE
                made = commands.load(request.user, kept, dataset=dataset, consent=consent, **form.arguments())
                return redirect("lists:operation", kept.pk, made.pk)
    return context


@require_POST
def upload(request: UserRequest, pk: UUID, *, then: str, role: Role) -> HttpResponse:
    """Store a file as a dataset, and go back to the page named `then` with it."""
    address = reverse(then, args=[List.get_for(request.user, pk, role).pk])
    query = {"source": request.GET["source"]} if request.GET.get("source") else {}
    return receive(
        request, Dataset.Kind.ROWS, lambda new: f"{address}?{urlencode({**query, 'dataset': new.pk})}"
    )


def operation_of(request: UserRequest, kept: List, number: int) -> Operation:
    return get_object_or_404(commands.operations_for(request.user, kept), pk=number)


@list_tab("lists/operation.html")
def operation(request: UserRequest, kept: List, operation: int) -> Context:
    found = operation_of(request, kept, operation)
    examples = found.examples
    return {
        "within": "lists:match" if found.kind == Operation.Kind.MATCH else "lists:sources",
        "operation": found,
        "report": found.report,
        "revisions": [Revision(**stored)] if (stored := found.report.get("revision")) else [],
        "changed": [line for example in examples.get("changed", []) for line in _differences(*example)],
        "whole_rows": [(kind, *_as_table(found, kind)) for kind in ("deleted", "added") if kind in examples],
    }


def _as_table(load: Operation, kind: str) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """Return the columns of the rows that would be deleted or added, and each row's id with its cells."""
    rows = [
        (record, dict(before if kind == "deleted" else after))
        for record, before, after in load.examples[kind]
    ]
    id_column = load.report["id_column"]
    columns = list(dict.fromkeys(name for _, cells in rows for name in cells if name != id_column))
    return columns, [(record, [cells.get(name, "") for name in columns]) for record, cells in rows]


def _differences(record: str, before: Any, after: Any) -> Iterator[tuple[str, str, str, str]]:
    """Yield the row's id, the column, and the old and new values, for each cell that would change."""
    old_cells, new_cells = dict(before), dict(after)
    for column in old_cells | new_cells:
        old, new = old_cells.get(column, ""), new_cells.get(column, "")
        if old != new:
            yield record, column, marked(old, new), marked(new, old)


@subject_view(List, get=None, post=Role.EDITOR)
def confirm(request: UserRequest, kept: List, operation: int) -> HttpResponse:
    with told_to_user(request):
        commands.confirm(request.user, operation_of(request, kept, operation))
    return redirect("lists:operation", kept.pk, operation)


@action(List, Role.VIEWER, then="lists:sources")
def cancel(request: UserRequest, kept: List, operation: int) -> None:
    commands.cancel(request.user, operation_of(request, kept, operation))


@list_tab("lists/undo.html", get=Role.EDITOR, post=Role.EDITOR)
def undo(request: UserRequest, kept: List) -> Context | HttpResponse:
    if request.method != "POST":
        return {"within": "lists:sources"}
    shown = request.POST.get("revision", "")
    with told_to_user(request):
        made = commands.undo(request.user, kept, int(shown[:18]) if shown.isdecimal() else None)
        return redirect("lists:operation", kept.pk, made.pk)
    return redirect(kept)
