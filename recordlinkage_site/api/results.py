"""/api/jobs/{id}: a complete job's files, pairs and entities, and the settings that act after scoring."""

from functools import partial
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.http import HttpResponseBase
from ninja import Query, Router, Schema
from pydantic import Field

from core.errors import NotFound
from core.http import UserRequest
from core.models import Role
from datasets.models import Dataset
from jobs.models import Job
from jobs.results import files
from jobs.results.entities import entities_at, entities_of, find_entities
from jobs.results.erased import Erased
from jobs.results.lines import line_count
from jobs.results.pairs import Pair, find_pairs, pair_of, pairs_at
from jobs.results.reasons import can_explain, reasons_for
from jobs.results.rows import Row, Rows
from jobs.services import adjustments, commands, lifecycle, outputs, updates
from jobs.services.downloads import download_names, file_response
from linkwright.errors import InputError
from linkwright.results.selection import without
from linkwright.spec import (
    BAND_RULES,
    OUTPUT_SETTINGS,
    Action,
    Costs,
    ErrorBounds,
    MergeRule,
    Money,
    Output,
    SourceName,
    Survivor,
)
from recordlinkage_site.api import datasets
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import FILE, Body, Json, Number, Page, Text, Window
from recordlinkage_site.api.jobs import JobDetail, wait_for_job
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Results"])
_ROWS_PER_ENTITY = 20


class JobRow(Schema):
    row: int = Field(description="Rows are numbered from 0, through each source in turn.")
    source: SourceName
    id: str
    values: dict[str, str] = Field(
        description="The compared columns, as the first source that has them names them, and then the rest."
    )


class RowPair(Schema):
    a: JobRow
    b: JobRow
    score: float | None = Field(description="Null if the result doesn't list the pair.")
    probability: float | None = Field(description="As in links.csv: from these two rows alone.")
    decision: str
    columns: dict[str, str | None] = Field(description="How each column compared.")


class Step(Schema):
    name: str
    words: str
    weight: float = Field(description="The base-10 logarithm of how it moves the odds.")


class Explanation(Schema):
    sentence: str
    probability: float
    evidence: list[Step]


class ExplainedPair(RowPair):
    same_entity: bool
    explanation: Explanation | None = Field(description="For the automatic method.")


class Entity(Schema):
    entity_id: str
    size: int
    weakest: float | None = Field(description="The score of its weakest link.")
    rows: list[JobRow] = Field(description=f"The first {_ROWS_PER_ENTITY}. entities.csv has them all.")


class ResultSettings(Body):
    """Those that both a job's result and a list have."""

    level: float | None = Field(
        default=None, ge=0, le=1, description="Link from here up. Null: chosen for you."
    )
    merge_rules: dict[str, MergeRule] = Field(default={}, description="Columns left out take their default.")
    ranked_sources: list[SourceName] = Field(
        default=[], description="The letters of those to trust, best first."
    )
    survivor: Survivor = Field(default=Survivor(), description="The row that a merge plan keeps.")


class Adjustments(ResultSettings):
    review_from: float | None = Field(default=None, ge=0, le=1)
    penalty: Money = 1
    reward: Money = 1
    costs: Costs | None = None
    error_bounds: ErrorBounds | None = None
    actions: list[Action] = []
    outputs: list[Output] = Field(default=[], description="The extra tables that the result is to have.")


class SavedTable(Body):
    table: Text = "merged"
    name: Text = ""


def current(request: UserRequest, id: UUID, role: Role = Role.VIEWER) -> Job:
    """The job with a result that holds every change made so far. It waits for one that is nearly there."""
    job = find(request, Job, id, role)
    lifecycle.retry_update(job)
    asked_at = job.revision  # A colleague's later answers don't count, or they could hold it up for ever.

    def lags(job: Job) -> bool:
        return job.is_stale and job.run.revision < asked_at

    wait_while(job, lambda job: job.is_active or (lags(job) and job.is_updating))
    if job.status == Job.Status.FAILED:
        raise files.NotCurrent(f"This job failed. {job.error}")
    if not job.is_complete:
        raise files.NotCurrent(f"This job has no result yet. Its status is {job.status}.")
    if lags(job):
        raise files.NotCurrent(job.error or "The result is being updated. Try again in a moment.")
    return job


def _row(labels: list[str], row: Row) -> Json:
    values = dict(zip(labels, row.compared, strict=True))
    # A column that isn't compared can have the name of a compared column of another source.
    values |= {f"{name} ({row.source})" if name in values else name: cell for name, cell in row.rest.items()}
    return {"row": row.number, "source": row.source, "id": row.id, "values": values}


def _labels(job: Job) -> list[str]:
    return [column.label for column in job.resolved_spec.columns]


def shown_rows(job: Job, rows: list[Row]) -> list[Json]:
    labels = _labels(job)
    return [_row(labels, row) for row in rows]


