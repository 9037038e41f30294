"""The job page's tab for the merged list: its rows, its rules, and what an update changed in it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.paging import chosen, page_of
from core.views.problems import told_to_user
from core.views.subjects import Context, action
from core.views.tables import TableQuery
from jobs.forms.merge_rules import RulesForm, cautious_columns
from jobs.models import Job
from jobs.results.differences import marked
from jobs.results.entities import entities_in_order, entities_of, find_entities
from jobs.results.erased import Erased
from jobs.results.files import column_names
from jobs.results.lines import live_lines, take_lines, whole_column
from jobs.results.merged import merged_at
from jobs.results.rows import Row, Rows
from jobs.services import adjustments, outputs, updates
from jobs.views.frame import result_tab
from linkwright.results.row_tables import CHANGES
from linkwright.results.selection import without
from linkwright.schema.schema import lists_counted_rows

_SIZE = "#rows"  # The name in the address of the column that counts each merged row's rows.
_ROWS_PER_PAGE = 15  # Each may cost one row group of four tables.
_ORDERS = {"": "All rows", "largest": "Merged from several"}
_CHANGES_PER_PAGE = 20
_CHANGE_WORDS = {
    "added": ("Added", "New rows that were not in the list."),
    "matched": ("Matched", "New rows that were in the list already. They keep its ids."),
    "changed": ("Changed", "Values of the list that this update replaced or filled in."),
    "differs": ("Not taken", "Values of matched rows that the list didn’t take, by its rules."),
    "review": ("To review", "New rows that may be in the list. They stand alone until they are reviewed."),
    "merged": ("Merged", "Rows of the list that were joined with another. Their ids are retired."),
    "unseen": ("Unseen", "Rows of the list that the new file doesn’t have. They are kept."),
}


@result_tab("jobs/result/merged.html")
def merged(request: UserRequest, job: Job) -> Context:
    order = chosen(request, "order", _ORDERS)
    names = [name for name in column_names(job, "merged") if name != "entity_id"]
    names = [name for name in names if not lists_counted_rows(name)]
    labels = {"entity_id": "entity_id", _SIZE: "Rows"} | {name: name for name in names}
    query = TableQuery.of(request, labels)
    lines: Sequence[int] | np.ndarray
    if query.text:
        lines = find_entities(job, query.text)
    else:
        lines = entities_in_order(job, shakiest=False) if order else live_lines(job, "merged")

    def column(name: str) -> pa.Array:
        return whole_column(job, "merged", name) if name != _SIZE else whole_column(job, "members", "size")

    page = page_of(request, query.select(without(lines, Erased.of(job).lines), column), _ROWS_PER_PAGE)
    return query.context | {
        "orders": _ORDERS,
        "order": order,
        "page": page,
        "rows": merged_at(job, list(page)),
        "cautious": cautious_columns(job),
    }


@result_tab("jobs/result/rules.html", post=Role.EDITOR)
def rules(request: UserRequest, job: Job) -> Context | HttpResponse:
    form = RulesForm(job, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with told_to_user(request), transaction.atomic():
            outputs.configure(request.user, job, ranked_sources=form.ranked_sources())
            adjustments.set_merge_rules(request.user, job, form.rules())
            return redirect("jobs:merged", job.pk)
    return {"form": form, "cautious": cautious_columns(job)}


@action(Job, Role.VIEWER, then="jobs:downloads")
def save(request: UserRequest, job: Job) -> HttpResponse:
    dataset = updates.save_as_dataset(request.user, job, request.POST.get("table", ""))
    messages.success(request, "Saved as a dataset of your own. Later decisions don’t change it.")
    return redirect(dataset)


@result_tab("jobs/result/changes.html")
def changes(request: UserRequest, job: Job) -> Context:
    if not (counts := job.summary["changes"]):
        raise Http404
    counts = dict.fromkeys(CHANGES, 0) | counts  # A stored summary may lack a kind of change.
    offered = [change for change in CHANGES if counts[change]]
    change = chosen(request, "change", offered)
    end = dict(zip(CHANGES, accumulate(counts[each] for each in CHANGES), strict=True))[change]
    page = page_of(request, range(end - counts[change], end), _CHANGES_PER_PAGE)
    lines = take_lines(job, "changes", list(page))
    numbers = [line["#row"] for line in lines]
    rows = Rows(job).take(numbers)
    return {
        "offered": [(each, _CHANGE_WORDS[each][0], counts[each]) for each in offered],
        "change": change,
        "words": _CHANGE_WORDS[change],
        "page": page,
        "columns": job.resolved_spec.columns,
        "lines": [
            (line, rows[number], entity, _cells(line, rows[number]))
            for line, number, entity in zip(lines, numbers, entities_of(job, numbers), strict=True)
        ],
        "previous": Job.for_user(request.user, Role.VIEWER).filter(updates=job).only("name").first(),
    }


def _cells(line: dict[str, str], row: Row) -> list[str]:
    if line["change"] not in ("changed", "differs"):
        return list(row.against(row))
    old, new, kept = line["old"], line["new"], line["kept"]
    return [line["column"], marked(old, new), marked(new, old), marked(kept, kept)]
