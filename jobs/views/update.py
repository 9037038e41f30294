"""The report of what an update job changed in its master list."""

from itertools import accumulate

from django.http import Http404

from core.http import UserRequest
from core.models import Role
from core.views.paging import chosen, page_of
from core.views.subjects import Context
from jobs.models import Job
from jobs.results.differences import marked
from jobs.results.entities import entities_of
from jobs.results.lines import take_lines
from jobs.results.rows import Row, Rows
from jobs.views.frame import result_tab
from linkwright.results.row_tables import CHANGES

_LINES_PER_PAGE = 20
_CHANGE_WORDS = {
    "added": ("Added", "New rows that were not in the list."),
    "matched": ("Matched", "New rows that were in the list already. They keep its ids."),
    "changed": ("Changed", "Values of the list that this update replaced or filled in."),
    "differs": ("Not taken", "Values of matched rows that the list didn’t take, by its rules."),
    "review": ("To review", "New rows that may be in the list. They stand alone until they are reviewed."),
    "merged": ("Merged", "Rows of the list that were joined with another. Their ids are retired."),
    "unseen": ("Unseen", "Rows of the list that the new file doesn’t have. They are kept."),
}


@result_tab("jobs/result/changes.html")
def changes(request: UserRequest, job: Job) -> Context:
    if not (counts := job.summary["changes"]):
        raise Http404
    counts = dict.fromkeys(CHANGES, 0) | counts  # A stored summary may lack a kind of change.
    offered = [change for change in CHANGES if counts[change]]
    change = chosen(request, "change", offered)
    end = dict(zip(CHANGES, accumulate(counts[each] for each in CHANGES), strict=True))[change]
    page = page_of(request, range(end - counts[change], end), _LINES_PER_PAGE)
    lines = take_lines(job, "changes", list(page))
    numbers = [line["#row"] for line in lines]
    rows = Rows(job).take(numbers)
    return {
        "offered": [(each, _CHANGE_WORDS[each][0], counts[each]) for each in offered],
        "change": change,
        "words": _CHANGE_WORDS[change],
        "page": page,
        "columns": job.resolved_spec.columns,
        "lines": [
            (line, rows[number], entity, _cells(line, rows[number]))
            for line, number, entity in zip(lines, numbers, entities_of(job, numbers), strict=True)
        ],
        "previous": Job.for_user(request.user, Role.VIEWER).filter(updates=job).only("name").first(),
    }


def _cells(line: dict[str, str], row: Row) -> list[str]:
    if line["change"] not in ("changed", "differs"):
        return list(row.against(row))
    old, new, kept = line["old"], line["new"], line["kept"]
    return [line["column"], marked(old, new), marked(new, old), marked(kept, kept)]
