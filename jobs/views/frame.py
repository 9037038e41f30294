"""What every tab of the job page starts from."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.models import Role
from core.views.subjects import Context, Tab, View, subject_view, tab_view
from jobs.models import Job
from jobs.results.charts import score_noun
from jobs.results.erased import show_current_counts
from jobs.views.tabs import navigation
from linkwright.tables.write import fits_workbook


def render_tab(request: UserRequest, job: Job, template: str, context: Context) -> HttpResponse:
    """`template` extends jobs/frame.html. A page that is not in `TABS` names one that it is `within`."""
    view = context.get("within") or getattr(request.resolver_match, "view_name", "")
    frame = {
        **navigation(job, view),
        "job": job,
        "noun": score_noun(job),
        "may_edit": job.allows(request.user, Role.EDITOR),
        "may_review": job.allows(request.user, Role.REVIEWER),
        "merged_fits": job.is_complete and fits_workbook(job.summary["counts"]["entities"]),
    }
    return render(request, template, frame | context)


def result_tab(template: str, *, post: Role | None = None) -> Callable[[Tab], View]:
    """Make a view of a function from the request and a complete job to the template's context, or a response.

    A tab with a form names the role that may `post` it.
    """
    return tab_view(subject_view(Job, post=post), render_tab, template, _enter)


def _enter(request: UserRequest, job: Job) -> HttpResponse | None:
    if not job.is_complete:
        return redirect(job)
    if request.method != "POST":
        show_current_counts(job)
    return None
