"""The job page's Review tab, and the buttons on other tabs that record a decision."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of, search_text
from core.views.problems import told_to_user
from core.views.subjects import Context, action, subject_view
from jobs.forms.review import AnswerForm, PairForm, row_numbers
from jobs.models import Job
from jobs.results.entities import entities_at, entities_of, find_entities
from jobs.results.lines import entity_of, line_count
from jobs.results.pairs import decisions_at
from jobs.results.questions import question_count
from jobs.services import decisions
from jobs.services.decision_import import import_decisions
from jobs.views.browse import ROWS_PER_ENTITY
from jobs.views.frame import result_tab
from linkwright.core.wording import counted
from linkwright.errors import InputError

_DECISIONS_PER_PAGE = 10
_MAX_OFFERED = 8


@result_tab("jobs/review/tab.html")
def tab(request: UserRequest, job: Job) -> Context:
    page = page_of(request, range(line_count(job, "decisions"))[::-1], _DECISIONS_PER_PAGE)
    return {
        "waiting": question_count(job),
        "page": page,
        "columns": job.resolved_spec.columns,
        "decisions": decisions_at(job, list(page)),
        "last_step": decisions.last_step(request.user, job),
        "can_learn": decisions.can_learn(job),
    }


@result_tab("jobs/review/join.html")
def partners(request: UserRequest, job: Job, one: int) -> Context:
    """The entity of row `one`, and those that a search finds to join it with."""
    text, own = search_text(request), entity_of(job, one)
    found = [number for number in find_entities(job, text) if number != own] if text else []
    entity, *others = entities_at(job, "members", [own, *found[:_MAX_OFFERED]], slice(ROWS_PER_ENTITY))
    return {
        "within": "jobs:entities",
        "q": text,
        "one": one,
        "more": len(found) > _MAX_OFFERED,
        "columns": job.resolved_spec.columns,
        "entity": entity,
        "offered": [(each, [(row, row.against(entity.rows[0])) for row in each.rows]) for each in others],
    }


@action(Job, Role.REVIEWER, then="jobs:review")
def answer(request: UserRequest, job: Job) -> HttpResponse:
    answers = AnswerForm(request.POST).checked()
    decisions.answer(request.user, job, **answers)
    messages.success(request, f"Recorded as {answers['verdict']}. You can undo it under Review.")
    return redirect("jobs:pair", job.pk, answers["one"], answers["other"])


@subject_view(Job, get=None, post=Role.REVIEWER)
def split(request: UserRequest, job: Job, number: int) -> HttpResponse:
    """`number` is the entity whose page to go back to."""
    with told_to_user(request):
        rows = row_numbers(request.POST.getlist("rows"))
        decisions.split(request.user, job, rows)
        messages.success(request, f"Split off {counted(len(rows), 'row')}. You can undo it under Review.")
    return redirect("jobs:entity", job.pk, number)


@action(Job, Role.REVIEWER, then="jobs:entities")
def join(request: UserRequest, job: Job) -> HttpResponse:
    rows = PairForm(request.POST).checked()
    decisions.join(request.user, job, **rows)
    messages.success(request, "Joined the two groups. You can undo it under Review.")
    # Entities are numbered by their first rows, so the joined one takes the lower number.
    return redirect("jobs:entity", job.pk, min(entities_of(job, list(rows.values()))))


@action(Job, Role.REVIEWER, then="jobs:review")
def undo(request: UserRequest, job: Job) -> None:
    answers = decisions.undo(request.user, job)
    messages.success(request, f"Took back {counted(len(answers), 'decision')}.")


@action(Job, Role.EDITOR, then="jobs:overview")
def learn(request: UserRequest, job: Job) -> None:
    decisions.learn(request.user, job)


@action(Job, Role.REVIEWER, then="jobs:review")
def import_file(request: UserRequest, job: Job) -> None:
    if "file" not in request.FILES:
        raise InputError("Choose a file of decisions to import.")
    added = import_decisions(request.user, job, request.FILES.getlist("file")[0])
    told = f"Imported {counted(added, 'decision')}." if added else "This job has all those decisions already."
    messages.success(request, told)
