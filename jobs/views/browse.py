"""The job's pages of pairs and of entities, which the pages call groups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.http import Http404, HttpRequest
from django.urls import reverse

from core.views.paging import chosen, page_of
from core.views.subjects import Context
from core.views.tables import TableQuery
from jobs.models import Job
from jobs.results.charts import score_noun
from jobs.results.entities import entities_at, entities_in_order, find_entities
from jobs.results.graph import graph_of
from jobs.results.lines import entity_of, line_count, live_lines, take_lines, whole_column
from jobs.results.merged import merged_at
from jobs.results.pairs import find_pairs, pairs_at, pairs_in_order
from jobs.results.rows import Rows
from jobs.views.frame import result_tab
from linkwright.results.selection import passing

# Each row shown may cost one row group of its dataset. These keep a page to about forty.
PAIRS_PER_PAGE, ENTITIES_PER_PAGE, ROWS_PER_ENTITY = 20, 10, 4
_PAIR_ORDERS = {"": "Surest first", "weakest": "Weakest first", "doubtful": "Need a look"}
_ENTITY_ORDERS = {"": "Largest first", "shakiest": "Weakest link first"}


@result_tab("jobs/result/pairs.html")
def pairs(request: HttpRequest, job: Job) -> Context:
    orders = {k: v for k, v in _PAIR_ORDERS.items() if k != "doubtful" or line_count(job, "queue")}
    order, rows = chosen(request, "order", orders), Rows(job)
    query = TableQuery.of(request, {"score": score_noun(job).capitalize(), **rows.labels})
    table = "queue" if order == "doubtful" and not query.text else "links"
    lines: Sequence[int] | np.ndarray
    if query.text:
        lines, is_capped = find_pairs(job, query.text)
    else:
        lines, is_capped = live_lines(job, table) if table == "queue" else pairs_in_order(job), False

    def side(name: str) -> np.ndarray:
        return whole_column(job, table, name).to_numpy()

    selected = _selected(
        query,
        lines[::-1] if order == "weakest" else lines,
        rows,
        own={"score": lambda: _per_cent(whole_column(job, table, "score"))},
        first_rows=partial(side, "#left"),
        holding=lambda found: np.flatnonzero(np.isin(side("#left"), found) | np.isin(side("#right"), found)),
    )
    page = page_of(request, selected, PAIRS_PER_PAGE)
    shown = {"page": page, "pairs": pairs_at(job, table, list(page)), "capped": is_capped}
    return query.context | shown | {"orders": orders, "order": order}


@result_tab("jobs/result/entities.html")
def entities(request: HttpRequest, job: Job) -> Context:
    order, rows = chosen(request, "order", _ENTITY_ORDERS), Rows(job)
    query = TableQuery.of(request, {"size": "Rows", "weakest": "Weakest link", **rows.labels})
    members = partial(whole_column, job, "members")
    selected = _selected(
        query,
        find_entities(job, query.text) if query.text else entities_in_order(job, shakiest=bool(order)),
        rows,
        own={"size": partial(members, "size"), "weakest": lambda: _per_cent(members("weakest"))},
        first_rows=lambda: pc.list_element(members("rows"), 0).to_numpy(),
        holding=lambda found: whole_column(job, "entities", "#entity").to_numpy()[found],
    )
    page = page_of(request, selected, ENTITIES_PER_PAGE)
    shown = entities_at(job, "members", list(page), slice(ROWS_PER_ENTITY))
    return query.context | {"orders": _ENTITY_ORDERS, "order": order, "page": page, "entities": shown}


def _selected(
    query: TableQuery,
    lines: Sequence[int] | np.ndarray,
    rows: Rows,
    own: Mapping[str, Callable[[], pa.Array]],
    first_rows: Callable[[], np.ndarray],
    holding: Callable[[np.ndarray], np.ndarray],
) -> Sequence[int]:
    """Filter and sort lines that each stand for several rows, by their `own` columns or by those of the rows.

    A line passes a filter if any of its rows does, and is sorted by its first row. `holding` gives the lines
    that have any of some rows.
    """
    for name in query.filters.keys() - own.keys():
        lines = np.asarray(lines, int)
        lines = lines[np.isin(lines, holding(passing(rows.column(name), query.filters[name])))]
    rest = replace(query, filters={name: text for name, text in query.filters.items() if name in own})
    return rest.select(
        lines, lambda name: own[name]() if name in own else rows.column(name).take(first_rows())
    )


def _per_cent(scores: pa.Array) -> pa.Array:
    """Scores as the page shows them, so that the filter `<90` means what it says."""
    return pc.round(pc.multiply(scores, 100), 4)


@result_tab("jobs/result/entity.html")
def entity(request: HttpRequest, job: Job, number: int) -> Context:
    if number >= line_count(job, "members"):
        raise Http404
    # If it has just been joined to another entity, its first row says to which.
    return _entity_page(request, job, take_lines(job, "members", [number], ["rows"])[0]["rows"][0])


@result_tab("jobs/result/entity.html")
def group(request: HttpRequest, job: Job, row: int) -> Context:
    """The entity of a row. Unlike an entity's number, a row's stays the same after every decision."""
    return _entity_page(request, job, row)


def _entity_page(request: HttpRequest, job: Job, row: int) -> Context:
    number = entity_of(job, row)
    page = page_of(request, range(take_lines(job, "members", [number], ["size"])[0]["size"]))
    [found] = entities_at(job, "members", [number], slice(page.start_index() - 1, page.end_index()))
    return {
        "within": "jobs:entities",
        "poll_address": f"{reverse('jobs:group', args=[job.pk, row])}?page={page.number}",
        "page": page,
        "columns": job.resolved_spec.columns,
        "entity": found,
        "graph": graph_of(job, found),
        "merged": merged_at(job, [number])[0],
    }
