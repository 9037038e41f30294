"""Connecting a list's source to a table or query, and writing its crosswalk back."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context, action
from databases.forms import SourceForm, WriteBackForm
from databases.services import connections, sources, writing
from linkwright.errors import InputError
from lists.models import List, Operation
from lists.views.frame import list_tab


@list_tab("databases/connect.html", get=Role.EDITOR, post=Role.EDITOR)
def connect(request: UserRequest, kept: List) -> Context | HttpResponse:
    """The connection is chosen first, so that its tables can be offered."""
    usable = list(connections.usable_by(request.user))
    chosen = [each for each in usable if len(usable) == 1 or str(each.pk) == request.GET.get("connection")]
    if not chosen:
        return {"connections": usable}
    context: Context = {"connections": usable, "connection": chosen[0]}
    try:
        posted = request.POST if request.method == "POST" else None
        form = context["form"] = SourceForm(connections.tables_of(chosen[0]), posted)
        if form.is_valid():
            table, query, source = (form.cleaned_data.pop(name) for name in ("table", "query", "source"))
            source = source or (table if not query else "") or chosen[0].name
            options: dict[str, Any] = form.cleaned_data | {"consent": Operation.Consent.NONE}
            operation = sources.connect(request.user, kept, source, chosen[0], query or table, **options)
            return redirect("lists:operation", kept.pk, operation.pk)
    except InputError as error:
        context["problem"] = str(error)
    return context


@action(List, Role.EDITOR, then="lists:sources")
def change_source(request: UserRequest, kept: List, source: str) -> HttpResponse | None:
    found = get_object_or_404(kept.database_sources, source=source.replace("\0", ""))
    match request.POST.get("do"):
        case "refresh":
            return redirect("lists:operation", kept.pk, sources.refresh(request.user, found).pk)
        case "nightly" | "never" as when:
            sources.set_nightly(request.user, found, when == "nightly")
        case "disconnect":
            sources.disconnect(request.user, found)
    return None


@list_tab("databases/write_back.html", get=Role.EDITOR, post=Role.EDITOR)
def write_back(request: UserRequest, kept: List) -> Context | HttpResponse:
    target, pressed = writing.of(kept), request.POST.get("do")
    initial = {"connection": target.connection, "table": target.name} if target else None
    form = WriteBackForm(request.user, request.POST if request.method == "POST" else None, initial=initial)
    try:
        if pressed == "write":
            writing.write_now(request.user, kept)
        elif pressed == "stop":
            writing.stop(request.user, kept)
        elif form.is_valid():
            writing.set_up(request.user, kept, **form.cleaned_data)
        else:
            return {"form": form}
    except InputError as error:
        return {"form": form, "problem": str(error)}
    return redirect(kept)
