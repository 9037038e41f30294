"""What every tab of a dataset's page starts from."""

from collections.abc import Callable
from functools import wraps

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context, Tab, View, subject_view
from datasets.models import Dataset


def render_tab(request: UserRequest, dataset: Dataset, template: str, context: Context) -> HttpResponse:
    """`template` extends datasets/frame.html."""
    frame = {"dataset": dataset, "may_edit": dataset.allows(request.user, Role.EDITOR)}
    return render(request, template, frame | context)


def rows_tab(template: str, *, post: Role | None = None) -> Callable[[Tab], View]:
    """Make a view of a tab that only a ready dataset of rows has. With a form, it names who may `post`."""

    def decorate(tab: Tab) -> View:
        @subject_view(Dataset, post=post)
        @wraps(tab)
        def view(request: UserRequest, dataset: Dataset, **arguments: str) -> HttpResponseBase:
            if not dataset.is_ready or dataset.kind != Dataset.Kind.ROWS:
                raise Http404
            found = tab(request, dataset, **arguments)
            return render_tab(request, dataset, template, found) if isinstance(found, dict) else found

        return view

    return decorate
