"""/api/jobs/{id}: reviewing pairs, and splitting and joining entities."""

from typing import Any
from uuid import UUID

from ninja import File, Query, Router, Schema, UploadedFile
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from jobs.models import Job
from jobs.results.rows import Rows
from jobs.services import decision_import, decisions, review_queue
from linkwright.errors import InputError
from linkwright.review.corrections import MAX_ENTITY_ROWS
from linkwright.sources.decisions import MAX_NOTE, Reason, Verdict
from linkwright.spec import SourceName
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Number, Page, Text, Window
from recordlinkage_site.api.jobs import JobDetail
from recordlinkage_site.api.results import RowPair, current, shown_pairs

router = Router(tags=["Review"])


class RowById(Body):
    source: SourceName = "a"
    id: Text


class TwoRows(Body):
    """A row is given by its number, or by its source and id."""

    a: Number | RowById
    b: Number | RowById


class Judgement(Body):
    verdict: Verdict
    note: str = Field(default="", max_length=MAX_NOTE)


class Answer(TwoRows, Judgement):
    reason: Reason = Field(default="chosen", description="The pile that the pair was served from, if any.")


class Split(Body):
    rows: list[Number | RowById] = Field(max_length=MAX_ENTITY_ROWS)


class ServedPairs(Schema):
    remaining: int = Field(description="Unanswered in the whole pile.")
    pairs: list[RowPair]


class Counted(Schema):
    decisions: int


def row_numbers(job: Job, *given: int | RowById) -> list[int]:
    review_queue.require_result(job)
    rows = Rows(job)

    def number(row: RowById) -> int:
        if found := rows.with_id(row.id, row.source):
            return found[0]
        raise InputError(f"Dataset {row.source.upper()} has no row with the id {row.id!r}.")

    return [row if isinstance(row, int) else number(row) for row in given]


@router.post("/{uuid:id}/review", response=ServedPairs)
def next_pairs(
    request: UserRequest,
    id: UUID,
    pile: review_queue.Pile = "doubt",
    count: int = Query(review_queue.SERVED_AT_ONCE, ge=1, le=100),
) -> Json:
    """Doubtful pairs, most useful first, or the random `sample` that checks accuracy.

    Nobody else is served them while you go on answering. Asking again gives those that you haven't answered.
    """
    job = find(request, Job, id, Role.REVIEWER)
    served = review_queue.serve(request.user, job, pile, count)
    # What the model made of a pair would sway the answers that measure it.
    blind = {"score": None, "probability": None, "decision": ""} if pile == "sample" else {}
    return {"remaining": served.remaining, "pairs": [pair | blind for pair in shown_pairs(job, served.pairs)]}


@router.delete("/{uuid:id}/review", response={204: None})
def give_pairs_back(request: UserRequest, id: UUID) -> None:
    review_queue.release(request.user, find(request, Job, id, Role.REVIEWER))


@router.get("/{uuid:id}/decisions", response=Page[dict[str, Any]])
def list_decisions(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """Oldest first. Of several about one pair, the latest holds."""
    return window.page(find(request, Job, id).decisions.values_list("answer_json", flat=True))


@router.post("/{uuid:id}/decisions", response=JobDetail)
def decide_pair(request: UserRequest, id: UUID, answer: Answer) -> Job:
    """Overrides the model for any two rows. The result follows in a moment, and downloads wait for it."""
    job = find(request, Job, id, Role.REVIEWER)
    one, other = row_numbers(job, answer.a, answer.b)
    decisions.answer(request.user, job, one, other, answer.verdict, answer.reason, answer.note)
    return job


@router.post("/{uuid:id}/decisions/import", response=Counted)
def import_decisions(request: UserRequest, id: UUID, file: File[UploadedFile]) -> Json:
    """From another job's decisions.csv. Answers with how many were new."""
    job = find(request, Job, id, Role.REVIEWER)
    return {"decisions": decision_import.import_decisions(request.user, job, file)}


@router.post("/{uuid:id}/decisions/undo", response=Counted)
def undo_last_step(request: UserRequest, id: UUID) -> Json:
    """Takes back your last answer, split, join or import."""
    return {"decisions": len(decisions.undo(request.user, find(request, Job, id, Role.REVIEWER)))}


@router.post("/{uuid:id}/split", response=JobDetail)
def split_entity(request: UserRequest, id: UUID, split: Split) -> Job:
    """Takes these rows out of their entity, as an entity of their own."""
    job = current(request, id, Role.REVIEWER)
    decisions.split(request.user, job, row_numbers(job, *split.rows))
    return job


@router.post("/{uuid:id}/join", response=JobDetail)
def join_entities(request: UserRequest, id: UUID, rows: TwoRows) -> Job:
    """Makes one entity of the two that these rows are in."""
    job = current(request, id, Role.REVIEWER)
    decisions.join(request.user, job, *row_numbers(job, rows.a, rows.b))
    return job


@router.post("/{uuid:id}/learn", response=JobDetail)
def learn_from_decisions(request: UserRequest, id: UUID) -> Job:
    """Runs the job again, fitting its model with the decisions as labels."""
    job = find(request, Job, id, Role.EDITOR)
    decisions.learn(request.user, job)
    return job
