"""Answering a list's questions by group and by pattern. Each function checks the role and is audited."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from core.models import Role, audit
from linkwright.lists.review import Review
from linkwright.sources.decisions import Verdict
from lists.models import List
from lists.services.records import RecordKey, store_for
from lists.services.stores import store_of


def review_of(kept: List) -> Review | None:
    """Return what there is to ask, or None for a list with no records."""
    store = store_of(kept)
    return store.review() if store.info().records else None


def answer(
    user: User, kept: List, one: Sequence[RecordKey], other: Sequence[RecordKey], verdict: Verdict, note: str
) -> None:
    store_for(user, kept, Role.REVIEWER).answer(one, other, verdict, user.get_username(), note)
    audit(user, "decide", kept, "questions: 1")


def answer_pattern(
    user: User, kept: List, pattern: str, verdict: Verdict, note: str, expected: int | None = None
) -> tuple[int, int]:
    """Return how many questions were answered, and how many are left to answer one by one."""
    store = store_for(user, kept, Role.REVIEWER)
    answered, left = store.answer_pattern(pattern, verdict, user.get_username(), note, expected)
    if answered:
        audit(user, "decide", kept, f"questions: {answered}")
    return answered, left
