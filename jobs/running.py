"""The changes that workers make to a job: plan, compare shard by shard, finish, and conclude again.

Each function is called with the job's row locked and the task's lease checked.
"""

from typing import Any

import numpy as np
from django.db.models import Sum
from django.utils import timezone

from datasets import queue, storage
from datasets.models import Task
from jobs import states
from jobs.models import Job
from linkwright.errors import LevelNotKept
from linkwright.evaluate.stats import add_histograms
from linkwright.inputs import Inputs
from linkwright.models import METHODS
from linkwright.models.method import Histogram, Plan
from linkwright.spec import Spec

SMALL_COMPARISONS = 100_000_000  # A few seconds of the tolerance kernel.
UPLOADING_FROM = 0.5  # How far the finishing task has come when it starts to write the result.


def report(job: Job, task: Task, doing: str) -> None:
    """Bring the snapshot up to date with the progress of the job's tasks."""
    if task.step in (Task.Step.CONCLUDE, Task.Step.PREVIEW):
        return
    now = timezone.now()
    job.started = job.started or now
    job.doing = doing
    if task.step == Task.Step.FINISH and task.done >= UPLOADING_FROM:
        job.status, job.seconds_left = Job.Status.UPLOADING, None
        job.progress = int(100 * (task.done - UPLOADING_FROM) / (1 - UPLOADING_FROM))
    else:
        done = _share_done(job, task)
        elapsed = (now - job.started).total_seconds()
        job.status, job.progress = Job.Status.RUNNING, min(int(100 * done), 99)
        job.seconds_left = None
        if task.step == Task.Step.COMPARE and job.planned:
            # Planning says little about the pace of comparing, which is steady.
            elapsed, done = (now - job.planned).total_seconds(), done - _milestones(job)[0]
        if elapsed >= 1 and done > 0 and task.step != Task.Step.PLAN:
            job.seconds_left = min(round(elapsed / done * (1 - job.progress / 100)), 2**31 - 1)
    job.save(update_fields=["started", "doing", "status", "progress", "seconds_left"])


def _milestones(job: Job) -> tuple[float, float]:
    """The shares of the work done after planning and after comparing."""
    return (0.4, 0.7) if METHODS[job.spec.method.name].probabilities else (0.03, 0.97)


def _share_done(job: Job, task: Task) -> float:
    planned, compared = _milestones(job)
    if task.step == Task.Step.PLAN:
        return planned * task.done
    if task.step == Task.Step.FINISH:
        return compared + (1 - compared) * task.done / UPLOADING_FROM
    shards = Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE).aggregate(done=Sum("done"))
    return planned + (compared - planned) * shards["done"] / job.shards


def planned(job: Job, inputs: Inputs, spec: Spec, plan: Plan, timings: dict[str, float]) -> None:
    job.settled_json, job.timings = spec.model_dump(mode="json"), timings
    job.shards, job.comparisons, job.planned = plan.shards, plan.comparisons, timezone.now()
    matches = None if inputs.truth is None else len(inputs.truth)
    job.histogram = {"matches": matches, "pair_count": inputs.scope.pair_count}
    job.save()
    small = states.is_small(job) and plan.comparisons <= SMALL_COMPARISONS
    queue.enqueue(job, Task.Step.COMPARE, small=small, shards=plan.shards)


def compared(job: Job, histogram: Histogram | None, seconds: float) -> None:
    """Count one shard in. The last one queues the finish."""
    if histogram is not None:
        total = add_histograms([earlier, histogram] if (earlier := so_far(job)) else [histogram])
        job.histogram |= {name: counts.tolist() for name, counts in vars(total).items() if counts is not None}
    job.timings["compare"] += seconds
    job.save(update_fields=["histogram", "timings"])
    if not Task.objects.filter(subject=job.pk).exclude(state=Task.State.DONE).exists():
        queue.enqueue(job, Task.Step.FINISH, small=states.is_small(job))


def so_far(job: Job) -> Histogram | None:
    """The histogram of the shards that are done."""
    counts = {name: job.histogram.get(name) for name in ("levels", "pairs", "true_pairs")}
    if counts["levels"] is None:
        return None
    return Histogram(**{name: np.array(found) for name, found in counts.items() if found is not None})


def scored(job: Job, file: str, timings: dict[str, float]) -> None:
    job.scores_file, job.timings, job.finished = file, timings, timezone.now()


def concluded(
    job: Job, task: Task, revision: int, folder: str, files: list[str], summary: dict[str, Any]
) -> None:
    """Make this the job's result. `revision` is the job's when the task read its settings and decisions."""
    Task.objects.filter(pk=task.pk).delete()
    queue.withdraw(job)
    storage.discard(job.result_folder)
    job.status, job.progress, job.doing, job.seconds_left = Job.Status.COMPLETE, 100, "", None
    job.result_revision, job.result_folder, job.result_files, job.summary = revision, folder, files, summary
    job.save()
    states.catch_up(job)


def keep_more(job: Job, short: LevelNotKept, revision: int) -> None:
    """Run the job again, keeping pairs down to the level that it turned out to need."""
    if job.is_complete and job.revision != revision:
        queue.withdraw(job)
        states.catch_up(job)
    elif job.spec.keep_from is not None and job.spec.keep_from <= short.level:
        failed(job, str(short), revision)
    else:
        job.spec_json = job.spec.replace(keep_from=short.level).model_dump(mode="json")
        states.start(job)


def failed(job: Job, reason: str, revision: int | None = None) -> None:
    """A complete job keeps its scores, so that another change can put it right."""
    if not job.is_complete:
        states.stop(job, Job.Status.FAILED, reason)
        return
    queue.withdraw(job)
    if revision in (None, job.revision):
        job.error = reason
        job.save()
    states.catch_up(job)
