"""Asking idle workers for help with a step of a large job. See `linkwright.core.partitions`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from uuid import UUID, uuid5

from llvmlite import binding

from core import queue
from core.models import Partition, Task
from jobs.models import Job
from linkwright.core.partitions import shared_through
from worker import leases
from worker.exchange import StoredExchange, other_work_waits
from worker.models import Worker


class SharedStep:
    """A step that the task `led` is responsible for, as one worker sees it.

    Workers share partitions only if they are sure to compute the same numbers between the stages. So they
    must have read the same settings and decisions, which `read` spells out, and do arithmetic alike.
    """

    def __init__(self, led: Task, read: str) -> None:
        self.led = led
        key = uuid5(led.key, json.dumps([read, _arithmetic()]))
        self._folder = f"{led.subject_folder}/partitions-{key.hex}"  # A later attempt finds them there too.
        self._key_of_helpers: UUID = uuid5(key, led.folder)

    def ask_for_help(self, job: Job) -> bool:
        """Queue a task for each other worker. Return whether there is anything to share."""
        if job.is_small:
            return False
        others = Worker.alive().filter(small_only=False).exclude(name=self.led.worker).count()
        with leases.holding(self.led):
            Task.objects.filter(subject=job.pk, step=Task.Step.HELP).delete()  # Those of an earlier attempt.
            queue.enqueue(job, Task.Step.HELP, small=False, shards=others, key=self._key_of_helpers)
        return bool(others) or Partition.objects.filter(folder=self._folder).exists()

    def can_use(self, helper: Task) -> bool:
        return helper.key == self._key_of_helpers and not other_work_waits()

    @contextmanager
    def shared_by(self, task: Task) -> Iterator[None]:
        with StoredExchange(task, self._folder) as exchange, shared_through(exchange):
            yield


def task_to_help(job: Job) -> Task | None:
    steps = (Task.Step.PLAN, Task.Step.FINISH, Task.Step.CONCLUDE)
    return Task.objects.filter(subject=job.pk, step__in=steps, state=Task.State.RUNNING).first()


@cache
def _arithmetic() -> list[str]:
    """Return what decides the last digit of a floating-point result."""
    libraries = [version(name) for name in ("linkwright", "numpy", "numba", "pyarrow")]
    return [*libraries, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()]
