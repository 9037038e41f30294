"""A complete job's files."""

from typing import IO

import pyarrow.parquet as pq
from django.contrib.auth.models import User
from django.db import transaction

from core import storage
from core.errors import NotFound
from core.models import Role, audit
from jobs.models import Job
from linkwright.errors import InputError


class NotCurrent(InputError):
    """The job has no result yet, or one that lags behind its settings and decisions."""


def open_result(job: Job, name: str) -> IO[bytes]:
    """One of `job.run.result_files`, seekable. While the job `is_stale` it is the earlier result's."""
    if name not in job.run.result_files:
        raise NotFound("This job has no such file.")
    return storage.open_file(f"{job.run.result_folder}/{name}")


def column_names(job: Job, table: str) -> list[str]:
    with open_result(job, f"{table}.parquet") as file:
        return pq.read_schema(file).names


def begin_download(user: User, job: Job, name: str, asked_at: int | None = None) -> None:
    """Call before sending any part of a result. It reloads the job, refuses a stale result, and audits.

    `asked_at` is the job's revision when the user began to wait. Changes since then don't hold the download
    up, or one colleague's steady reviewing would for ever.
    """
    with transaction.atomic():
        job.lock(user, Role.VIEWER)
    if job.is_stale and (asked_at is None or job.run.revision < asked_at):
        raise NotCurrent(job.error or "The result is being updated. Try again in a moment.")
    if not job.is_complete:
        raise NotCurrent("This job has no result yet.")
    audit(user, "download", job, name)
