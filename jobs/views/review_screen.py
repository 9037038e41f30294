"""The review screen. static/js/review.js shows the served questions in turn, and posts each answer."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from core.http import UserRequest
from core.models import Role
from core.views.subjects import subject_view
from jobs.forms.review import AnswerForm, row_numbers
from jobs.models import Job
from jobs.results.charts import score_noun
from jobs.results.questions import Question
from jobs.services import decisions, review_queue
from jobs.services.review_queue import Pile
from linkwright.errors import InputError
from linkwright.models.classic.labels import QUESTIONS


@require_safe
def screen(request: UserRequest, pk: UUID, pile: Pile) -> HttpResponse:
    job = _job(request, pk, pile)
    if not job.is_complete:
        return redirect("jobs:overview", pk)
    teaching = pile == "doubt" and decisions.is_supervised(job) and job.allows(request.user, Role.EDITOR)
    context = {"job": job, "pile": pile, "questions": teaching and QUESTIONS}
    return render(request, "jobs/review/screen.html", context)


@require_POST
def step(request: UserRequest, pk: UUID, pile: Pile) -> HttpResponse:
    """Record an answer or take one back, if the request says so, and send the pairs that come next."""
    job, undone = _job(request, pk, pile), None
    try:
        if "undo" in request.POST:
            undone = decisions.undo_served(request.user, job, pile)
        elif "verdict" in request.POST:
            _answer(request, job, pile)
        if not job.is_complete:  # The undone answer had been learned from, so the job is running again.
            return JsonResponse({"leave": True})
        served = review_queue.serve(request.user, job, pile, by_group=True)
        if job.error and not served.pairs:  # The answers could not be applied, and the job's page says why.
            return JsonResponse({"leave": True})
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=400)
    cards = [_card(job, question, pile) for question in served.questions]
    undone_card = undone and _card(job, Question.about(undone), pile)
    state = {"remaining": served.remaining, "updating": job.is_updating}
    return JsonResponse({"cards": cards, "undone": undone_card, **state})


@subject_view(Job, get=None, post=Role.REVIEWER)
def leave(request: UserRequest, job: Job) -> HttpResponse:
    review_queue.release(request.user, job)
    return HttpResponse(status=204)


def _job(request: UserRequest, pk: UUID, pile: Pile) -> Job:
    if pile not in review_queue.TABLES:
        raise Http404
    return Job.get_for(request.user, pk, Role.REVIEWER)


def _answer(request: UserRequest, job: Job, pile: Pile) -> None:
    """The card posts the rows that it showed, since the groups may have changed after it was served."""
    said = AnswerForm(request.POST).checked()
    one = [said.pop("one"), *row_numbers(request.POST.get("with_one", "").split())]
    other = [said.pop("other"), *row_numbers(request.POST.get("with_other", "").split())]
    decisions.answer_groups(request.user, job, one, other, **said, reason=pile)


def _card(job: Job, question: Question, pile: Pile) -> dict[str, Any]:
    """What the model thinks is left out of the accuracy sample, where it would sway the answers."""
    pair = question.pair
    is_one_pair = question.sizes == (1, 1)
    context = pair.by_column(job) if is_one_pair else {"pair": pair, "values": question.lines(job)}
    context |= {"job": job, "question": question, "noun": score_noun(job), "blind": pile == "sample"}
    with_one, with_other = (" ".join(str(row.number) for row in rows[1:]) for rows in question.sides)
    return {
        "one": pair.left.number,
        "other": pair.right.number,
        "with_one": with_one,
        "with_other": with_other,
        "html": render_to_string("jobs/review/card.html", context),
    }
