"""The job page's tabs that say why: one pair, any two rows, and what the model learned."""

from django.http import Http404, HttpRequest

from core.views.paging import search_text
from core.views.subjects import Context
from jobs.models import Job
from jobs.results.entities import entities_of
from jobs.results.pairs import pair_of
from jobs.results.reasons import can_explain, model_chart, reasons_for
from jobs.results.rows import Rows
from jobs.results.why_not import Recompared, why_apart
from jobs.views.frame import result_tab
from linkwright.core.scope import SOURCE_NAMES

_MAX_OFFERED = 6


@result_tab("jobs/result/pair.html")
def pair(request: HttpRequest, job: Job, one: int, other: int) -> Context:
    return {"within": "jobs:pairs", **_explained(job, one, other)}


@result_tab("jobs/result/why_not.html")
def why_not(request: HttpRequest, job: Job) -> Context:
    """Each side is looked up by id or by words. Where several rows fit, the user picks one."""
    rows = Rows(job)
    # Where only pairs across two lists count, each box searches one of them. Otherwise both search all.
    spec = job.resolved_spec
    across = spec.kind == "merge" and len(job.sources) == 2 and not spec.has_duplicates
    sides, picked = [], []
    for at, (name, label) in enumerate([("one", "One row"), ("other", "Another row")]):
        text = search_text(request, name)
        numbers = rows.find(text, _MAX_OFFERED + 1, SOURCE_NAMES[at] if across else None) if text else []
        asked = request.GET.get(f"{name}_row")
        chosen = next((n for n in numbers if str(n) == asked or len(numbers) == 1), None)
        picked += [] if chosen is None else [chosen]
        sides.append(
            {
                "name": name,
                "label": f"A row of {job.sources[at]}" if across else label,
                "text": text,
                "chosen": chosen,
                "rows": sorted(rows.take(numbers[:_MAX_OFFERED]).values(), key=lambda row: row.number),
                "more": len(numbers) > _MAX_OFFERED,
            }
        )
    context = {"sides": sides, "same_row": len(picked) == 2 and picked[0] == picked[1]}
    return context | (_explained(job, *picked) if len(set(picked)) == 2 else {})


@result_tab("jobs/result/model.html")
def model(request: HttpRequest, job: Job) -> Context:
    if not can_explain(job):
        raise Http404
    chart, steps = model_chart(job)
    return {"chart": chart, "steps": steps}


def _explained(job: Job, one: int, other: int) -> Context:
    found, columns = pair_of(job, one, other), job.resolved_spec.columns
    reasons = reasons_for(job, found) if can_explain(job) else None
    two, outcomes = Recompared(job, found), found.outcomes
    if not any(outcomes):
        words = {step.name: step.words for step, _ in reasons.steps} if reasons else {}
        outcomes = [words.get(column.label) for column in columns] if reasons else two.outcomes
    entities = entities_of(job, [found.left.number, found.right.number])
    score = reasons.probability if reasons and found.score is None else found.score
    return {
        **found.by_column(job, outcomes),
        "reasons": reasons,
        "entity": entities[0] if entities[0] == entities[1] else None,
        "cause": None if entities[0] == entities[1] else why_apart(two, entities, score),
    }
