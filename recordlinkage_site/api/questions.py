"""/api/jobs/{id}/review/…: review by group and by pattern, and what the answers suggest for a vocabulary."""

from typing import Any
from uuid import UUID

from ninja import Query, Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from jobs.models import Job
from jobs.results.questions import patterns_of
from jobs.services import commands, decisions, review_queue, vocabularies
from linkwright.review.questions import MAX_GROUP_ROWS
from linkwright.spec import VocabularyEntry
from linkwright.text.vocabulary_file import extended
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Number, Page, Window
from recordlinkage_site.api.jobs import JobDetail
from recordlinkage_site.api.results import JobRow, current, shown_rows
from recordlinkage_site.api.review import Judgement, RowById, row_numbers

router = Router(tags=["Review"])


class GroupQuestion(Schema):
    a: list[JobRow] = Field(description=f"One group's rows, up to {MAX_GROUP_ROWS}.")
    b: list[JobRow]
    asked: str = Field(description="not linked, weak link, very large, or two values of an identifier.")
    pattern: str = Field(description="How the first two rows' columns compare.")
    pairs: int = Field(description="The doubtful pairs that it answers.")
    score: float | None


class ServedQuestions(Schema):
    remaining: int
    questions: list[GroupQuestion]


class GroupAnswer(Judgement):
    """A row is given by its number, or by its source and id. Give a question's rows in their order."""

    a: list[Number | RowById] = Field(min_length=1, max_length=MAX_GROUP_ROWS)
    b: list[Number | RowById] = Field(min_length=1, max_length=MAX_GROUP_ROWS)


class PatternAnswer(Judgement):
    pattern: str


class PatternLine(Schema):
    pattern: str
    questions: int
    pairs: int


class PatternAnswered(Schema):
    answered: int
    left: int = Field(description="To answer one by one, since a group has rival partners.")


class Suggestion(Schema):
    entry: VocabularyEntry
    answers: int
    example: str


class MoreEntries(Body):
    entries: list[VocabularyEntry]


def pattern_page(found: list[dict[str, Any]], window: Window) -> Json:
    return window.page([each | {"questions": len(each["lines"])} for each in found])


def as_suggestions(lines: list[dict[str, Any]]) -> list[Json]:
    return [line | {"entry": {name: line[name] for name in VocabularyEntry.model_fields}} for line in lines]


@router.post("/{uuid:id}/review/questions", response=ServedQuestions)
def next_questions(
    request: UserRequest, id: UUID, count: int = Query(review_queue.SERVED_AT_ONCE, ge=1, le=100)
) -> Json:
    """Suspect entities, and then one question for all the doubtful pairs between two groups of rows.

    Nobody else is served them while you go on answering.
    """
    job = find(request, Job, id, Role.REVIEWER)
    served = review_queue.serve(request.user, job, "doubt", count, by_group=True)
    questions = []
    for question in served.questions:
        one, other = (shown_rows(job, rows) for rows in question.sides)
        questions.append(vars(question) | {"a": one, "b": other, "score": question.pair.score})
    return {"remaining": served.remaining, "questions": questions}


@router.post("/{uuid:id}/review/answers", response=JobDetail)
def answer_question(request: UserRequest, id: UUID, answer: GroupAnswer) -> Job:
    """Same joins the two groups. Different keeps them apart, or splits the entity that they make up."""
    job = find(request, Job, id, Role.REVIEWER)
    one, other = row_numbers(job, *answer.a), row_numbers(job, *answer.b)
    decisions.answer_groups(request.user, job, one, other, answer.verdict, "doubt", answer.note)
    return job


@router.get("/{uuid:id}/patterns", response=Page[PatternLine])
def list_patterns(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """The open questions by how their columns compare, the commonest pattern first."""
    return pattern_page(patterns_of(current(request, id)), window)


@router.post("/{uuid:id}/review/patterns", response=PatternAnswered)
def answer_pattern(request: UserRequest, id: UUID, answer: PatternAnswer) -> Json:
    """Gives one answer to all the questions of a pattern, as one step for undo."""
    job = current(request, id, Role.REVIEWER)
    answered, left = decisions.answer_pattern(request.user, job, answer.pattern, answer.verdict, answer.note)
    return {"answered": answered, "left": left}


@router.get("/{uuid:id}/suggestions", response=list[Suggestion])
def list_suggestions(request: UserRequest, id: UUID) -> list[Json]:
    """Entries for the vocabulary that the reviewers' answers speak for."""
    return as_suggestions(vocabularies.suggested(current(request, id)))


@router.post("/{uuid:id}/vocabulary", response=JobDetail)
def extend_vocabulary(request: UserRequest, id: UUID, more: MoreEntries) -> Job:
    """Adds entries to a complete job's vocabulary, and runs the job again with its decisions."""
    job = find(request, Job, id, Role.EDITOR)
    commands.revise(request.user, job, vocabulary=extended(job.spec.vocabulary, more.entries))
    return job
