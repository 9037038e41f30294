"""Reading decisions that were exported from a job, filled in on a review sheet, or listed by id."""

import shutil
import tempfile
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from core.models import Role
from core.services import subjects
from jobs.models import Job
from jobs.results.files import open_result
from jobs.services import commands
from jobs.services.review_queue import require_result
from linkwright.errors import InputError
from linkwright.sources.decisions import Decision as Answer
from linkwright.sources.decisions import read_decisions
from linkwright.tables.read import read_table
from linkwright.tables.table import Table

# The web server reads the file itself, and this many take it a few seconds.
MAX_DECISIONS, MAX_BYTES = 50_000, 20 * 10**6


def import_decisions(user: User, job: Job, file: File) -> int:
    """Add those of the file's decisions that the job lacks, as one step for `undo`. Returns how many."""
    job = Job.get_for(user, job.pk, Role.REVIEWER)
    answers = _read(job, file)
    now = timezone.now()
    with transaction.atomic():
        job.lock(user, Role.REVIEWER)
        new = [
            # The latest answer holds, so one dated in the future could never be corrected.
            each.replace(by=each.by or user.get_username(), at=min(each.at, now))
            for each in _lacking(job, answers)
        ]
        if new:
            commands.decide(user, job, new)
    return len(new)


def uploaded_table(file: File) -> Table:
    """Read a small upload in this process. Check its size first."""
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        return read_table(copy.name, name=subjects.tidy_name(file.name or "The file"))


def _read(job: Job, file: File) -> list[Answer]:
    name = subjects.tidy_name(file.name or "The file")
    too_many = (
        f"{name} is past the limit of {MAX_DECISIONS:,} decisions or {MAX_BYTES // 10**6} MB. Split it."
    )
    if file.size > MAX_BYTES:
        raise InputError(too_many)
    table = uploaded_table(file)
    if len(table) > MAX_DECISIONS:
        raise InputError(too_many)
    if not (answers := read_decisions(table, partial(_rows, job))):
        raise InputError(f"{name} has no verdicts.")
    return answers


def _rows(job: Job) -> pa.Table:
    require_result(job)
    with open_result(job, "entities.parquet") as file:
        return pq.ParquetFile(file).read(["source", "id", "#key"])


def _lacking(job: Job, answers: list[Answer]) -> list[Answer]:
    """An answer without a date is news only if it isn't the last word on its pair already."""
    own = sorted((decision.answer for decision in job.decisions.all()), key=lambda answer: answer.at)
    known = {(_pair(each), each.verdict, each.at) for each in own}
    last = {_pair(each): (each.verdict, each.reason) for each in own}
    new = []
    for each in answers:
        pair, said = _pair(each), (each.verdict, each.reason)
        if "at" in each.model_fields_set:
            if (pair, each.verdict, each.at) not in known:
                new.append(each)
        elif last.get(pair) != said:
            last[pair] = said
            new.append(each)
    return new


def _pair(answer: Answer) -> frozenset[tuple[str, str, str]]:
    """An export adds each row's entity, which is no part of what was decided."""
    return frozenset((row.key, row.source, row.id) for row in (answer.a, answer.b))
