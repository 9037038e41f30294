"""A list's entities: finding one, its page, and correcting it."""

from collections.abc import Mapping, Sequence

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of, search_text
from core.views.problems import told_to_user
from core.views.subjects import Context, action
from linkwright.lists import Record
from lists.models import List
from lists.services import records, searching
from lists.services.stores import store_of
from lists.views.frame import list_tab, render_tab
from lists.views.rows import key_of, lines_of

_PER_PAGE = 25
_ROWS_PER_GROUP = 5  # In a table of many entities. An entity's own page has them all.
_MAX_LINKS = 20
_MAX_HISTORY = 100


def _groups(
    found: Sequence[Sequence[Record]], fields: Sequence[str], against: Mapping[str, str] | None = None
) -> list[Context]:
    """Return the `groups` of lists/groups.html."""
    return [
        {
            "id": rows[0].entity_id,
            "size": len(rows),
            "hidden": max(len(rows) - _ROWS_PER_GROUP, 0),
            "lines": lines_of(rows[:_ROWS_PER_GROUP], fields, against),
        }
        for rows in found
    ]


@list_tab("lists/entities.html")
def entities(request: UserRequest, kept: List) -> Context:
    store, text = store_of(kept), search_text(request)
    found = searching.entities(store, text, search_text(request, "after"), _PER_PAGE + 1)
    return {
        "groups": _groups(found[:_PER_PAGE], store.info().fields),
        "q": text,
        "has_more": len(found) > _PER_PAGE,
    }


@list_tab("lists/entity.html")
def entity(request: UserRequest, kept: List, entity: str) -> Context | HttpResponseBase:
    store = store_of(kept)
    current = store.resolve(entity)
    if current is None:
        gone = render_tab(request, kept, "lists/gone.html", {"within": "lists:entities", "id": entity})
        gone.status_code = 410
        return gone
    if current != entity:
        messages.info(request, f"{entity} is retired. Its rows are now in {current}.")
        return redirect("lists:entity", kept.pk, current)
    found = store.entity(entity)
    page = page_of(request, found.records)
    return {
        "within": "lists:entities",
        "entity": found,
        "page": page,
        "lines": lines_of(list(page), store.info().fields),
        "links": found.links[:_MAX_LINKS],
        "history": sorted(found.history, key=lambda change: -change.cursor)[:_MAX_HISTORY],
        "editing": request.GET.get("edit"),
    }


def _back_to(request: UserRequest, kept: List, anchor: str = "") -> HttpResponse:
    """Return to the page of the entity that the form was about."""
    if entity_id := request.POST.get("entity"):
        return redirect(reverse("lists:entity", args=[kept.pk, entity_id]) + anchor)
    return redirect("lists:entities", kept.pk)


@action(List, Role.REVIEWER, then=_back_to)
def split(request: UserRequest, kept: List) -> None:
    keys = [key_of(text) for text in request.POST.getlist("rows")]
    entity_id = records.split(request.user, kept, keys)
    messages.success(request, f"The ticked rows are now {entity_id}. Later loads keep the two apart.")


@action(List, Role.REVIEWER, then=_back_to)
def edit_cell(request: UserRequest, kept: List) -> HttpResponse:
    sent = request.POST
    value = None if "take-back" in sent else sent.get("value", "").replace("\0", "").strip()
    records.edit_cell(request.user, kept, sent.get("entity", ""), sent.get("column", ""), value)
    return _back_to(request, kept, "#merged-row")


@list_tab("lists/join.html", get=Role.REVIEWER, post=Role.REVIEWER)
def join(request: UserRequest, kept: List) -> Context | HttpResponse:
    """Offers the entities that are most like this one, or those that a search finds."""
    if request.method == "POST":
        with told_to_user(request):
            joined = records.join(request.user, kept, *(request.POST.get(n, "") for n in ("entity", "other")))
            messages.success(request, f"They are now one, as {joined}. Later loads keep them together.")
            return redirect("lists:entity", kept.pk, joined)
        return _back_to(request, kept)
    store, text = store_of(kept), search_text(request)
    fields, own = store.info().fields, store.entity(search_text(request, "entity"))
    found = searching.entities(store, text, "", _PER_PAGE) if text else searching.look_alikes(store, own)
    others = [rows for rows in found if rows[0].entity_id != own.entity_id]
    return {
        "groups": _groups(others, fields, own.records[0].values),
        "within": "lists:entities",
        "entity": own,
        "own": _groups([own.records], fields),
        "q": text,
    }
