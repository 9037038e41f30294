"""The job page's tabs that need only the job's own row: its progress or summary, and its settings."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.subjects import subject_view
from jobs.models import Job
from jobs.results.charts import cut_off, live_charts, result_charts
from jobs.results.erased import show_current_counts
from jobs.results.questions import question_count
from jobs.services.decisions import is_supervised
from jobs.services.setup import Setup
from jobs.views.frame import render_tab
from jobs.wizard.review import facts
from linkwright.core.scope import SOURCE_NAMES

_MAX_RUNS_SHOWN = 10
_PROFIT_METHODS = {"per_link": "Per link (recommended)", "rates": "By rates", "counts": "By counts"}


@subject_view(Job)
def overview(request: UserRequest, job: Job) -> HttpResponse:
    if job.status in (Job.Status.DRAFT, Job.Status.READY) and job.allows(request.user, Role.EDITOR):
        return redirect("jobs:review-settings", job.pk)
    if not job.is_complete:
        return render_tab(request, job, "jobs/progress.html", {"charts": live_charts(job)})
    show_current_counts(job)
    summary, profit, supervised = job.summary, job.summary["profit"], is_supervised(job)
    rows = sum(dataset.rows_left for dataset in job.sources)
    context = {
        "summary": summary,
        "rows": rows,
        "removed": rows - summary["counts"]["entities"],
        "by_source": _source_lines(job),
        "questions": question_count(job),
        "supervised": supervised,
        "untrained": supervised and not summary["model"],
        "charts": result_charts(job),
        "stats": _stats_lines(job),
        "choices": [(name, label, profit[name]) for name, label in _PROFIT_METHODS.items()] if profit else [],
    }
    return render_tab(request, job, "jobs/result/overview.html", context)


def _source_lines(job: Job) -> list[dict[str, Any]]:
    """Return each source's letter and dataset, with how many of its rows have a partner, and have none."""
    lines = []
    for letter, dataset in zip(SOURCE_NAMES, job.sources, strict=False):
        unmatched = job.summary["counts"][f"unmatched_{letter}"]
        matched = dataset.rows_left - unmatched
        lines.append({"letter": letter, "dataset": dataset, "matched": matched, "unmatched": unmatched})
    return lines


def _stats_lines(job: Job) -> list[dict[str, Any]]:
    """The highest level first, with the one at which linking starts marked."""
    stats, cut = job.summary["stats"], cut_off(job)
    lines = [dict(zip(stats, values, strict=True)) for values in zip(*stats.values(), strict=True)]
    chosen = next((line for line in lines if cut is not None and line["level"] >= cut), None)
    return [line | {"chosen": line is chosen} for line in reversed(lines)]


@subject_view(Job)
def settings(request: UserRequest, job: Job) -> HttpResponse:
    columns = job.resolved_spec.columns if job.is_complete else ()
    runs = job.runs.exclude(outcome="").only("job", "outcome", "finished").reverse()[:_MAX_RUNS_SHOWN]
    context = {"facts": facts(Setup.of(job), columns), "runs": runs}
    return render_tab(request, job, "jobs/settings.html", context)
