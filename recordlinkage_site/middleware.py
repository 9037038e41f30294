"""What holds for every page: it needs sign-in, loads nothing from another host, and stays out of caches."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from core.errors import NotFound
from linkwright.lists import NotInList

# plotly.js writes inline styles, and saves a chart through data: and blob: images.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
View = Callable[[HttpRequest], HttpResponse]


def private_pages(respond: View) -> View:
    def with_headers(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "no-store")
        response.setdefault("Cross-Origin-Resource-Policy", "same-origin")
        return response

    return with_headers


class RefusalsAsNotFound(MiddlewareMixin):
    """Answers a service's refusal with the 404 page, which tells nobody what exists beyond their role."""

    def process_exception(self, request: HttpRequest, error: Exception) -> None:
        if isinstance(error, NotFound | NotInList | PermissionDenied):
            raise Http404(str(error)) from error


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # htmx would follow a redirect and put the sign-in page inside the element that it was polling.
        if getattr(request, "htmx", False):
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
