"""What every tab of a dataset's page starts from."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.shortcuts import render

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context, Tab, View, subject_view, tab_view
from datasets.models import Dataset


def render_tab(request: UserRequest, dataset: Dataset, template: str, context: Context) -> HttpResponse:
    """`template` extends datasets/frame.html."""
    frame = {"dataset": dataset, "may_edit": dataset.allows(request.user, Role.EDITOR)}
    return render(request, template, frame | context)


def rows_tab(template: str, *, post: Role | None = None) -> Callable[[Tab], View]:
    """Make a view of a tab that only a ready dataset of rows has. With a form, it names who may `post`."""
    return tab_view(subject_view(Dataset, post=post), render_tab, template, _enter)


def _enter(request: UserRequest, dataset: Dataset) -> None:
    if not dataset.is_ready or dataset.kind != Dataset.Kind.ROWS:
        raise Http404
