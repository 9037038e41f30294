"""Puts right what dead workers and lost messages leave behind. Any number of reconcilers may run at once."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.db.models.functions import Now

from core import queue, storage, write_ahead_log
from core.models import PendingDeletion, Task
from core.models.task import one_lease_from_now
from databases.services import sources, writing
from jobs.models import Job
from jobs.services import lifecycle
from lists.services import exports, stores
from privacy.services import requests, retention
from worker import leases
from worker.models import Worker

log = logging.getLogger(__name__)


def run(stopping: threading.Event) -> None:
    pause = min(1, settings.LEASE_SECONDS / 6)
    back_off, next_wake_up, next_sweep, next_retry = pause, 0.0, 0.0, 0.0
    while not stopping.wait(pause):
        try:
            requeue_expired()
            if time.monotonic() >= next_retry and retry_after_full_disk():
                next_retry = time.monotonic() + settings.LEASE_SECONDS  # The room may still be too little.
            if not (queues := idle_with_work()):
                back_off, next_wake_up = pause, 0
            elif time.monotonic() >= next_wake_up:
                queue.wake(queues)
                next_wake_up = time.monotonic() + back_off
                back_off = min(2 * back_off, settings.LEASE_SECONDS / 4)
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + settings.LEASE_SECONDS / 6
                sweep()
                finalise_outdated()
                keep_schedules()
        except Exception:  # This loop must outlive any outage.
            log.warning("The reconciler's round failed.", exc_info=True)
            connection.close()
            stopping.wait(settings.LEASE_SECONDS / 12)


def requeue_expired() -> None:
    expired = Q(due__lt=Now())
    if connection.vendor == "postgresql" and (workers := list_writers(expired)):
        with connection.cursor() as cursor:
            end_transactions(cursor, workers)
    leases.release_all(leases.VANISHED, expired)


def list_writers(which: Q) -> list[str]:
    """The workers of those running tasks that may hold a list's write lock, which outlasts any lease."""
    writing_steps = Task.objects.filter(which, step__in=(Task.Step.LIST, Task.Step.ERASE))
    return list(writing_steps.filter(state=Task.State.RUNNING).values_list("worker", flat=True))


def connection_name(worker: str) -> str:
    """What a worker calls itself to PostgreSQL, which keeps 63 characters."""
    return worker[-63:]


def end_transactions(cursor: Any, workers: list[str]) -> None:
    """PostgreSQL would keep the locks of a frozen or unplugged machine for hours."""
    cursor.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE application_name = ANY(%s) AND usename = current_user AND xact_start IS NOT NULL",
        [list(map(connection_name, workers))],
    )


def finalise_outdated() -> None:
    """Queue the results that are out of date and have no task, as an upgrade leaves them."""
    outdated = Job.updating().exclude(pk__in=Task.objects.values("subject"))
    for pk in outdated.values_list("pk", flat=True):
        with transaction.atomic():
            for job in Job.objects.select_for_update(no_key=True).filter(pk=pk):
                lifecycle.catch_up(job)


def retry_after_full_disk() -> bool:
    """Once there is room, bring up to date the results that a full disk held back. True if there were any."""
    held_back = Job.objects.filter(status=Job.Status.COMPLETE, error=storage.DISK_FULL)
    if not held_back or not storage.has_room(settings.HOME, storage.SPARE_BYTES):
        return False
    for job in held_back:
        lifecycle.retry_update(job)
    return True


def idle_with_work() -> list[str]:
    """The queue of each idle worker that could take a waiting task."""
    if not leases.claimable().exists():
        return []
    busy = Task.objects.filter(state=Task.State.RUNNING).values("worker")
    idle = Worker.alive().exclude(name__in=busy)
    if not leases.claimable(small_only=True).exists():
        idle = idle.filter(small_only=False)
    return [queue.SMALL_ONLY if worker.small_only else queue.ANY_SIZE for worker in idle]


def keep_schedules() -> None:
    """Start the nightly work that is due, and delete what has expired."""
    sources.refresh_due()
    writing.write_due()
    requests.tend()
    retention.expire()
    exports.expire()


def sweep() -> None:
    """Remove discarded files, workers long gone, and what SQLite and the embedded broker never delete."""
    for pending in PendingDeletion.objects.filter(due__lte=Now()).order_by("due")[:1000]:
        try:
            storage.remove(pending.folder)
            stores.drop_with_folder(pending.folder)
        except OSError:
            log.warning("%s could not be removed.", pending, exc_info=True)
            # It goes to the back, so that it holds up nothing else.
            PendingDeletion.objects.filter(pk=pending.pk).update(due=one_lease_from_now())
        else:
            pending.delete()
    Worker.objects.filter(seen__lt=Now() - timedelta(days=1)).delete()
    write_ahead_log.empty()
    if settings.EMBEDDED_BROKER:
        broker = sqlite3.connect(settings.EMBEDDED_BROKER, isolation_level=None)
        with closing(broker), suppress(sqlite3.OperationalError):
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
