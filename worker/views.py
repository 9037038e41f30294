"""The page of workers and their queue."""

from functools import cache
from typing import Any

from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from datasets.models import Dataset, Role, Task
from jobs.models import Job
from worker.models import Worker


def workers_alive(request: HttpRequest) -> dict[str, Any]:
    """Lets any template ask `{% if not workers_alive %}`, at one query for the pages that do."""
    return {"workers_alive": cache(lambda: Worker.alive().exists())}


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    return render(request, "worker/overview.html", workers_and_queue(request.user))


def workers_and_queue(user: Any) -> dict[str, list[dict[str, Any]]]:
    """Everyone sees how busy the server is, but only the names of what they may open."""
    tasks = Task.objects.exclude(state=Task.State.DONE)
    names = {
        pk: name
        for model in (Dataset, Job)
        for pk, name in model.for_user(user, Role.VIEWER)
        .filter(pk__in=tasks.values("subject"))
        .values_list("pk", "name")
    }
    running = {task.worker: task for task in tasks.filter(state=Task.State.RUNNING)}
    workers = [
        {"worker": worker, "task": task, "name": task and names.get(task.subject)}
        for worker in Worker.alive()
        for task in [running.get(worker.name)]
    ]
    groups = tasks.values("subject", "step").annotate(
        waiting=Count("pk", filter=Q(state=Task.State.QUEUED)),
        running=Count("pk", filter=Q(state=Task.State.RUNNING)),
        first=Min("pk"),
    )
    queue = [
        {**group, "name": names.get(group["subject"]), "step": Task.Step(group["step"]).label}
        for group in groups.order_by("first")
    ]
    return {"workers": workers, "queue": queue}
