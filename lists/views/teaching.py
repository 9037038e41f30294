"""A list's questions and patterns, its rules and its vocabulary."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import Context
from jobs.forms.review import PatternForm, VerdictForm
from jobs.forms.rules import RulesForm
from jobs.forms.vocabulary import VocabularyForm
from jobs.results.questions import compared_values, suspicion
from jobs.views.review_patterns import patterns_page, tell_answered
from linkwright.lists.review import Question, Review
from lists.models import List
from lists.services import commands, teaching
from lists.services.stores import store_of
from lists.views.frame import list_tab
from lists.views.rows import Line, key_of, lines_of

_QUESTIONS_PER_PAGE = 5


@list_tab("lists/questions.html", post=Role.REVIEWER)
def questions(request: UserRequest, kept: List) -> Context | HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            one, other = (list(map(key_of, request.POST.getlist(side))) for side in ("one", "other"))
            teaching.answer(request.user, kept, one, other, **VerdictForm(request.POST).checked())
        return redirect(request.get_full_path())
    review, fields = teaching.review_of(kept), store_of(kept).info().fields
    page = page_of(request, range(review.count if review else 0), _QUESTIONS_PER_PAGE)
    cards = [_card(each, fields) for each in review.questions(list(page))] if review else []
    return {"within": "lists:entities", "page": page, "cards": cards, "review": review}


@list_tab("lists/patterns.html", post=Role.REVIEWER)
def patterns(request: UserRequest, kept: List) -> Context | HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            said = PatternForm(request.POST).checked()
            tell_answered(request, said["verdict"], *teaching.answer_pattern(request.user, kept, **said))
        return redirect("lists:patterns", kept.pk)
    review, fields = teaching.review_of(kept), store_of(kept).info().fields

    def examples(lines: list[int]) -> list[list[Line]]:
        asked = review.questions(lines) if review else []
        return [lines_of([each.one[0], each.other[0]], fields) for each in asked]

    found = review.patterns() if review else []
    return {"within": "lists:entities"} | patterns_page(request, found, examples)


@list_tab("lists/rules.html", get=Role.EDITOR, post=Role.EDITOR)
def rules(request: UserRequest, kept: List) -> Context | HttpResponse:
    """Previewing keeps the rules in the session, and only saving changes the list."""
    review = teaching.review_of(kept)
    if review is None:
        return redirect("lists:settings", kept.pk)
    saved = {name: getattr(review.settings.spec, name) for name in ("always_link", "never_link")}
    drafted = request.session.get(f"rules-{kept.pk}", saved) if "preview" in request.GET else saved
    form = RulesForm(request.POST or None, review.result.inputs, review.settings.spec.replace(**drafted))
    if form.is_valid():
        if request.POST.get("go") == "rules":
            request.session[f"rules-{kept.pk}"] = form.result
            return redirect(f"{request.path}?preview")
        return _configured(request, kept, form.result, is_new=form.result != saved)
    effects = []
    if "preview" in request.GET and not form.is_bound:
        with told_to_user(request):
            effects = review.try_rules(**drafted)
    return {
        "within": "lists:settings",
        "form": form,
        "effects": effects,
        "review": review,
        "unsaved": drafted != saved,
    }


@list_tab("lists/vocabulary.html", post=Role.EDITOR)
def vocabulary(request: UserRequest, kept: List) -> Context | HttpResponse:
    review = teaching.review_of(kept)
    if review is None:
        return redirect("lists:settings", kept.pk)
    entries = review.settings.spec.vocabulary
    about = entries, _column_names(review), review.suggestions()
    form = VocabularyForm(request.POST or None, request.FILES or None, request.user, *about)
    if form.is_valid():
        return _configured(request, kept, {"vocabulary": form.result}, is_new=form.result != entries)
    return {"within": "lists:settings", "form": form, "read_only": not kept.allows(request.user, Role.EDITOR)}


def _configured(request: UserRequest, kept: List, changes: dict[str, Any], *, is_new: bool) -> HttpResponse:
    with told_to_user(request):
        if is_new:
            return redirect("lists:operation", kept.pk, commands.configure(request.user, kept, changes).pk)
        messages.info(request, "Those are the settings that the list has already.")
    return redirect(request.path)


def _column_names(review: Review) -> list[str]:
    return [name for table in review.result.inputs.tables for name in table.columns]


def _card(question: Question, fields: list[str]) -> Context:
    sides = question.one, question.other
    lines = []
    for name in fields:
        one, other = ([record.values.get(name, "") for record in side] for side in sides)
        lines.append((name, True, [compared_values(one, other), compared_values(other, one)]))
    warning = suspicion(question.asked, sum(map(len, sides)))
    return {"question": question, "sides": sides, "values": lines, "warning": warning}
