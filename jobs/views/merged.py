"""The job page's tab for the merged list and its rules."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.paging import chosen, page_of
from core.views.problems import told_to_user
from core.views.subjects import Context, action
from core.views.tables import TableQuery, without
from jobs.forms.merge_rules import RulesForm, cautious_columns
from jobs.models import Job
from jobs.results.entities import entities_in_order, find_entities
from jobs.results.erased import Erased
from jobs.results.files import column_names
from jobs.results.lines import live_lines, whole_column
from jobs.results.merged import merged_at
from jobs.services import adjustments, outputs, updates
from jobs.views.frame import result_tab
from linkwright.schema.schema import lists_counted_rows

_SIZE = "#rows"  # The name in the address of the column that counts each merged row's rows.
_ROWS_PER_PAGE = 15  # Each may cost one row group of four tables.
_ORDERS = {"": "All rows", "largest": "Merged from several"}


@result_tab("jobs/result/merged.html")
def merged(request: UserRequest, job: Job) -> Context:
    order = chosen(request, "order", _ORDERS)
    names = [name for name in column_names(job, "merged") if name != "entity_id"]
    names = [name for name in names if not lists_counted_rows(name)]
    query = TableQuery.of(
        request, {"entity_id": "entity_id", _SIZE: "Rows", **{name: name for name in names}}
    )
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
