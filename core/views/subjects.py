"""Decorators for the views of one dataset, job, list or other `Owned` subject, whose id is `pk` in the URL.

They check the request's method and the user's role, and call the function with the subject in place of `pk`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from core.http import UserRequest
from core.models import Owned, Role
from core.views.problems import told_to_user

Context = dict[str, Any]
View = Callable[..., HttpResponseBase]
Tab = Callable[..., Context | HttpResponseBase]  # It returns its template's context, or a whole response.


def subject_view(
    model: type[Owned], *, get: Role | None = Role.VIEWER, post: Role | None = None
) -> Callable[[View], View]:
    """`get` and `post` are the role that each method needs. With None, the method is not allowed."""
    roles = {method: role for method, role in (("GET", get), ("HEAD", get), ("POST", post)) if role}

    def decorate(function: View) -> View:
        @require_http_methods(list(roles))
        @wraps(function)
        def view(request: UserRequest, pk: UUID, **arguments: Any) -> HttpResponseBase:
            return function(request, model.get_for(request.user, pk, roles[str(request.method)]), **arguments)

        return view

    return decorate


def tab_view(
    guard: Callable[[View], View], render_tab: View, template: str, enter: Callable[..., HttpResponse | None]
) -> Callable[[Tab], View]:
    """For one tab of a subject's page. `guard` is a `subject_view`, and `render_tab` adds the page's frame.

    `enter` is called first with the request and the subject, and returns a response if the tab is closed.
    """

    def decorate(tab: Tab) -> View:
        @guard
        @wraps(tab)
        def view(request: UserRequest, subject: Owned, **arguments: Any) -> HttpResponseBase:
            found = enter(request, subject) or tab(request, subject, **arguments)
            return render_tab(request, subject, template, found) if isinstance(found, dict) else found

        return view

    return decorate


def action(
    model: type[Owned], role: Role, *, then: str | View
) -> Callable[[Callable[..., HttpResponseBase | None]], View]:
    """For a button's view. Unless the function returns a response, the browser goes to the page `then`.

    An `InputError` is shown there. `then` names a URL that takes the subject's id, or is a function of the
    request and the subject.
    """

    def decorate(function: Callable[..., HttpResponseBase | None]) -> View:
        @subject_view(model, get=None, post=role)
        @wraps(function)
        def view(request: UserRequest, subject: Owned, **arguments: Any) -> HttpResponseBase:
            with told_to_user(request):
                if response := function(request, subject, **arguments):
                    return response
            return redirect(then, subject.pk) if isinstance(then, str) else then(request, subject)

        return view

    return decorate


def delete_view(model: type[Owned], delete: Callable[[User, Any], None], template: str, *, then: str) -> View:
    """Return a view that asks the owner first. `template` extends parts/delete.html."""

    @subject_view(model, get=Role.OWNER, post=Role.OWNER)
    def view(request: UserRequest, subject: Owned) -> HttpResponseBase:
        if request.method != "POST":
            return render(request, template, {"subject": subject})
        delete(request.user, subject)
        messages.success(request, f"Deleted {subject.name}.")
        return redirect(then)

    return view
