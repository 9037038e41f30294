"""Middleware that carries out a form or an API request once, however often it is sent.

Django masks the CSRF token afresh for each page that it renders, so the token tells one showing of a page
from the next. A request with the same token, address and fields as the last action from that page is a
repeat: a double click, a held key or a retry. It waits for the first to finish, and is sent where that was.

Views need only follow one rule: an action answers with a redirect, or with JSON if a script sent it. An
answer that is a page, such as a form with errors or a preview, changed nothing and may be asked for again.

A script marks a POST with an `Idempotency-Key` header in place of the token. Its repeat gets the same JSON.
"""

import time
from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recordlinkage_site.accounts.models import Submission, Token

MAX_WAIT_SECONDS = 30  # As long as a write waits for SQLite's lock.
MAX_AGE = timedelta(days=1)
_POLL_SECONDS = 0.05
_SENT_ALREADY = "This was sent already, so it was not done a second time."
# These only answer with a file, and not even a keyed hash of their secret is stored.
_WITH_SHARED_SECRET = ("datasets:encode", "api:encode_dataset")


class OncePerSubmission:
    """List it after the CSRF and sign-in checks, so that only requests which pass them are recorded."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if submission := request.META.get(__name__):
            _finish(submission, request, response)
        return response

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        """Return the answer to a repeat, or None to let the view run."""
        view_name = getattr(request.resolver_match, "view_name", "")
        if request.method != "POST" or view_name in _WITH_SHARED_SECRET:
            return None
        page = _key_of_script(request) if _is_for_api(request) else _showing_of_page(request)
        if page is None:
            return None
        try:
            content = _content(request)
        except (RequestDataTooBig, MultiPartParserError):
            return None  # The view refuses it, with the cause.
        Submission.objects.filter(time__lt=timezone.now() - MAX_AGE).delete()
        if _is_for_api(request) and Submission.objects.filter(page=page).exclude(content=content).exists():
            return JsonResponse({"detail": "That Idempotency-Key was used for another request."}, status=422)
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while True:
            submission, is_first = Submission.objects.get_or_create(page=page, content=content)
            if is_first:
                request.META[__name__] = submission
                return None
            if submission.answer:
                return HttpResponse(submission.answer, content_type="application/json; charset=utf-8")
            if submission.location:
                return HttpResponseRedirect(submission.location)
            if submission.is_finished or time.monotonic() > deadline:
                return _sent_already(request)
            time.sleep(_POLL_SECONDS)


def _is_for_api(request: HttpRequest) -> bool:
    return request.resolver_match is not None and request.resolver_match.namespace == "api"


def _showing_of_page(request: HttpRequest) -> str | None:
    if request.user.is_authenticated and "csrfmiddlewaretoken" in request.POST:
        return _digest(request.user.pk, request.POST["csrfmiddlewaretoken"])
    return None


def _key_of_script(request: HttpRequest) -> str | None:
    key = request.headers.get("Idempotency-Key")
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    token = Token.find(secret) if key else None
    return _digest(token.user_id, "API", key) if token else None


def _content(request: HttpRequest) -> str:
    if _is_for_api(request) and request.content_type != "multipart/form-data":
        return _digest(request.get_full_path(), request.body)
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    return _digest(request.get_full_path(), sorted(request.POST.lists()), files)


def _digest(*parts: object) -> str:
    """A keyed hash, because the fields may hold a password or a cell's value."""
    return salted_hmac(__name__, repr(parts), algorithm="sha256").hexdigest()


def _finish(submission: Submission, request: HttpRequest, response: HttpResponse) -> None:
    """Remember an action, and forget a request that changed nothing."""
    stored = Submission.objects.filter(pk=submission.pk)
    if _is_for_api(request) and response.status_code == 200:
        stored.update(is_finished=True, path=request.path, answer=response.content.decode())
        return
    location = response.get("Location", "")
    is_answer_to_script = isinstance(response, JsonResponse) and response.status_code == 200
    if not (location or is_answer_to_script):
        stored.delete()
        return
    stored.update(is_finished=True, location=location)
    # Only a page's last action is kept: moving a slider back to an earlier value is no repeat.
    Submission.objects.filter(page=submission.page, is_finished=True, pk__lt=submission.pk).delete()


def _sent_already(request: HttpRequest) -> HttpResponse:
    """Answer a repeat whose first request is still at work, or whose answer isn't kept."""
    if _is_for_api(request):
        return JsonResponse({"detail": _SENT_ALREADY}, status=409)
    if not request.accepts("text/html"):
        return JsonResponse({"error": "This was sent already. Reload the page to see it."}, status=409)
    messages.info(request, _SENT_ALREADY)
    return HttpResponseRedirect("/")
