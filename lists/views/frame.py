"""What every page of a list starts from."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context, Tab, View, subject_view, tab_view
from lists.models import List
from lists.services import lifecycle
from lists.services.stores import store_of


def render_tab(request: UserRequest, kept: List, template: str, context: Context) -> HttpResponse:
    """`template` extends lists/frame.html."""
    frame = {
        "kept": kept,
        "info": store_of(kept).info() if kept.is_ready else None,
        "working": lifecycle.current(kept),
        "may_edit": kept.allows(request.user, Role.EDITOR),
        "may_review": kept.allows(request.user, Role.REVIEWER),
    }
    return render(request, template, frame | context)


def list_tab(template: str, *, get: Role = Role.VIEWER, post: Role | None = None) -> Callable[[Tab], View]:
    """Make a view of a function from the request and a ready list to the template's context, or a response.

    A page with a form names the role that may `post` it.
    """
    return tab_view(subject_view(List, get=get, post=post), render_tab, template, _enter)


def _enter(request: UserRequest, kept: List) -> HttpResponse | None:
    return None if kept.is_ready else redirect(kept)
