"""One worker's attempt at one task."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core import storage
from core.models import Task
from jobs.models import Job
from jobs.services import lifecycle
from linkwright.progress import SILENT, Progress
from worker import leases


class Attempt(Progress):
    """Takes the engine's progress from any thread, and stops the work once the lease is lost."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.lost = False
        self._started = self.advanced = time.monotonic()
        self._doing = Task.Step(task.step).label

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def advance(self, done: float, doing: str) -> None:
        if self.lost:
            raise leases.LeaseLost
        self.task.done, self._doing, self.advanced = min(float(done), 1), doing, time.monotonic()

    def wait(self) -> None:
        """Waiting for another worker is no stall. That worker has its own lease, and stalls by itself."""
        self.advance(self.task.done, self._doing)

    def renew(self) -> None:
        """Extend the lease, and store the progress for pages to show."""
        try:
            with leases.holding(self.task, done=self.task.done) as subject:
                if isinstance(subject, Job):
                    lifecycle.record_progress(subject, self.task, self._doing)
                else:
                    subject.progress = int(100 * self.task.done)
                    subject.save(update_fields=["progress"])
        except leases.LeaseLost:
            self.lost = True

    @contextmanager
    def output(self, progress: Progress = SILENT, folder: str = "") -> Iterator[Path]:
        """A scratch folder whose files end up in `folder` of the storage, or else in the task's own."""
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
            storage.move_in(Path(scratch), folder or self.task.folder, progress)

    @contextmanager
    def recording(self) -> Iterator[Any]:
        """The one transaction that checks the token and marks the task done. It yields the locked subject."""
        with leases.holding(self.task, state=Task.State.DONE, done=1) as subject:
            yield subject

    @contextmanager
    def ending(self) -> Iterator[Any]:
        """As `recording`, for a task whose row nothing reads afterwards. The row goes, and its files stay."""
        with leases.holding(self.task) as subject:
            leases.drop(self.task)
            yield subject
