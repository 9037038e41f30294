"""What the workers are doing, and what waits for them."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Min, Q

from core.models import Task
from core.services.subjects import visible_names
from worker.models import Worker


def workers_and_queue(user: User) -> dict[str, list[dict[str, Any]]]:
    """Everyone sees how busy the server is, but only the names of what they may open."""
    tasks = Task.objects.exclude(state=Task.State.DONE)
    names = visible_names(user, tasks.values("subject"))
    running = {task.worker: task for task in tasks.filter(state=Task.State.RUNNING)}
    workers = []
    for worker in Worker.alive():
        task = running.get(worker.name)
        workers.append({"worker": worker, "task": task, "name": task and names.get(task.subject)})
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
