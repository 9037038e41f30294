"""The Lists page, and making and deleting a list."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of, search_text
from core.views.problems import told_to_user
from core.views.subjects import Context, delete_view
from jobs.models import Job
from jobs.views.frame import result_tab
from lists.models import List, Operation
from lists.services import commands, lifecycle
from lists.services.stores import store_of


@require_safe
def index(request: UserRequest) -> HttpResponse:
    text = search_text(request)
    visible = List.for_user(request.user, Role.VIEWER).select_related("owner")
    # Asked first, or work that ends meanwhile would stop the page refreshing before it showed the outcome.
    was_busy = visible.filter(operations__status__in=Operation.ACTIVE).exists()
    page = page_of(request, visible.filter(name__icontains=text))
    lines = [
        {
            "kept": kept,
            "info": store_of(kept).info() if kept.is_ready else None,
            "working": lifecycle.current(kept),
            "trouble": lifecycle.needing_attention(kept).first(),
        }
        for kept in page
    ]
    context = {
        "page": page,
        "lines": lines,
        "q": text,
        "closed": List.closed_to(request.user),
        "is_busy": was_busy or any(line["working"] for line in lines),
    }
    return render(request, "lists/index.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            return redirect("lists:load", commands.create(request.user, request.POST.get("name", "")).pk)
    finished = Job.for_user(request.user, Role.VIEWER).filter(status=Job.Status.COMPLETE)
    return render(request, "lists/new.html", {"jobs": finished.only("name", "created")[:8]})


@result_tab("lists/keep.html", post=Role.VIEWER)
def keep(request: UserRequest, job: Job) -> Context | HttpResponse:
    """The list is the user's own, so whoever may download the job's result may make one."""
    name, sources = request.POST.get("name", job.name), request.POST.getlist("source")
    if request.method == "POST":
        with told_to_user(request):
            return redirect("lists:sources", commands.keep(request.user, job, name, sources).pk)
    return {
        "name": name,
        "sources": list(zip(job.sources, sources or commands.suggested_names(job.sources), strict=False)),
        "earlier": List.for_user(request.user, Role.VIEWER).filter(job=job),
        "longest": commands.MAX_SOURCE_NAME,
    }


delete = delete_view(List, commands.delete, "lists/delete.html", then="lists:index")
