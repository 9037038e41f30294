"""Which pairs a reviewer is shown next. A served pair is claimed, so that nobody else is served it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from core.models import Role
from jobs.models import Claim, Job
from jobs.results.lines import line_count, lines_where, take_lines
from jobs.results.pairs import Pair
from jobs.results.questions import Question, question_table, questions_at
from linkwright.errors import InputError
from linkwright.sources.decisions import Decision as Answer

Pile = Literal["doubt", "sample"]  # Doubtful pairs, or the random sample that checks accuracy.
TABLES: dict[Pile, str] = {"doubt": "queue", "sample": "sample"}
SERVED_AT_ONCE = 4  # The pair on the screen, and enough behind it that a quick reviewer never waits.
CLAIM_LASTS = timedelta(minutes=15)  # Since the reviewer's last answer.


@dataclass(frozen=True)
class Served:
    questions: list[Question]  # Most useful first.
    remaining: int  # Unanswered in the whole pile, these and other reviewers' included.

    @property
    def pairs(self) -> list[Pair]:
        return [question.pair for question in self.questions]


def serve(
    user: User, job: Job, pile: Pile = "doubt", count: int = SERVED_AT_ONCE, *, by_group: bool = False
) -> Served:
    """The pairs that this reviewer holds, topped up to `count`. Asking again gives the same ones.

    With `by_group`, one doubtful pair stands for all those between the same two groups of rows.
    """
    with transaction.atomic():
        job.lock(user, Role.REVIEWER)
        require_result(job)
        table = question_table(job) if by_group and pile == "doubt" else TABLES[pile]
        job.claims.filter(until__lt=timezone.now()).delete()
        holders = {(claim.left, claim.right): claim.user_id for claim in job.claims.all()}
        answered = {pair_named(each) for each in unapplied(job) if pile == "doubt" or each.reason == "sample"}
        # The pile is reordered as answers come in, so a held pair may now lie anywhere in it.
        held = [pair for pair, holder in holders.items() if holder == user.pk]
        sides = {"#left": [left for left, _ in held], "#right": [right for _, right in held]}
        top = range(min(line_count(job, table), count + len(holders) + len(answered)))
        numbers = sorted({*top, *(lines_where(job, table, sides) if held else ())})
        columns = ["id_a", "id_b", "source_a", "source_b", "#left", "#right"]
        waiting = {
            (line["#left"], line["#right"]): number
            for number, line in zip(numbers, take_lines(job, table, numbers, columns), strict=True)
            if pair_in(line) not in answered
        }
        own = [pair for pair in waiting if holders.get(pair) == user.pk]
        new = [pair for pair in waiting if pair not in holders][: max(count - len(own), 0)]
        claim(user, job, new)
    questions = questions_at(job, table, [waiting[pair] for pair in own + new])
    return Served(questions, line_count(job, table) - (len(numbers) - len(waiting)))


def claim(user: User, job: Job, pairs: list[tuple[int, int]]) -> None:
    """With the job's row locked, take those of these pairs that are free, and renew the user's claims."""
    until = timezone.now() + CLAIM_LASTS
    job.claims.filter(user=user).update(until=until)
    claims = [Claim(job=job, user=user, left=left, right=right, until=until) for left, right in pairs]
    Claim.objects.bulk_create(claims, ignore_conflicts=True)


def release(user: User, job: Job) -> None:
    """Give back the pairs that the user holds."""
    job.claims.filter(user=user).delete()


def unapplied(job: Job) -> list[Answer]:
    """The answers that the job's stored result doesn't hold yet."""
    return [decision.answer for decision in job.decisions.filter(revision__gt=job.run.revision)]


def pair_named(answer: Answer) -> frozenset[tuple[str, str]]:
    """The source and id of an answer's two rows."""
    return frozenset((row.source, row.id) for row in (answer.a, answer.b))


def pair_in(line: dict[str, Any]) -> frozenset[tuple[str, str]]:
    """The same for a line of a stored table of pairs."""
    return frozenset((line[f"source_{side}"], line[f"id_{side}"]) for side in "ab")


def require_result(job: Job) -> None:
    if not job.is_complete:
        raise InputError("This job has no result to review just now. Go on once it is complete.")
