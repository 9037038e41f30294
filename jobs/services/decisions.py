"""What a reviewer can say about a job's rows, which are numbered from 0 through all its sources.

Each function checks the user's role, and is one step for `undo`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.db import transaction

from core.models import Role
from jobs.models import Job
from jobs.results.entities import entities_of
from jobs.results.files import NotCurrent, open_result
from jobs.results.lines import line_count, take_lines
from jobs.results.pairs import Pair, pair_of
from jobs.results.questions import question_table
from jobs.results.rows import Rows
from jobs.services import commands, lifecycle
from jobs.services.review_queue import Pile, claim, pair_in, pair_named, require_result, unapplied
from linkwright.core.pairs import Pairs
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.results.stored_tables import row_names
from linkwright.review import corrections
from linkwright.review.locate import without_contradictions
from linkwright.review.questions import MAX_GROUP_ROWS
from linkwright.sources.decisions import APART, WEAK_LINK, Reason, RowName, Verdict
from linkwright.sources.decisions import Decision as Answer
from linkwright.tables.slices import take_rows


@transaction.atomic
def answer(
    user: User, job: Job, one: int, other: int, verdict: Verdict, reason: Reason = "chosen", note: str = ""
) -> None:
    """Say whether two rows are the same. `reason` is the pile that the pair was served from, if any."""
    _lock_for_review(user, job, [one, other])
    made = corrections.decide_pair(_StoredResult(job), one, other, verdict, user.get_username(), reason, note)
    commands.decide(user, job, made)
    job.claims.filter(left=min(one, other), right=max(one, other)).delete()


@transaction.atomic
def answer_groups(
    user: User,
    job: Job,
    one: Sequence[int],
    other: Sequence[int],
    verdict: Verdict,
    reason: Reason,
    note: str = "",
) -> None:
    """Say whether two groups of rows are the same. The first rows of the two stand for the question."""
    if max(len(one), len(other)) > MAX_GROUP_ROWS:
        raise InputError(f"An answer names at most {MAX_GROUP_ROWS} rows of each group.")
    _lock_for_review(user, job, [*one, *other])
    is_one_entity = len(set(entities_of(job, [one[0], other[0]]))) == 1
    sides = corrections.Sides(one, other, WEAK_LINK if is_one_entity else APART)
    made = corrections.decide_groups(_StoredResult(job), [sides], verdict, user.get_username(), reason, note)
    commands.decide(user, job, made)
    job.claims.filter(left=min(one[0], other[0]), right=max(one[0], other[0])).delete()


@transaction.atomic
def answer_pattern(
    user: User, job: Job, pattern: str, verdict: Verdict, note: str = "", expected: int | None = None
) -> tuple[int, int]:
    """Answer all the questions of a pattern, and return how many were answered and how many are left.

    `expected` is how many the user was told that it has.
    """
    _lock_for_review(user, job, [])
    if job.is_stale:
        raise NotCurrent("Earlier answers are still being applied. Try again in a moment.")
    questions = []
    if question_table(job) == "questions":
        with open_result(job, "questions.parquet") as file:
            questions = corrections.with_pattern(pq.ParquetFile(file).read(), pattern, expected)
    result = _StoredResult(job)
    made, answered = corrections.decide_pattern(result, questions, verdict, user.get_username(), note)
    if made:
        commands.decide(user, job, made)
    return answered, len(questions) - answered


@transaction.atomic
def split(user: User, job: Job, rows: Collection[int]) -> None:
    """Take these rows out of their entity, as an entity of their own."""
    _lock_for_review(user, job, rows)
    commands.decide(user, job, corrections.split_entity(_StoredResult(job), rows, user.get_username()))


@transaction.atomic
def join(user: User, job: Job, one: int, other: int) -> None:
    """Make one entity of the two that these rows are in."""
    _lock_for_review(user, job, [one, other])
    result = _StoredResult(job)
    # A join would otherwise bring back rows that were split off a moment ago.
    if pending := {row for each in unapplied(job) for row in pair_named(each)}:
        members = result.names(result.members(one) + result.members(other))
        if any((row.source, row.id) in pending for row in members):
            raise NotCurrent("A decision about these rows is still being applied. Try again in a moment.")
    commands.decide(user, job, corrections.join_entities(result, one, other, user.get_username()))


def last_step(user: User, job: Job) -> list[Answer]:
    """What `undo` would take back, as its first answer and its last."""
    batch = job.decisions.filter(user=user).order_by("-id").values("batch")[:1]
    step = job.decisions.filter(batch=batch)
    return [decision.answer for decision in dict.fromkeys([step.first(), step.last()]) if decision]


@transaction.atomic
def undo(user: User, job: Job) -> list[Answer]:
    """Take back the user's last step, and return its answers."""
    answers = commands.undo(user, job)
    # Scores that were learned from an answer would go on repeating it.
    planned = job.run.planned if job.spec.learn or is_supervised(job) else None
    if planned and any(each.is_label and each.at < planned for each in answers):
        lifecycle.start(job)
    return answers


