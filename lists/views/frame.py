"""What every page of a list starts from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.models import Role
from core.views.problems import told_to_user
from linkwright.lists import NotInList
from lists.models import List
from lists.services import lifecycle
from lists.services.stores import store_of

Context = dict[str, Any]
Tab = Callable[..., Context | HttpResponseBase]


def render_tab(request: HttpRequest, kept: List, template: str, context: Context) -> HttpResponse:
    """`template` extends lists/frame.html."""
    frame = {
        "kept": kept,
        "info": store_of(kept).info() if kept.is_ready else None,
        "working": lifecycle.current(kept),
        "may_edit": kept.allows(request.user, Role.EDITOR),
        "may_review": kept.allows(request.user, Role.REVIEWER),
    }
    return render(request, template, frame | context)


def list_tab(
    template: str, *, get: Role = Role.VIEWER, post: Role | None = None
) -> Callable[[Tab], Callable[..., HttpResponseBase]]:
    """Make a view of a function from the request and a ready list to the template's context, or a response.

    A page with a form names the role that may `post` it.
    """

    def decorate(tab: Tab) -> Callable[..., HttpResponseBase]:
        @require_http_methods(["GET", "HEAD", *["POST"] * bool(post)])
        @wraps(tab)
        def view(request: HttpRequest, pk: UUID, **arguments: Any) -> HttpResponseBase:
            kept = List.get_for(request.user, pk, post if post and request.method == "POST" else get)
            if not kept.is_ready:
                return redirect("lists:sources", pk)
            try:
                found = tab(request, kept, **arguments)
            except NotInList:
                raise Http404 from None
            return render_tab(request, kept, template, found) if isinstance(found, dict) else found

        return view

    return decorate


@contextmanager
def acting(request: HttpRequest, pk: UUID, role: Role) -> Iterator[List]:
    """Yield the list for a button's view. A refusal ends the block, and shows on the next page."""
    kept = List.get_for(request.user, pk, role)
    with told_to_user(request):
        yield kept
