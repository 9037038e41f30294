"""Claiming a task, holding it, and giving it up. All times are the database's.

A transaction locks the task's subject first and the task second, so none can deadlock another.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from core import queue, storage
from core.models import Task, owned_models
from core.models.task import one_lease_from_now
from datasets.models import Dataset
from datasets.services import quality
from jobs.models import Job
from jobs.services import lifecycle
from lists.models import List
from lists.services import lifecycle as list_lifecycle

MAX_FAILURES = 3
VANISHED = "Its worker stopped answering each time that it was tried. The machine may be short of memory."


class LeaseLost(Exception):
    """The task was cancelled, deleted or given to another worker."""


def claimable(*, small_only: bool = False) -> QuerySet[Task]:
    """In the order of their shards' numbers, so a new job's first shards go before a long job's next."""
    reading = Dataset.objects.filter(status=Dataset.Status.READING)
    waiting = Job.objects.filter(Q(input_datasets__in=reading) | Q(truth__in=reading))
    due = Task.objects.filter(state=Task.State.QUEUED, due__lte=Now())
    if small_only:
        due = due.filter(small=True)
    due = due.exclude(subject__in=reading.filter(sources__in=reading).values("pk"))
    # A list is made from a result that holds every decision so far.
    due = due.exclude(subject__in=List.objects.filter(job__in=Job.updating(), is_ready=False).values("pk"))
    return due.exclude(subject__in=waiting.values("pk")).order_by("shard", "pk")


def claim(worker: str, *, small_only: bool = False) -> Task | None:
    tasks = claimable(small_only=small_only)
    while task := tasks.first():
        unclaimed = Task.objects.filter(pk=task.pk, state=Task.State.QUEUED, token=task.token)
        due = one_lease_from_now()
        if unclaimed.update(state=Task.State.RUNNING, token=F("token") + 1, worker=worker, due=due):
            task.state, task.token, task.worker = Task.State.RUNNING, task.token + 1, worker
            return task
    return None


def subject_of(task: Task) -> QuerySet[Any]:
    """Return the task's subject, whose model is named by its folder."""
    model = next(each for each in owned_models() if each(id=task.subject).folder == task.subject_folder)
    return model._default_manager.filter(pk=task.subject)


@contextmanager
def holding(task: Task, only_if: Q | None = None, **changes: Any) -> Iterator[Any]:
    """A transaction that changes the task and yields its locked subject, if this claim still holds."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # A worker that freezes just here must not keep the job locked for longer than its lease.
            with connection.cursor() as cursor:
                limit = f"{settings.LEASE_SECONDS * 1000:.0f}"
                cursor.execute("SELECT set_config('idle_in_transaction_session_timeout', %s, true)", [limit])
        subject = subject_of(task).select_for_update().first()
        held = Task.objects.filter(only_if or Q(), pk=task.pk, token=task.token, state=Task.State.RUNNING)
        if not held.update(**{"due": one_lease_from_now()} | changes):
            raise LeaseLost
        yield subject


def drop(task: Task) -> None:
    """Delete a task while `holding` it. Unlike `Task.delete`, it leaves the instance its id."""
    Task.objects.filter(pk=task.pk).delete()


def fail(subject: Any, reason: str) -> None:
    """Call it while `holding` one of the subject's tasks. Most subjects have a `status` and an `error`."""
    if isinstance(subject, Job):
        lifecycle.record_failure(subject, reason)
    elif isinstance(subject, List):
        list_lifecycle.failed(subject, reason)
    elif isinstance(subject, Dataset) and subject.is_ready:
        quality.record_failure(subject, reason)
    else:
        queue.withdraw(subject)
        subject.status, subject.error = subject.Status.FAILED, reason
        subject.save()


def give_up(task: Task, reason: str) -> None:
    """End a task that another try would not mend. Its subject fails, unless the task only helped."""
    if task.step == Task.Step.HELP:
        release(task, reason)
        return
    with suppress(LeaseLost), holding(task) as subject:
        fail(subject, reason)


def release(task: Task, failure: str | None, only_if: Q | None = None) -> None:
    """Queue a running task again. After too many failures, its subject fails with this one as the reason.

    A task that only helped is dropped. The one that it helped does the rest, and meets any real fault itself.
    """
    failures = task.failures + bool(failure)
    # A first failure is mostly chance, and is tried again at once. A second waits for its cause to pass.
    due = Now() + timedelta(seconds=(failures - 1) * settings.LEASE_SECONDS / 4) if failures > 1 else Now()
    changes = {"state": Task.State.QUEUED, "failures": failures, "due": due, "done": 0}
    with suppress(LeaseLost), holding(task, only_if, **changes) as subject:
        # Others can claim what it had in hand, which may be half written. What it has done stays.
        storage.discard(*(partition.file_of(task) for partition in task.partitions.all()))
        task.partitions.all().delete()
        if task.step == Task.Step.HELP:
            drop(task)
            return
        storage.discard(task.folder)
        if failure and failures >= MAX_FAILURES:
            fail(subject, failure)


def release_all(failure: str | None, which: Q) -> None:
    for task in Task.objects.filter(which, state=Task.State.RUNNING):
        release(task, failure, which)
