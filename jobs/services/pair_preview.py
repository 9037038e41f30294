"""Which pairs a job would compare. A worker counts them exactly, before the run.

The answer belongs to a task of the job's, so that editing or running the job drops it.
"""

import json
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from core import queue, storage
from core.models import Role, Task
from jobs.models import Job

FILE = "preview.json"


@transaction.atomic
def ask(user: User, job: Job) -> None:
    """It does nothing to a job that has been asked about already, or started."""
    job.lock(user, Role.EDITOR)
    if job.sources and not (job.is_active or job.is_complete or queue.task_of(job, Task.Step.PREVIEW)):
        queue.enqueue(job, Task.Step.PREVIEW, small=job.is_small)


def answer(job: Job) -> dict[str, Any] | None:
    """The fields of the engine's `Preview`, or only a `refusal`. None until the task is done."""
    task = queue.task_of(job, Task.Step.PREVIEW)
    if task is None or task.state != Task.State.DONE:
        return None
    with storage.open_file(f"{task.folder}/{FILE}") as file:
        return json.load(file)
