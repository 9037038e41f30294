"""/api/lists/{id}: review by group and by pattern, suggestions for the vocabulary, and trying rules."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from ninja import Query, Router, Schema
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from linkwright.review.questions import MAX_GROUP_ROWS
from lists.models import List
from lists.services import teaching
from lists.services.stores import store_of
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Json, Page, Window
from recordlinkage_site.api.lists.entities import RecordName
from recordlinkage_site.api.lists.records import ListRecord
from recordlinkage_site.api.questions import (
    PatternAnswer,
    PatternAnswered,
    PatternLine,
    Suggestion,
    as_suggestions,
    pattern_page,
)
from recordlinkage_site.api.review import Judgement

router = Router(tags=["Lists"])


class ListQuestion(Schema):
    one: list[ListRecord]
    other: list[ListRecord]
    asked: str
    pattern: str
    pairs: int
    probability: float


class ListAnswer(Judgement):
    a: list[RecordName] = Field(min_length=1, max_length=MAX_GROUP_ROWS)
    b: list[RecordName] = Field(min_length=1, max_length=MAX_GROUP_ROWS)


@router.get("/{uuid:id}/questions", response=Page[ListQuestion])
def list_questions(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    """Suspect entities, and then one question for all the doubtful pairs between two groups."""
    review = teaching.review_of(find(request, List, id))
    return window.page(range(review.count), review.questions) if review else window.page([])


@router.post("/{uuid:id}/review/answers", response=list[ListRecord])
def answer_list_question(request: UserRequest, id: UUID, answer: ListAnswer) -> Any:
    """Answers with the first record of each side, as it is now."""
    kept = find(request, List, id, Role.REVIEWER)
    one, other = ([each.key for each in side] for side in (answer.a, answer.b))
    teaching.answer(request.user, kept, one, other, answer.verdict, answer.note)
    return [store_of(kept).record(*side[0]) for side in (one, other)]


@router.get("/{uuid:id}/patterns", response=Page[PatternLine])
def list_patterns_of_list(request: UserRequest, id: UUID, window: Query[Window]) -> Json:
    review = teaching.review_of(find(request, List, id))
    return pattern_page(review.patterns() if review else [], window)


@router.post("/{uuid:id}/review/patterns", response=PatternAnswered)
def answer_pattern_of_list(request: UserRequest, id: UUID, answer: PatternAnswer) -> Json:
    kept = find(request, List, id, Role.REVIEWER)
    answered, left = teaching.answer_pattern(request.user, kept, answer.pattern, answer.verdict, answer.note)
    return {"answered": answered, "left": left}


@router.get("/{uuid:id}/suggestions", response=list[Suggestion])
def list_suggestions_of_list(request: UserRequest, id: UUID) -> list[Json]:
    review = teaching.review_of(find(request, List, id))
    return as_suggestions(review.suggestions() if review else [])


@router.get("/{uuid:id}/rule-effects", response=list[dict[str, Any]])
def try_list_rules(request: UserRequest, id: UUID, always_link: str = "", never_link: str = "") -> list[Json]:
    """What each of these rules would join or part, with examples. Nothing is changed."""
    review = teaching.review_of(find(request, List, id, Role.EDITOR))
    effects = review.try_rules(always_link=always_link, never_link=never_link) if review else []
    return [asdict(each) for each in effects]
