"""Middleware that carries out a form once, however often the browser sends it.

Django masks the CSRF token afresh for each page that it renders, so the token tells one showing of a page
from the next. A request with the same token, address and fields as the last action from that page is a
repeat: a double click, a held key or a retry. It waits for the first to finish, and is sent where that was.

Views need only follow one rule: an action answers with a redirect, or with JSON if a script sent it. An
answer that is a page, such as a form with errors or a preview, changed nothing and may be asked for again.
"""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recordlinkage_site.accounts.models import Submission

MAX_WAIT_SECONDS = 30  # As long as a write waits for SQLite's lock.
MAX_AGE = timedelta(days=1)
_POLL_SECONDS = 0.05


class OncePerSubmission:
    """List it after the CSRF and sign-in checks, so that only requests which pass them are recorded."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if submission := getattr(request, "submission", None):
            _finish(submission, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        """Return the answer to a repeat, or None to let the view run."""
        if not _is_form_of_a_page(request, view):
            return None
        page = _digest(request.user.pk, request.POST["csrfmiddlewaretoken"])
        files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
        content = _digest(request.get_full_path(), sorted(request.POST.lists()), files)
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while True:
            submission, is_first = Submission.objects.get_or_create(page=page, content=content)
            if is_first:
                request.submission = submission  # type: ignore[attr-defined]
                return None
            if submission.location:
                return HttpResponseRedirect(submission.location)
            if submission.is_finished or time.monotonic() > deadline:
                return _sent_already(request)
            time.sleep(_POLL_SECONDS)


def _is_form_of_a_page(request: HttpRequest, view: Any) -> bool:
    # The API is exempt from the CSRF check, and its views must find the body unread.
    if request.method != "POST" or getattr(view, "csrf_exempt", False):
        return False
    return request.user.is_authenticated and "csrfmiddlewaretoken" in request.POST


def _digest(*parts: object) -> str:
    """A keyed hash, because the fields may hold a password or a cell's value."""
    return salted_hmac(__name__, repr(parts), algorithm="sha256").hexdigest()


def _finish(submission: Submission, response: HttpResponse) -> None:
    """Remember an action, and forget a request that changed nothing."""
    stored = Submission.objects.filter(pk=submission.pk)
    location = response.get("Location", "")
    is_answer_to_script = isinstance(response, JsonResponse) and response.status_code == 200
    if not (location or is_answer_to_script):
        stored.delete()
        return
    stored.update(is_finished=True, location=location)
    # Only a page's last action is kept: moving a slider back to an earlier value is no repeat.
    earlier = Submission.objects.filter(page=submission.page, is_finished=True, pk__lt=submission.pk)
    expired = Submission.objects.filter(time__lt=timezone.now() - MAX_AGE)
    (earlier | expired).delete()


def _sent_already(request: HttpRequest) -> HttpResponse:
    """Answer a repeat whose first request is still at work, or was answered with JSON, which isn't stored."""
    if not request.accepts("text/html"):
        return JsonResponse({"error": "This was sent already. Reload the page to see it."}, status=409)
    messages.info(request, "This was sent already, so it was not done a second time.")
    return HttpResponseRedirect("/")
