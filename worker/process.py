"""A worker process: it takes tasks when a message wakes it, while a thread keeps its lease and heartbeat."""

import logging
import mmap
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.models.functions import Now

from core import queue, storage
from core.models import Task
from linkwright.core.memory import give_back_freed
from linkwright.core.threads import cancelled_when, thread_count
from linkwright.errors import InputError
from worker import leases, linking, list_operations, pair_previews, person_requests, reading, sharing
from worker.attempt import Attempt
from worker.celery import app
from worker.models import Worker

log = logging.getLogger(__name__)

STEPS: dict[str, Callable[[Attempt, Any], None]] = {
    Task.Step.READ: reading.read,
    Task.Step.PLAN: linking.plan,
    Task.Step.COMPARE: linking.compare,
    Task.Step.FINISH: linking.finish,
    Task.Step.FINALISE: linking.finalise_again,
    Task.Step.HELP: linking.help_with_step,
    Task.Step.PREVIEW: pair_previews.count_pairs,
    Task.Step.QUALITY: reading.check_quality,
    Task.Step.LIST: list_operations.perform,
    Task.Step.SEARCH: person_requests.search,
    Task.Step.ERASE: person_requests.erase,
    Task.Step.WRITE_BACK: list_operations.write_back,
}
BEAT_SECONDS = 0.5  # How fresh the progress on a page is.
UNREACHABLE_LEASES = 5  # For how many leases work may wait while no message arrives.
THREAD_BYTES = 16 * 2**20  # A thread's stack, twice over.
OUT_OF_MEMORY = "The worker ran out of memory. Use fewer rows or columns, or a machine with more memory."
STALLED = "It made no progress for too long, so it was stopped."


class Process:
    def __init__(self, name: str, *, small_only: bool = False) -> None:
        self.name, self.small_only = name, small_only
        self._attempt: Attempt | None = None
        self._last_responsive = time.monotonic()  # When it last had work, or there was none to have.
        self._needs_restart = False  # After an unforeseen error, a fresh process is the safer one.

    def run(self) -> None:
        """Serve until killed. Celery's solo pool runs tasks on this thread: numba does not survive a fork."""

        @app.task(name=queue.WAKE)
        def wake() -> None:
            self.work_until_idle()

        threading.Thread(target=self._beat, daemon=True).start()
        queues = [queue.SMALL_ONLY if self.small_only else queue.ANY_SIZE]
        alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        app.WorkController(hostname=self.name, pool_cls="solo", concurrency=1, queues=queues, **alone).start()

    def work_until_idle(self) -> None:
        close_old_connections()
        try:
            while task := leases.claim(self.name, small_only=self.small_only):
                self.perform(task)
                if self._needs_restart:
                    os._exit(1)
        except DatabaseError:
            # A task in hand comes back when its lease ends.
            log.warning("The database can't be reached.")
            connection.close()
        give_back_freed()

    def perform(self, task: Task) -> None:
        attempt = self._attempt = Attempt(task)
        try:
            attempt.renew()
            attempt.advance(0, Task.Step(task.step).label)
            with cancelled_when(lambda: attempt.lost):
                STEPS[task.step](attempt, leases.subject_of(task).get())
        except DatabaseError:
            # The commit may have gone through, so the files stay until the database says otherwise.
            connection.close()
            leases.release(task, "The connection to the database was lost each time that it was tried.")
        except Exception as error:
            self._give_up(attempt, error)
        finally:
            self._attempt, self._last_responsive = None, time.monotonic()

    def _give_up(self, attempt: Attempt, error: Exception) -> None:
        task = attempt.task
        reason = _lasting_reason(error)
        with suppress(Exception):  # First, so that a full disk has room for the reason.
            storage.remove(task.folder)
        with suppress(leases.LeaseLost), leases.holding(task):
            if not isinstance(error, InputError):
                log.error("Task %s failed.", task, exc_info=error)
                self._needs_restart = not storage.is_disk_full(error)
            if reason:
                leases.give_up(task, reason)
            else:
                name = type(error).__name__
                leases.release(task, f"Something went wrong ({name}). The server's log has the details.")

    def _beat(self) -> None:
        next_heartbeat = 0.0
        while True:
            try:
                mmap.mmap(-1, THREAD_BYTES).close()
            except (OSError, MemoryError):
                # With no room for another thread, Python waits for ever for one to start.
                os._exit(1)
            try:
                if time.monotonic() >= next_heartbeat:
                    self._say_alive()
                    self.end_if_unreachable()
                    next_heartbeat = time.monotonic() + settings.LEASE_SECONDS / 6
                if attempt := self._attempt:
                    self.keep(attempt)
                if linking.forget_ended_run():
                    give_back_freed()
            except Exception:  # This thread must outlive any outage.
                log.warning("The heartbeat of %s did not get through.", self.name, exc_info=True)
                connection.close()
                self._last_responsive = time.monotonic()
                time.sleep(settings.LEASE_SECONDS / 12)
            time.sleep(min(BEAT_SECONDS, settings.LEASE_SECONDS / 6))

    def _say_alive(self) -> None:
        if not Worker.objects.filter(name=self.name).update(seen=Now()):
            about = {"small_only": self.small_only, "machine": sharing.this_machine()}
            Worker.objects.create(name=self.name, threads=thread_count(), **about)

    def end_if_unreachable(self) -> None:
        """A connection to the broker can die unnoticed. The supervisor starts a worker with a new one."""
        if self._attempt or not leases.claimable(small_only=self.small_only).exists():
            self._last_responsive = time.monotonic()
        elif time.monotonic() - self._last_responsive > UNREACHABLE_LEASES * settings.LEASE_SECONDS:
            log.error("Work is waiting, but no message has reached %s. It will be restarted.", self.name)
            os._exit(1)

    def keep(self, attempt: Attempt) -> None:
        """Renew the lease, unless the task has hung: it would otherwise be renewed for ever."""
        if time.monotonic() - attempt.advanced < settings.STALL_SECONDS:
            attempt.renew()
            return
        leases.give_up(attempt.task, STALLED)
        log.error("Task %s hung. Its worker ends, to be started afresh.", attempt.task)
        os._exit(1)  # Nothing else can stop a thread that is stuck in compiled code.


def _lasting_reason(error: Exception) -> str | None:
    """Why the task fails, if trying it again would not help."""
    if isinstance(error, InputError):
        return str(error).replace("\0", "")
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    return storage.DISK_FULL if storage.is_disk_full(error) else None
