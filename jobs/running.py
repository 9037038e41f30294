"""The course of a run: start, plan, compare shard by shard, finish or stop, and conclude again.

Each function is called once the user's role or the task's lease has been checked, and all but `retry_update`
with the job's row locked.
"""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from datasets import queue, storage
from datasets.models import Task
from jobs.models import Job
from linkwright.core.artifacts import Plan
from linkwright.core.scores import Histogram
from linkwright.errors import LevelNotKept
from linkwright.evaluate.stats import add_histograms
from linkwright.pipeline import milestones
from linkwright.sources.inputs import Inputs
from linkwright.spec import AFTER_SCORING, Spec

SMALL_COMPARISONS = 100_000_000  # A few seconds of the tolerance kernel.
SMALL_SECONDS = 10  # By the plan's estimate for one core. Long text makes few comparisons slow.
UPLOADING_FROM = 0.5  # How far the finishing task has come when it starts to write the result.
# The job's fields that a run fills in.
_OF_RUN = (
    "error", "setback", "started", "finished", "progress", "doing", "seconds_left", "comparisons",
    "histogram", "shards", "planned", "timings", "scores_file", "result_folder", "result_files", "summary",
)  # fmt: skip


def start(job: Job) -> None:
    """Queue a run. A complete job's result is set aside until the new one is there."""
    if job.is_complete:
        job.set_aside = {name: getattr(job, name) for name in (*_OF_RUN, "settled_json")}
    _clear(job, Job.Status.QUEUED)
    queue.enqueue(job, Task.Step.PLAN, small=job.is_small)


def stop(job: Job, status: Job.Status, reason: str = "") -> None:
    """End a run as failed or cancelled. A job that had a result goes back to it."""
    if job.set_aside:
        _go_back(job, f"The last run failed. {reason}" if reason else "The last run was cancelled.")
        return
    started = job.started
    _clear(job, status)
    job.started, job.finished, job.error = started, timezone.now(), reason
    job.save()


def reset(job: Job, status: Job.Status) -> None:
    """Drop the job's tasks, snapshot and result."""
    _discard(vars(job))
    _clear(job, status)


def catch_up(job: Job) -> None:
    """Have an outdated result concluded again. A burst of changes shares one task."""
    if job.is_updating and not Task.objects.filter(subject=job.pk).exists():
        queue.enqueue(job, Task.Step.CONCLUDE, small=job.is_small)


def retry_update(job: Job) -> None:
    """Conclude again if the last try failed, since its cause may have passed."""
    if not (job.is_stale and job.error):
        return
    with transaction.atomic():
        failed_job = Job.objects.select_for_update(no_key=True).filter(pk=job.pk, status=Job.Status.COMPLETE)
        for locked in failed_job.exclude(error=""):
            locked.error = job.error = ""
            locked.save(update_fields=["error"])
            catch_up(locked)


def _clear(job: Job, status: Job.Status) -> None:
    queue.withdraw(job)
    for name in _OF_RUN:
        setattr(job, name, getattr(Job(), name))
    job.status = status
    job.save()


def _discard(run: dict[str, Any]) -> None:
    storage.discard(run["scores_file"].rpartition("/")[0], run["result_folder"])


def _go_back(job: Job, why: str) -> None:
    """To the result that was set aside and the settings that made it. Decisions made since then stay."""
    queue.withdraw(job)
    for name, value in job.set_aside.items():
        setattr(job, name, Job._meta.get_field(name).to_python(value))  # type: ignore[union-attr]
    job.spec_json = job.result_spec_json
    job.settled_json |= {name: job.spec_json[name] for name in AFTER_SCORING}
    job.status, job.set_aside, job.error, job.setback = Job.Status.COMPLETE, {}, "", why
    job.save()
    catch_up(job)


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
            elapsed, done = (now - job.planned).total_seconds(), done - milestones(job.spec)[0]
        if elapsed >= 1 and done > 0 and task.step != Task.Step.PLAN:
            job.seconds_left = min(round(elapsed / done * (1 - job.progress / 100)), 2**31 - 1)
    job.save(update_fields=["started", "doing", "status", "progress", "seconds_left"])


def _share_done(job: Job, task: Task) -> float:
    planned, compared = milestones(job.spec)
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
    is_quick = plan.comparisons <= SMALL_COMPARISONS and plan.facts.get("seconds", 0) <= SMALL_SECONDS
    small = job.is_small and is_quick
    queue.enqueue(job, Task.Step.COMPARE, small=small, shards=plan.shards)


def compared(job: Job, histogram: Histogram | None, seconds: float) -> None:
    """Count one shard in. The last one queues the finish."""
    if histogram is not None:
        total = add_histograms([earlier, histogram] if (earlier := so_far(job)) else [histogram])
        job.histogram |= {name: counts.tolist() for name, counts in vars(total).items() if counts is not None}
    job.timings["compare"] += seconds
    job.save(update_fields=["histogram", "timings"])
    if not Task.objects.filter(subject=job.pk).exclude(state=Task.State.DONE).exists():
        # Finishing compares the kept pairs again, so it is slow wherever comparing was.
        was_slow = Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE, small=False).exists()
        queue.enqueue(job, Task.Step.FINISH, small=not was_slow)


def so_far(job: Job) -> Histogram | None:
    """The histogram of the shards that are done."""
    counts = {name: job.histogram.get(name) for name in ("levels", "pairs", "true_pairs")}
    if counts["levels"] is None:
        return None
    return Histogram(**{name: np.array(found) for name, found in counts.items() if found is not None})


def scored(job: Job, file: str, timings: dict[str, float]) -> None:
    job.scores_file, job.timings, job.finished = file, timings, timezone.now()


def concluded(
    job: Job, task: Task, as_read: Job, folder: str, files: list[str], summary: dict[str, Any]
) -> None:
    """Make this the job's result. `as_read` is the job when the task read its settings and decisions."""
    Task.objects.filter(pk=task.pk).delete()
    queue.withdraw(job)
    storage.discard(job.result_folder)
    if job.set_aside:
        _discard(job.set_aside)
    job.status, job.progress, job.doing, job.seconds_left = Job.Status.COMPLETE, 100, "", None
    job.result_revision, job.result_spec_json = as_read.revision, as_read.spec_json
    job.result_folder, job.result_files, job.summary, job.set_aside = folder, files, summary, {}
    job.save()
    catch_up(job)


def keep_more(job: Job, short: LevelNotKept, revision: int) -> None:
    """Run the job again, keeping pairs down to the level that it turned out to need."""
    if job.is_complete and job.revision != revision:
        queue.withdraw(job)
        catch_up(job)
    elif job.spec.keep_from is not None and job.spec.keep_from <= short.level:
        failed(job, str(short), revision)
    else:
        job.spec_json = job.spec.replace(keep_from=short.level).model_dump(mode="json")
        start(job)


def failed(job: Job, reason: str, revision: int | None = None) -> None:
    """A complete job keeps its scores, so that another change can put it right."""
    if not job.is_complete:
        stop(job, Job.Status.FAILED, reason)
        return
    queue.withdraw(job)
    if revision in (None, job.revision):
        job.error = reason
        job.save()
    catch_up(job)
