"""Answering a request that the server's disk has no room for."""

import sqlite3
import sys

from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from core import ballast, storage
from recordlinkage_site.middleware import View

# Marks a request whose body was dropped. Waitress puts the headers that a client sends in capitals.
NO_ROOM_HEADER = "no_room"
NO_ROOM = (
    "The server's disk is too full for this file. "
    "Delete datasets or jobs that you no longer need, then try again."
)
INSUFFICIENT_STORAGE = 507


def refuse_dropped_uploads(respond: View) -> View:
    def unless_dropped(request: HttpRequest) -> HttpResponse:
        if f"HTTP_{NO_ROOM_HEADER}" in request.META:
            return _refusal(request, NO_ROOM)
        return respond(request)

    return unless_dropped


def room_for_requests(respond: View) -> View:
    """Let a request use the last of the ballast, since people must sign in before they can delete."""

    def with_room(request: HttpRequest) -> HttpResponse:
        with connection.execute_wrapper(ballast.release_before_write):
            return respond(request)

    return with_room


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles an error that nothing else has."""
    error = sys.exception()
    database_is_full = error and getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if error and (storage.is_disk_full(error) or database_is_full):
        return _refusal(request, storage.DISK_FULL)
    return defaults.server_error(request)


def _refusal(request: HttpRequest, message: str) -> HttpResponse:
    """In the form that the API, the upload script or a browser expects."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=INSUFFICIENT_STORAGE)
    if not request.accepts("text/html"):
        return JsonResponse({"error": message}, status=INSUFFICIENT_STORAGE)
    return HttpResponse(render_to_string("507.html", {"message": message}), status=INSUFFICIENT_STORAGE)