def shown_pairs(job: Job, pairs: list[Pair]) -> list[Json]:
    labels = _labels(job)
    return [
        {
            "a": _row(labels, pair.left),
            "b": _row(labels, pair.right),
            "score": pair.score,
            "probability": pair.probability,
            "decision": pair.decision,
            "columns": dict(zip(labels, pair.outcomes, strict=False)),
        }
        for pair in pairs
    ]


def shown_links(job: Job, lines: list[int]) -> list[Json]:
    return shown_pairs(job, pairs_at(job, "links", lines))


@router.get("/{uuid:id}/files/{name}", openapi_extra=FILE)
def download_file(request: UserRequest, id: UUID, name: str) -> HttpResponseBase:
    """One of the job's `files`, such as links.csv, entities.csv, merged.csv, stats.csv or summary.json."""
    job = current(request, id)
    if name not in (names := download_names(job)):
        raise NotFound(f"This job has no such file. It has: {', '.join(names)}.")
    return file_response(request.user, job, name, bom=False, asked_at=job.run.revision)


@router.patch("/{uuid:id}/result", response=JobDetail)
def adjust_result(request: UserRequest, id: UUID, changes: Adjustments, wait: Wait = WAIT) -> Job:
    """Sets the level, costs, merge rules or outputs, and waits for the new result. No rows are compared.

    Only the fields that are sent change. Costs, error bounds and actions replace each other and any level.
    """
    job = find(request, Job, id, Role.EDITOR)
    sent = {name: value for name, value in changes if name in changes.model_fields_set}
    with transaction.atomic():
        if bands := {name: sent.pop(name) for name in sent.keys() & BAND_RULES}:
            adjustments.set_bands(request.user, job, **bands)
        if "merge_rules" in sent:
            adjustments.set_merge_rules(request.user, job, sent.pop("merge_rules"))
        if chosen := {name: sent.pop(name) for name in sent.keys() & OUTPUT_SETTINGS}:
            outputs.configure(request.user, job, **chosen)
        if sent:
            commands.revise(request.user, job, **sent)
    if problem := wait_for_job(job, wait).error or job.rollback_reason:
        raise InputError(problem)
    return job


@router.get("/{uuid:id}/rows", response=list[JobRow])
def find_rows(request: UserRequest, id: UUID, q: Text, source: SourceName | None = None) -> list[Json]:
    """The rows with the id `q` or, if there are none, the first 100 that hold every word of it."""
    job = current(request, id)
    rows = Rows(job)
    numbers = rows.find(q, 100, source) if q.strip() else []
    return shown_rows(job, [row for _, row in sorted(rows.take(numbers).items())])


@router.get("/{uuid:id}/pairs", response=Page[RowPair])
def list_pairs(request: UserRequest, id: UUID, window: Query[Window], q: Text = "") -> Json:
    """The lines of links.csv with their rows, surest first. With `q`, those of the rows that it finds."""
    job = current(request, id)
    lines = find_pairs(job, q)[0] if q.strip() else range(line_count(job, "links"))
    return window.page(lines, partial(shown_links, job))


@router.get("/{uuid:id}/pairs/{int:one}/{int:other}", response=ExplainedPair)
def explain_pair(request: UserRequest, id: UUID, one: Number, other: Number) -> Json:
    """Any two rows by their numbers, even ones that were never compared."""
    job = current(request, id)
    pair, explanation = pair_of(job, one, other), None
    if can_explain(job):
        reasons = reasons_for(job, pair)
        evidence = [step._asdict() for step, _ in reasons.steps]
        explanation = {"sentence": reasons.sentence, "probability": reasons.probability, "evidence": evidence}
    together = len(set(entities_of(job, [one, other]))) == 1
    return shown_pairs(job, [pair])[0] | {"same_entity": together, "explanation": explanation}


@router.get("/{uuid:id}/entities", response=Page[Entity])
def list_entities(
    request: UserRequest,
    id: UUID,
    window: Query[Window],
    order: Literal["largest", "shakiest", "all"] = "largest",
    q: Text = "",
) -> Json:
    """Entities of several rows, or `all` in the order of merged.csv. `q` finds them by their rows or ids."""
    job, q = current(request, id), q.strip()
    table, labels = "members" if q or order == "all" else order, _labels(job)
    erased = Erased.of(job).lines if table == "members" else []
    lines = without(find_entities(job, q) if q else range(line_count(job, table)), erased)
    items = [
        vars(entity) | {"entity_id": entity.id, "rows": [_row(labels, row) for row in entity.rows]}
        for entity in entities_at(job, table, list(lines[window.lines]), slice(_ROWS_PER_ENTITY))
    ]
    return {"count": len(lines), "items": items}


@router.post("/{uuid:id}/datasets", response=datasets.DatasetDetail)
def save_as_dataset(request: UserRequest, id: UUID, saved: SavedTable, wait: Wait = WAIT) -> Dataset:
    """One of the result's tables, such as merged or unmatched_a, as a dataset of your own."""
    dataset = updates.save_as_dataset(request.user, current(request, id), saved.table, saved.name)
    return datasets.read(dataset, wait)
