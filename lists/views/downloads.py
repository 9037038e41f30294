"""Downloading a list's tables, and the matches of a file."""

from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.views.file_names import named_after
from core.views.problems import told_to_user
from core.views.subjects import Context
from lists.models import List
from lists.services import downloads
from lists.services.stores import store_of
from lists.views.frame import list_tab
from lists.views.loading import operation_of


@list_tab("lists/downloads.html")
def tab(request: UserRequest, kept: List) -> Context:
    return {
        "tables": downloads.TABLES.items(),
        "further": downloads.further_tables(store_of(kept).info()).items(),
    }


@list_tab("")
def download(request: UserRequest, kept: List, name: str) -> HttpResponseBase:
    waited_for = request.GET.get("export", "")
    earlier = int(waited_for[:18]) if waited_for.isdecimal() else None
    with told_to_user(request):
        export = downloads.prepare(request.user, kept, name, earlier)
        if export and export.is_active:
            waiting = render(request, "lists/preparing.html", {"kept": kept, "name": name}, status=202)
            waiting["Refresh"] = f"1; url=?export={export.pk}"
            return waiting
        return named_after(kept, name, downloads.file_response(request.user, kept, name, export, bom=True))
    return redirect("lists:downloads", kept.pk)


@list_tab("")
def matches(request: UserRequest, kept: List, operation: int, name: str) -> HttpResponseBase:
    found = operation_of(request, kept, operation)
    response = downloads.matches_response(request.user, found, name, bom=True)
    return named_after(found.dataset or kept, name, response)
