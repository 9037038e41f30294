"""The list of jobs."""

from typing import Any

from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.figures import number
from core.http import UserRequest
from core.models import Role
from core.views.paging import chosen, page_of, search_text
from jobs.models import Job, JobInput, with_listed_fields
from linkwright.core.wording import counted

FILTERS = {
    "": ("All", Job.Status.values),
    "ready": ("Ready", [Job.Status.DRAFT, Job.Status.READY]),
    "running": ("Running", Job.ACTIVE),
    "complete": ("Complete", [Job.Status.COMPLETE]),
    "failed": ("Failed", [Job.Status.FAILED]),
    "cancelled": ("Cancelled", [Job.Status.CANCELLED]),
}


@require_safe
def dashboard(request: UserRequest) -> HttpResponse:
    visible, text = Job.for_user(request.user, Role.VIEWER), search_text(request)
    shown = chosen(request, "status", FILTERS)
    on_named_dataset = JobInput.objects.filter(dataset__name__icontains=text).values("job")
    jobs = visible.filter(Q(name__icontains=text) | Q(pk__in=on_named_dataset), status__in=FILTERS[shown][1])
    page = page_of(request, with_listed_fields(jobs).annotate(counts=F("current_run__summary__counts")))
    editable = Job.for_user(request.user, Role.EDITOR).filter(pk__in=[job.pk for job in page])
    context = {
        "page": page,
        "jobs": [(job, _outcome(job)) for job in page],
        "q": text,
        "filters": {key: label for key, (label, _) in FILTERS.items()},
        "shown": shown,
        "editable": set(editable.values_list("pk", flat=True)),
        "closed": Job.closed_to(request.user).values_list("name", flat=True),
        "any_jobs": visible.exists(),
        "busy": visible.filter(status__in=Job.ACTIVE).exists(),
    }
    return render(request, "jobs/dashboard.html", context)


def _outcome(job: Any) -> str:
    """What a job came to, if it has a result. The query above gives it its summary's `counts`."""
    if not job.counts:
        return ""
    rows, merged = sum(dataset.rows for dataset in job.sources), job.counts["entities"]
    if len(job.sources) == 1:
        return f"{counted(rows - merged, 'duplicate')} removed"
    return f"{counted(rows, 'row')} merged into {number(merged)}"
