"""Reading decisions that were exported from a job, or filled in on a review sheet."""

import shutil
import tempfile
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from datasets import store
from datasets.models import Role
from jobs import states
from jobs.models import Job
from linkwright.errors import InputError
from linkwright.review.decisions import Decision as Answer
from linkwright.review.decisions import read_decisions
from linkwright.tables.read import read_table

# The web server reads the file itself, and this many take it a few seconds.
MOST_DECISIONS, MOST_BYTES = 50_000, 20 * 10**6


def import_decisions(user: Any, job: Job, file: File) -> int:
    """Add those of the file's decisions that the job lacks, as one step for `undo`. Returns how many."""
    job = Job.get_for(user, job.pk, Role.REVIEWER)
    answers = _read(file)
    now = timezone.now()
    with transaction.atomic():
        job.lock(user, Role.REVIEWER)
        known = {_identity(decision.answer) for decision in job.decisions.all()}
        new = [
            # The latest answer holds, so one dated in the future could never be corrected.
            each.replace(by=each.by or user.get_username(), at=min(each.at, now))
            for each in answers
            if _identity(each) not in known
        ]
        if new:
            states.decide(user, job, new)
    return len(new)


def _read(file: File) -> list[Answer]:
    name = store.tidy_name(file.name or "The file")
    too_many = (
        f"{name} is past the limit of {MOST_DECISIONS:,} decisions or {MOST_BYTES // 10**6} MB. Split it."
    )
    if file.size > MOST_BYTES:
        raise InputError(too_many)
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        table = read_table(copy.name, name=name)
    if len(table) > MOST_DECISIONS:
        raise InputError(too_many)
    if not (table.find("verdict") and table.find("key_a")):
        raise InputError(f"{name} is not a file of decisions. Choose one that was exported from a job.")
    if not (answers := read_decisions(table)):
        raise InputError(f"{name} has no verdicts.")
    return answers


def _identity(answer: Answer) -> tuple[Any, ...]:
    """An export adds each row's entity, which is no part of what was decided."""
    return *((row.key, row.source, row.id) for row in (answer.a, answer.b)), answer.verdict, answer.at
