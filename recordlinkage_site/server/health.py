"""The address that a load balancer or container engine asks whether the server is well."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from core import storage
from recordlinkage_site.middleware import View
from worker.models import Worker


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """503 without the database or the storage. Pages work without workers, so those are only reported."""
    try:
        has_database, has_workers = True, Worker.alive().exists()
    except Error:
        has_database = has_workers = False
    has_storage = storage.is_usable()
    return JsonResponse(
        {"database": has_database, "storage": has_storage, "workers": has_workers},
        status=200 if has_database and has_storage else 503,
    )


def under_any_host_name(respond: View) -> View:
    """A balancer asks by the machine's address, so this answers before the Host header is checked."""

    def health_first(request: HttpRequest) -> HttpResponse:
        return health(request) if request.path == "/health" else respond(request)

    return health_first
