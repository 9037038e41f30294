"""The job page's tabs that say why: one pair, any two rows, and what the model learned."""

from django.http import Http404, HttpRequest

from jobs.models import Job
from jobs.results.entities import entities_of
from jobs.results.pairs import pair_of
from jobs.results.rows import Rows
from jobs.views.frame import Context, result_tab

_LONGEST = 2000  # Characters of a value that a pair's own page shows.


@result_tab("jobs/result/pair.html")
def pair(request: HttpRequest, job: Job, one: int, other: int) -> Context:
    if one == other or max(one, other) >= Rows(job).count:
        raise Http404
    return {"within": "jobs:pairs", **_explained(job, one, other)}


def _explained(job: Job, one: int, other: int) -> Context:
    found, columns = pair_of(job, one, other), job.settled.columns
    left, right = found.left, found.right
    outcomes = found.outcomes or [None] * len(columns)
    entities = entities_of(job, [left.number, right.number])
    return {
        "pair": found,
        "lines": list(
            zip(columns, left.against(right, _LONGEST), right.against(left, _LONGEST), outcomes, strict=True)
        ),
        "entity": entities[0] if entities[0] == entities[1] else None,
    }
