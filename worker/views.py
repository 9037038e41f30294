"""The page of workers and their queue."""

from functools import cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http import UserRequest
from worker.models import Worker
from worker.status import workers_and_queue


def workers_alive(request: UserRequest) -> dict[str, Any]:
    """Lets any template ask `{% if not workers_alive %}`, at one query for the pages that do."""
    return {"workers_alive": cache(lambda: Worker.alive().exists())}


@require_safe
def overview(request: UserRequest) -> HttpResponse:
    return render(request, "worker/overview.html", workers_and_queue(request.user))
