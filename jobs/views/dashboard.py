"""The list of jobs."""

from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from datasets.models import Role
from datasets.views.paging import page_of, search_text
from jobs.models import Job

FILTERS = {
    "": ("All", Job.Status.values),
    "ready": ("Ready", [Job.Status.DRAFT, Job.Status.READY]),
    "running": ("Running", Job.ACTIVE),
    "complete": ("Complete", [Job.Status.COMPLETE]),
    "failed": ("Failed", [Job.Status.FAILED]),
    "cancelled": ("Cancelled", [Job.Status.CANCELLED]),
}


@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    visible, text = Job.for_user(request.user, Role.VIEWER), search_text(request)
    shown = request.GET.get("status", "") if request.GET.get("status") in FILTERS else ""
    named = Q(name__icontains=text) | Q(dataset_a__name__icontains=text) | Q(dataset_b__name__icontains=text)
    jobs = visible.filter(named, status__in=FILTERS[shown][1]).select_related(
        "owner", "dataset_a", "dataset_b"
    )
    bulky = ["summary", "histogram", "settled_json", "dataset_a__profile", "dataset_b__profile"]
    page = page_of(request, jobs.defer(*bulky).annotate(counts=F("summary__counts")))
    editable = Job.for_user(request.user, Role.EDITOR).filter(pk__in=[job.pk for job in page])
    context = {
        "page": page,
        "q": text,
        "filters": {key: label for key, (label, _) in FILTERS.items()},
        "shown": shown,
        "editable": set(editable.values_list("pk", flat=True)),
        "closed": Job.closed_to(request.user).values_list("name", flat=True),
        "any_jobs": visible.exists(),
        "busy": visible.filter(status__in=Job.ACTIVE).exists(),
    }
    return render(request, "jobs/dashboard.html", context)
