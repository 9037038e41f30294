"""The job page's tabs of pairs and entities."""

from django.http import Http404, HttpRequest

from core.views.paging import page_of, search_text
from jobs.models import Job
from jobs.results.entities import entities_at, find_entities
from jobs.results.lines import line_count, take_lines
from jobs.results.merged import merged_at
from jobs.results.pairs import find_pairs, pairs_at
from jobs.results.rows import Rows
from jobs.views.frame import Context, result_tab

# Each row shown may cost one row group of its dataset. These keep a page to about forty.
PAIRS_PER_PAGE, ENTITIES_PER_PAGE, ROWS_PER_ENTITY = 20, 10, 4
_PAIR_ORDERS = {"": "Surest first", "weakest": "Weakest first", "doubtful": "Need a look"}
_ENTITY_ORDERS = {"": "Largest first", "shakiest": "Shakiest first"}


@result_tab("jobs/result/pairs.html")
def pairs(request: HttpRequest, job: Job) -> Context:
    orders = {k: v for k, v in _PAIR_ORDERS.items() if k != "doubtful" or line_count(job, "queue")}
    order, text, rows = chosen_order(request, orders), search_text(request), Rows(job)
    table = "queue" if order == "doubtful" and not text else "links"
    lines, is_capped = find_pairs(job, text) if text else (range(line_count(job, table)), False)
    page = page_of(request, lines[::-1] if order == "weakest" else lines, PAIRS_PER_PAGE)
    return {
        "orders": orders,
        "order": order,
        "q": text,
        "capped": is_capped,
        "page": page,
        "columns": rows.columns,
        "pairs": pairs_at(job, table, list(page)),
    }


@result_tab("jobs/result/entities.html")
def entities(request: HttpRequest, job: Job) -> Context:
    order, text = chosen_order(request, _ENTITY_ORDERS), search_text(request)
    table = "members" if text else order or "largest"
    lines = find_entities(job, text) if text else range(line_count(job, table))
    page = page_of(request, lines, ENTITIES_PER_PAGE)
    return {
        "orders": _ENTITY_ORDERS,
        "order": order,
        "q": text,
        "page": page,
        "columns": job.settled.columns,
        "entities": entities_at(job, table, list(page), slice(ROWS_PER_ENTITY)),
    }


@result_tab("jobs/result/entity.html")
def entity(request: HttpRequest, job: Job, number: int) -> Context:
    if number >= line_count(job, "members"):
        raise Http404
    page = page_of(request, range(take_lines(job, "members", [number], ["size"])[0]["size"]))
    [found] = entities_at(job, "members", [number], slice(page.start_index() - 1, page.end_index()))
    return {
        "within": "jobs:entities",
        "page": page,
        "columns": job.settled.columns,
        "entity": found,
        "merged": merged_at(job, [number])[0],
    }


def chosen_order(request: HttpRequest, orders: dict[str, str]) -> str:
    return order if (order := request.GET.get("order", "")) in orders else ""
