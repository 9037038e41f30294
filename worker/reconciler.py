"""Puts right what dead workers and lost messages leave behind. Any number of reconcilers may run at once."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.db.models.functions import Now

from datasets import queue, storage
from datasets.models import Litter, Task
from worker import leases
from worker.models import Worker

log = logging.getLogger(__name__)


def run(stopping: threading.Event) -> None:
    pause = min(1, settings.LEASE_SECONDS / 6)
    back_off, next_wake_up, next_sweep = pause, 0.0, 0.0
    while not stopping.wait(pause):
        try:
            requeue_expired()
            if not (queues := idle_with_work()):
                back_off, next_wake_up = pause, 0
            elif time.monotonic() >= next_wake_up:
                queue.wake(queues)
                next_wake_up = time.monotonic() + back_off
                back_off = min(2 * back_off, settings.LEASE_SECONDS / 4)
            if time.monotonic() >= next_sweep:
                next_sweep = time.monotonic() + settings.LEASE_SECONDS / 6
                sweep()
        except Exception:  # This loop must outlive any outage.
            log.warning("The reconciler's round failed.", exc_info=True)
            connection.close()
            stopping.wait(settings.LEASE_SECONDS / 12)


def requeue_expired() -> None:
    leases.release_all(leases.VANISHED, Q(due__lt=Now()))


def idle_with_work() -> list[str]:
    """The queue of each idle worker that could take a waiting task."""
    if not leases.claimable().exists():
        return []
    busy = Task.objects.filter(state=Task.State.RUNNING).values("worker")
    idle = Worker.alive().exclude(name__in=busy)
    if not leases.claimable(small_only=True).exists():
        idle = idle.filter(small_only=False)
    return [queue.SMALL_ONLY if worker.small_only else queue.ANY_SIZE for worker in idle]


def sweep() -> None:
    """Remove discarded files, workers long gone, and the messages that the embedded broker never deletes."""
    for litter in Litter.objects.filter(due__lte=Now()).order_by("pk")[:1000]:
        try:
            storage.remove(litter.folder)
        except OSError:
            log.warning("%s could not be removed.", litter, exc_info=True)
        else:
            litter.delete()
    Worker.objects.filter(seen__lt=Now() - timedelta(days=1)).delete()
    if settings.EMBEDDED_BROKER:
        broker = sqlite3.connect(settings.EMBEDDED_BROKER, isolation_level=None)
        with closing(broker), suppress(sqlite3.OperationalError):
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
