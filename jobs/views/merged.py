"""The job page's tab for the merged list and its rules."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.models import Role
from core.views.paging import page_of, search_text
from core.views.problems import told_to_user
from jobs.forms.merge_rules import RulesForm, cautious_columns
from jobs.models import Job
from jobs.results.entities import find_entities
from jobs.results.lines import line_count, take_lines
from jobs.results.merged import merged_at
from jobs.services import adjustments, updates
from jobs.views.browse import chosen_order
from jobs.views.frame import Context, result_tab

_ROWS_PER_PAGE = 10  # Each may cost one row group of four tables.
_ORDERS = {"": "All rows", "largest": "Merged from several"}


@result_tab("jobs/result/merged.html")
def merged(request: HttpRequest, job: Job) -> Context:
    order, text = chosen_order(request, _ORDERS), search_text(request)
    lines = find_entities(job, text) if text else range(line_count(job, order or "merged"))
    page = page_of(request, lines, _ROWS_PER_PAGE)
    numbers = list(page)
    if order and not text:
        numbers = [line["entity"] for line in take_lines(job, order, numbers, ["entity"])]
    return {
        "orders": _ORDERS,
        "order": order,
        "q": text,
        "page": page,
        "rows": merged_at(job, numbers),
        "cautious": cautious_columns(job),
    }


@result_tab("jobs/result/rules.html", post=Role.EDITOR)
def rules(request: HttpRequest, job: Job) -> Context | HttpResponse:
    form = RulesForm(job, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with told_to_user(request):
            adjustments.set_merge_rules(request.user, job, form.rules())
            return redirect("jobs:merged", job.pk)
    return {"form": form, "cautious": cautious_columns(job)}


@require_POST
def save(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = Job.get_for(request.user, pk, Role.VIEWER)
    with told_to_user(request):
        dataset = updates.save_as_dataset(request.user, job, request.POST.get("table", ""))
        messages.success(request, "Saved as a dataset of your own. Later decisions don’t change it.")
        return redirect("datasets:detail", dataset.pk)
    return redirect("jobs:downloads", pk)
