"""Asking idle workers for help with a step of a large job. See `linkwright.core.partitions`."""

import json
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distributions, requires, version
from pathlib import Path
from uuid import UUID, uuid5

from llvmlite import binding

from core import queue
from core.models import Partition, Task
from jobs.models import Job
from linkwright.core.partitions import shared_through
from linkwright.core.threads import thread_count
from worker import leases
from worker.attempt import Attempt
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
        """Queue a task for each worker that adds cores. Return whether there is anything to share.

        The last try is made alone and afresh, in case the others failed for a lost file of partitions, or
        because the helpers took the machine's memory.
        """
        is_last_try = self.led.failures + 1 >= leases.MAX_FAILURES
        workers = Worker.alive().filter(small_only=False).exclude(name=self.led.worker)
        # One that would only compete for this worker's cores makes the job slower, and doubles its memory.
        workers = workers.exclude(machine=this_machine(), threads__gt=(os.cpu_count() or 1) - thread_count())
        others = 0 if is_last_try else workers.count()
        with leases.holding(self.led):
            Task.objects.filter(subject=job.pk, step=Task.Step.HELP).delete()  # Those of an earlier attempt.
            queue.enqueue(job, Task.Step.HELP, small=False, shards=others, key=self._key_of_helpers)
        return not is_last_try and (others > 0 or Partition.objects.filter(folder=self._folder).exists())

    def can_use(self, helper: Task) -> bool:
        return helper.key == self._key_of_helpers and not other_work_waits()

    @contextmanager
    def shared_by(self, attempt: Attempt) -> Iterator[None]:
        with StoredExchange(attempt, self._folder) as exchange, shared_through(exchange):
            yield


def task_to_help(job: Job) -> Task | None:
    steps = (Task.Step.PLAN, Task.Step.FINISH, Task.Step.FINALISE)
    return Task.objects.filter(subject=job.pk, step__in=steps, state=Task.State.RUNNING).first()


def this_machine() -> str:
    """Return the id of the running Linux kernel, which its containers share, or else the host's name."""
    boot_id = Path("/proc/sys/kernel/random/boot_id")
    return boot_id.read_text().strip() if boot_id.exists() else platform.node()


@cache
def _arithmetic() -> list[str]:
    """Return what decides the last digit of a number, and how a name or a phone number is standardised."""
    names = [re.split(r"[^\w.-]", line)[0] for line in requires("linkwright") or () if ";" not in line]
    libraries = [found.version for name in names for found in distributions(name=name)]
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    return [version("linkwright"), platform.python_version(), *libraries, *processor]
