"""Keeps this machine's worker processes and its reconciler running."""

import logging
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Self

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Q

from core import ballast
from recordlinkage_site.server.scratch import Scratch
from worker import leases, reconciler
from worker.models import Worker

log = logging.getLogger(__name__)

DIED = "Its worker was killed each time that it was tried, most likely because the machine ran out of memory."
SILENT_LEASES = 5  # A worker with no heartbeat for this many leases is frozen, and is replaced.
SILENT_LEASES_OF_WRITER = 2  # The same, for one that may have locked a SQLite list.
START_SECONDS = 60  # Allowed on top of that for a first heartbeat, on a busy machine.
RESTART_SECONDS = 2  # The least time between two starts of one worker.


class Child:
    """One worker process, with a scratch folder that goes when it does."""

    def __init__(self, size: str, scratch: Path) -> None:
        self.size = size
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "recordlinkage_site.server.child", self.name, size],
            stdin=subprocess.PIPE,
            env=os.environ
            | {"TMPDIR": str(self.scratch), "PGAPPNAME": reconciler.connection_name(self.name)},
            start_new_session=True,  # Ctrl-C reaches only the supervisor, which then ends its children.
        )
        self.started = time.monotonic()
        self._heard = self.started + START_SECONDS
        self._seen: object = None
        self._may_lock_a_list = False  # At any time since it was last heard.
        log.info("Started worker %s as process %d.", self.name, self.process.pid)

    def is_frozen(self) -> bool:
        """Timed on this machine's own clock, which stands still while a laptop sleeps.

        Only its end frees a SQLite list that it has locked, so it is then replaced sooner.
        """
        try:
            is_writing = bool(reconciler.list_writers(Q(worker=self.name)))
            seen: object = Worker.objects.filter(name=self.name).values_list("seen", flat=True).first()
        except DatabaseError:
            connection.close()
            is_writing, seen = False, object()  # Nobody's heartbeat gets through an outage.
        if seen != self._seen:
            self._seen, self._heard, self._may_lock_a_list = seen, time.monotonic(), False
        self._may_lock_a_list |= is_writing and connection.vendor == "sqlite"
        leases_allowed = SILENT_LEASES_OF_WRITER if self._may_lock_a_list else SILENT_LEASES
        return time.monotonic() - self._heard > leases_allowed * settings.LEASE_SECONDS

    def kill(self) -> None:
        """Nothing is gained by asking first: an unfinished task's work is thrown away in any case."""
        self.process.kill()
        self.process.communicate()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def hand_back(self, failure: str | None) -> None:
        """Spare the dead worker's task the wait for its lease to end."""
        try:
            leases.release_all(failure, Q(worker=self.name))
            Worker.objects.filter(name=self.name).delete()
        except DatabaseError:
            connection.close()


class Supervisor:
    """Within its `with` block, workers and the reconciler run."""

    def __init__(self, workers: int) -> None:
        self._sizes = ["any"] * workers + ["small"] * bool(workers)
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._scratch = Scratch()
        ballast.restore()
        self._children = [Child(size, self._scratch.folder) for size in self._sizes]
        self._watcher.start()
        threading.Thread(target=reconciler.run, args=[self._stopping], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._watcher.join()
        for child in self._children:
            child.kill()
        for child in self._children:
            child.hand_back(None)
        self._scratch.remove()

    def _watch(self) -> None:
        while not self._stopping.wait(min(1, settings.LEASE_SECONDS / 6)):
            try:
                self._scratch.tend()
                ballast.restore()
                self._children = [self._living(child) for child in self._children]
            except OSError:  # With a full disk or no memory, try again in the next round.
                log.warning("The supervisor's round failed.", exc_info=True)

    def _living(self, child: Child) -> Child:
        if child.process.poll() is None and not child.is_frozen():
            return child
        child.kill()
        child.hand_back(DIED)
        if time.monotonic() - child.started < RESTART_SECONDS:
            return child
        log.warning("Worker %s ended with status %d.", child.name, child.process.returncode)
        return Child(child.size, self._scratch.folder)
