"""How workers share the partitions of one step: claims are rows in the database, and outputs are files."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

from django.db import connection
from django.db.models import QuerySet

from core import storage
from core.models import Partition, Task
from linkwright.core import plain_data
from worker import leases
from worker.attempt import Attempt

Answer = TypeVar("Answer")


class StoredExchange:
    """One task's access to the `linkwright.core.partitions.Exchange` whose files are in `folder`."""

    def __init__(self, attempt: Attempt, folder: str) -> None:
        self._attempt, self._task, self._folder = attempt, attempt.task, folder
        # Django gives each thread a connection of its own, so the engine's threads all ask through this one.
        self._database = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ask(lambda: connection.close())
        self._database.shutdown()

    def claim(self, stage: str, partitions: int) -> int | None:
        return self._ask(lambda: self._claim(stage, partitions))

    def publish(self, stage: str, partition: int, output: Any) -> None:
        file = Partition(folder=self._folder, stage=stage, number=partition).file_of(self._task)
        with TemporaryDirectory() as scratch:
            plain_data.write(output, Path(scratch, Path(file).name))
            try:
                storage.move_in(Path(scratch), self._folder)
                self._ask(lambda: self._record(stage, partition, file))
            except (leases.LeaseLost, OSError):
                with suppress(OSError):  # The folder may have been cleared while this was being written.
                    storage.remove(file)
                raise

    def output(self, stage: str, partition: int) -> Any:
        files = self._rows(stage).filter(number=partition).values_list("file", flat=True)
        if not (name := self._ask(files.first)):
            self._attempt.wait()
            return None
        with storage.local_file(name) as path:
            return plain_data.read(path)

    def _ask(self, question: Callable[[], Answer]) -> Answer:
        return self._database.submit(question).result()

    def _rows(self, stage: str) -> QuerySet[Partition]:
        return Partition.objects.filter(folder=self._folder, stage=stage)

    def _claim(self, stage: str, partitions: int) -> int | None:
        if self._rows(stage).count() == partitions:  # A worker that waits asks often, and takes no lock.
            return None
        if self._task.step == Task.Step.HELP and other_work_waits():
            leases.release(self._task, None)
            raise leases.LeaseLost
        with leases.holding(self._task):  # This locks the job, so no other worker claims meanwhile.
            taken = set(self._rows(stage).values_list("number", flat=True))
            number = next((number for number in range(partitions) if number not in taken), None)
            if number is not None:
                place = {"folder": self._folder, "stage": stage, "number": number}
                self._task.partitions.create(subject=self._task.subject, **place)
        return number

    def _record(self, stage: str, partition: int, file: str) -> None:
        with leases.holding(self._task):
            self._rows(stage).filter(number=partition).update(holder=None, file=file)


def other_work_waits() -> bool:
    """Whether a task that needs a worker of this sort is queued. It goes before helping."""
    return leases.claimable().filter(small=False).exclude(step=Task.Step.HELP).exists()
