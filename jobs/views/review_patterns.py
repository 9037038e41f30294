"""The page on which all the questions of one pattern are answered at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from core.http import UserRequest
from core.models import Role
from core.views.paging import page_of
from core.views.problems import told_to_user
from core.views.subjects import Context
from jobs.forms.review import PatternForm
from jobs.models import Job
from jobs.results.pairs import pairs_at
from jobs.results.questions import patterns_of
from jobs.services import decisions
from jobs.views.frame import result_tab
from linkwright.core.wording import counted

_PATTERNS_PER_PAGE = 5
_EXAMPLES, _EXAMPLES_ALONE = 3, 25  # The second is for a pattern that has the page to itself.


@result_tab("jobs/review/patterns.html", post=Role.REVIEWER)
def patterns(request: UserRequest, job: Job) -> Context | HttpResponse:
    if request.method == "POST":
        with told_to_user(request):
            said = PatternForm(request.POST).checked()
            tell_answered(request, said["verdict"], *decisions.answer_pattern(request.user, job, **said))
        return redirect("jobs:patterns", job.pk)
    context = patterns_page(request, patterns_of(job), partial(pairs_at, job, "questions"))
    return context | {"columns": job.resolved_spec.columns}


def patterns_page(
    request: UserRequest, found: list[dict[str, Any]], examples: Callable[[list[int]], Any]
) -> Context:
    """Return what jobs/review/pattern_cards.html shows. `examples` fetches the questions on some lines."""
    chosen = request.GET.get("pattern")
    found = [each for each in found if (each["pattern"] == chosen if chosen else len(each["lines"]) > 1)]
    page, shown = page_of(request, found, _PATTERNS_PER_PAGE), []
    for each in page:
        # Examples are spread from the most useful question to the least.
        lines, wanted = each["lines"], _EXAMPLES_ALONE if chosen else _EXAMPLES
        spread = examples(lines[:: max(len(lines) // wanted, 1)][:wanted])
        state, _, levels = each["pattern"].partition(". ")
        shown.append(each | {"examples": spread, "state": state.rstrip("."), "levels": levels.split("; ")})
    return {"page": page, "patterns": shown, "chosen": chosen}


def tell_answered(request: UserRequest, verdict: str, answered: int, left: int) -> None:
    told = f"Answered {counted(answered, 'question')} as {verdict}."
    if left:
        told += f" Left {left:,} to answer one by one, where a group has rival partners."
    messages.success(request, told)
