"""Queueing work. A task is a row in the database, and a Celery message only wakes a worker to look."""

import logging
from collections.abc import Iterable
from functools import partial
from uuid import UUID, uuid4

from celery import current_app
from django.db import transaction

from core import storage
from core.models import Owned, Partition, Task

log = logging.getLogger(__name__)

WAKE = "worker.wake"
ANY_SIZE, SMALL_ONLY = "linkwright", "linkwright-small"  # The queues of the two sorts of worker.
MAX_WAKE_UPS = 8  # Sent with new tasks. The reconciler wakes any workers that are still idle after them.


def enqueue(
    subject: Owned, step: Task.Step, *, small: bool, shards: int = 1, key: UUID | None = None
) -> None:
    Task.objects.bulk_create(
        Task(
            key=key or uuid4(),
            subject=subject.pk,
            subject_folder=subject.folder,
            step=step,
            shard=shard,
            small=small,
        )
        for shard in range(shards)
    )
    queues = [ANY_SIZE] * min(shards, MAX_WAKE_UPS) + [SMALL_ONLY] * small
    transaction.on_commit(partial(wake, queues))


def wake(queues: Iterable[str]) -> None:
    """Send a message to each. If the broker is down, tasks stay queued until the reconciler gets through."""
    try:
        for queue in queues:
            current_app.send_task(WAKE, queue=queue, retry=False, ignore_result=True)
    except Exception as error:  # Each transport has errors of its own.
        log.warning("The broker can't be reached (%s). Work stays queued.", type(error).__name__)


def task_of(subject: Owned, step: Task.Step) -> Task | None:
    return Task.objects.filter(subject=subject.pk, step=step).first()


def is_pending(subject: Owned, step: Task.Step) -> bool:
    """Whether the subject has a task of this step that is queued or running."""
    return Task.objects.filter(subject=subject.pk, step=step).exclude(state=Task.State.DONE).exists()


def withdraw(subject: Owned) -> None:
    """Cancel the subject's tasks and drop what they wrote. Call it with the subject's row locked."""
    tasks = Task.objects.filter(subject=subject.pk)
    storage.discard(*(task.folder for task in tasks.select_for_update() if task.state != Task.State.QUEUED))
    partitions = Partition.objects.filter(subject=subject.pk)
    storage.discard(*partitions.values_list("folder", flat=True).distinct())
    partitions.delete()
    tasks.delete()
