"""The address that a load balancer or container engine asks whether the server is well."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from worker.models import Worker


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 without the database. Pages work without workers, so their absence is only reported."""
    try:
        return JsonResponse({"database": True, "workers": Worker.alive().exists()})
    except Error:
        return JsonResponse({"database": False, "workers": False}, status=503)