@transaction.atomic
def undo_served(user: User, job: Job, pile: Pile) -> Pair | None:
    """Take back the last step if it answered a pair from this pile, and serve that pair again.

    Any other step stays, since undoing a split or an import would go unnoticed on the review screen.
    """
    job.lock(user, Role.REVIEWER)
    last = last_step(user, job)
    if not last or last[-1].reason != pile or last[0].at != last[-1].at:
        return None
    rows = Rows(job)
    found = [rows.with_id(name.id, name.source) for name in (last[-1].a, last[-1].b)]
    if not all(found):
        return None
    pair = pair_of(job, found[0][0], found[1][0])
    undo(user, job)
    claim(user, job, [(pair.left.number, pair.right.number)])
    return pair


def is_supervised(job: Job) -> bool:
    """Whether its method learns from examples alone."""
    return METHODS[job.spec.method.name].supervised(job.spec)


def can_learn(job: Job) -> bool:
    return METHODS[job.spec.method.name].probabilities and job.spec.model is None


@transaction.atomic
def learn(user: User, job: Job) -> None:
    """Run the job again, fitting its model with the decisions as labels."""
    job.lock(user, Role.EDITOR)
    require_result(job)
    if not can_learn(job):
        raise InputError("This job's method has no model to fit. Your decisions override it all the same.")
    if not any(decision.answer.is_label for decision in job.decisions.all()):
        raise InputError("There is nothing to learn from yet. Answer some doubtful pairs first.")
    if job.spec.learn:
        commands.run(user, job)
    else:
        commands.revise(user, job, learn=True)


def _lock_for_review(user: User, job: Job, rows: Collection[int]) -> None:
    job.lock(user, Role.REVIEWER)
    require_result(job)
    count = line_count(job, "entities")
    if not all(0 <= row < count for row in rows):
        raise InputError(f"This job has rows 0 to {count - 1:,} only.")


@dataclass(frozen=True)
class _StoredResult:
    """A complete job's result, as `corrections.Correctable` asks for it."""

    job: Job

    def names(self, rows: Sequence[int]) -> list[RowName]:
        with open_result(self.job, "entities.parquet") as file:
            return row_names(take_rows(file, rows))

    def members(self, row: int) -> list[int]:
        return take_lines(self.job, "members", entities_of(self.job, [row]), ["rows"])[0]["rows"]

    def decided_pairs(self) -> tuple[Pairs, Pairs]:
        """Return the pairs that are "same" and "different", but for those that were just answered anew."""
        columns = ["#a", "#b", "verdict", "source_a", "id_a", "source_b", "id_b"]
        with open_result(self.job, "decisions.parquet") as file:
            lines = pq.ParquetFile(file).read(columns).to_pylist()
        answered = set(map(pair_named, unapplied(self.job)))
        latest = {}
        for position, line in enumerate(lines):
            left, right = sorted((line["#a"], line["#b"]))
            if 0 <= left < right and pair_in(line) not in answered:
                latest[left, right] = position
        holding = without_contradictions(latest, [line["verdict"] for line in lines])

        def having(verdict: Verdict) -> Pairs:
            pairs = [pair for pair, position in holding.items() if lines[position]["verdict"] == verdict]
            return Pairs.of(*np.array(pairs, np.int32).reshape(-1, 2).T)

        return having("same"), having("different")
