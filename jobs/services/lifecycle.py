"""The course of a run: start, plan, compare shard by shard, finish or stop, and finalise again.

Each function is called once the user's role or the task's lease has been checked, and all but `retry_update`
with the job's row locked.
"""

from typing import Any

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from core import queue, storage
from core.models import Task
from jobs.models import Job, Run
from linkwright.core.artifacts import Plan
from linkwright.core.scores import Histogram
from linkwright.errors import LevelNotKept
from linkwright.evaluate.stats import add_histograms
from linkwright.pipeline import keeping_more, milestones
from linkwright.sources.inputs import Inputs
from linkwright.spec import AFTER_SCORING, Spec

SMALL_COMPARISONS = 100_000_000  # A few seconds of the tolerance kernel.
SMALL_SECONDS = 10  # By the plan's estimate for one core. Long text makes few comparisons slow.
UPLOADING_FROM = 0.5  # How far the finishing task has come when it starts to write the result.
RUNNING_UNTIL = 90  # Per cent. The rest of a run's progress is Uploading.


def start(job: Job) -> None:
    """Queue a run. One that is under way starts over. An earlier result is kept until there is a new one."""
    run = Run(pk=job.current_run_id if job.is_active else None, job=job)
    run.save()
    _move_to(job, Job.Status.QUEUED, run)
    queue.enqueue(job, Task.Step.PLAN, small=job.is_small)


def stop(job: Job, outcome: Run.Outcome, reason: str = "") -> None:
    """End a run as failed or cancelled. A job that had a result goes back to it."""
    run = _keep_only_history(job.run, outcome)
    if earlier := job.run_with_result:
        why = f"The last run failed. {reason}" if reason else "The last run was cancelled."
        _roll_back(job, earlier, why)
    else:
        _move_to(job, Job.Status(outcome.value), run, error=reason)


def reset(job: Job, status: Job.Status) -> None:
    """Drop the tasks and any result of a job that isn't running."""
    if run := job.run_with_result:
        _discard_result(run)
    _move_to(job, status, None)


def catch_up(job: Job) -> None:
    """Have an outdated result finalised again. A burst of changes shares one task."""
    if job.is_updating and not Task.objects.filter(subject=job.pk).exists():
        queue.enqueue(job, Task.Step.FINALISE, small=job.is_small)


def retry_update(job: Job) -> None:
    """Finalise again if the last try failed, since its cause may have passed."""
    if not (job.is_stale and job.error):
        return
    with transaction.atomic():
        failed_job = Job.objects.select_for_update(no_key=True).filter(pk=job.pk, status=Job.Status.COMPLETE)
        for locked in failed_job.exclude(error=""):
            locked.error = job.error = ""
            locked.save(update_fields=["error"])
            catch_up(locked)


def _move_to(
    job: Job, status: Job.Status, run: Run | None, error: str = "", rollback_reason: str = ""
) -> None:
    """Cancel the job's tasks, and make `run` its current one."""
    queue.withdraw(job)
    job.status, job.current_run, job.error, job.rollback_reason = status, run, error, rollback_reason
    job.save()


def _keep_only_history(run: Run, outcome: Run.Outcome) -> Run:
    """Empty a run's row of all but its times and its outcome."""
    finished = run.finished or timezone.now()
    emptied = Run(pk=run.pk, job_id=run.job_id, outcome=outcome, started=run.started, finished=finished)
    emptied.save()
    return emptied


def _discard_result(run: Run) -> None:
    storage.discard(run.scores_file.rpartition("/")[0], run.result_folder)
    _keep_only_history(run, Run.Outcome.COMPLETE)


def _roll_back(job: Job, earlier: Run, why: str) -> None:
    """Go back to an earlier run's result and the settings that made it. Decisions made since then stay."""
    job.spec_json = earlier.spec_json
    earlier.resolved_spec_json |= {name: earlier.spec_json[name] for name in AFTER_SCORING}
    earlier.save(update_fields=["resolved_spec_json"])
    _move_to(job, Job.Status.COMPLETE, earlier, rollback_reason=why)
    catch_up(job)


def record_progress(job: Job, task: Task, doing: str) -> None:
    """Bring the run's progress up to date with that of the job's tasks."""
    if task.step in (Task.Step.FINALISE, Task.Step.PREVIEW, Task.Step.HELP):
        return
    run = job.run
    run.started, run.doing, run.seconds_left = run.started or timezone.now(), doing, None
    if task.step == Task.Step.FINISH and task.done >= UPLOADING_FROM:
        written = (task.done - UPLOADING_FROM) / (1 - UPLOADING_FROM)
        job.status, progress = Job.Status.UPLOADING, RUNNING_UNTIL + (100 - RUNNING_UNTIL) * written
    else:
        done, since = _share_done(job, task), run.started
        job.status, progress = Job.Status.RUNNING, RUNNING_UNTIL * done
        left = 1 - done
        if task.step == Task.Step.COMPARE and run.planned:
            # Planning says little about the pace of comparing, which is steady.
            done, since = done - milestones(job.spec)[0], run.planned
        elapsed = (timezone.now() - since).total_seconds()
        if elapsed >= 1 and done > 0 and task.step != Task.Step.PLAN:
            run.seconds_left = min(round(elapsed / done * left), 2**31 - 1)
    # A task that is done again, after its worker was lost, holds the bar still until it has caught up.
    run.progress = max(run.progress, min(int(progress), 99))
    job.save(update_fields=["status"])
    run.save(update_fields=["started", "doing", "progress", "seconds_left"])


def _share_done(job: Job, task: Task) -> float:
    planned, compared = milestones(job.spec)
    if task.step == Task.Step.PLAN:
        return planned * task.done
    if task.step == Task.Step.FINISH:
        return compared + (1 - compared) * task.done / UPLOADING_FROM
    shards = Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE).aggregate(done=Sum("done"))
    return planned + (compared - planned) * shards["done"] / job.run.shards


def record_plan(job: Job, inputs: Inputs, spec: Spec, plan: Plan, timings: dict[str, float]) -> None:
    """Record the plan, and queue a task for each of its shards."""
    Task.objects.filter(subject=job.pk, step=Task.Step.HELP).delete()
    run = job.run
    run.resolved_spec_json, run.timings = spec.model_dump(mode="json"), timings
    run.shards, run.comparisons, run.planned = plan.shards, plan.comparisons, timezone.now()
    matches = None if inputs.truth is None else len(inputs.truth)
    run.histogram = {"matches": matches, "pair_count": inputs.scope.pair_count - len(inputs.unknown)}
    run.save()
    is_quick = plan.comparisons <= SMALL_COMPARISONS and plan.facts.get("seconds", 0) <= SMALL_SECONDS
    queue.enqueue(job, Task.Step.COMPARE, small=job.is_small and is_quick, shards=plan.shards)


def record_shard(job: Job, histogram: Histogram | None, seconds: float) -> None:
    """Count one shard in. The last one queues the finish."""
    run = job.run
    if histogram is not None:
        earlier = run.histogram_so_far
        total = add_histograms([earlier, histogram] if earlier else [histogram])
        run.histogram |= {name: counts.tolist() for name, counts in vars(total).items() if counts is not None}
    run.timings["compare"] += seconds
    run.save(update_fields=["histogram", "timings"])
    if not Task.objects.filter(subject=job.pk).exclude(state=Task.State.DONE).exists():
        # Finishing compares the kept pairs again, so it is slow wherever comparing was.
        was_slow = Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE, small=False).exists()
        queue.enqueue(job, Task.Step.FINISH, small=not was_slow)


def record_scores(job: Job, file: str, timings: dict[str, float]) -> None:
    """End the run, whose scores replace those of any earlier one. `record_result` follows, and saves it."""
    if earlier := job.run_with_result:
        _discard_result(earlier)
    run = job.run
    run.outcome, run.finished = Run.Outcome.COMPLETE, timezone.now()
    run.scores_file, run.timings = file, timings
    run.progress, run.doing, run.seconds_left = 100, "", None


def record_result(job: Job, as_read: Job, folder: str, files: list[str], summary: dict[str, Any]) -> None:
    """Make this the job's result. `as_read` is the job when the task read its settings and decisions."""
    queue.withdraw(job)
    run = job.run
    storage.discard(run.result_folder)
    run.revision, run.spec_json = as_read.revision, as_read.spec_json
    run.result_folder, run.result_files, run.summary = folder, files, summary
    run.save()
    job.status = Job.Status.COMPLETE
    job.save(update_fields=["status"])
    catch_up(job)


def keep_more(job: Job, short: LevelNotKept, revision: int) -> None:
    """Run the job again, keeping pairs down to the level that it turned out to need."""
    if job.is_complete and job.revision != revision:
        queue.withdraw(job)
        catch_up(job)
        return
    try:
        job.spec_json = keeping_more(job.spec, short).model_dump(mode="json")
    except LevelNotKept:
        record_failure(job, str(short), revision)
    else:
        reached = job.run.progress if job.is_active else 0
        start(job)
        Run.objects.filter(pk=job.run.pk).update(progress=reached)


def record_failure(job: Job, reason: str, revision: int | None = None) -> None:
    """Record why a task came to nothing. A complete job keeps its scores, so a change can put it right."""
    if job.is_active:
        stop(job, Run.Outcome.FAILED, reason)
    elif not job.is_complete:  # Its pairs were being counted before the run.
        _move_to(job, Job.Status.FAILED, None, error=reason)
    else:
        queue.withdraw(job)
        if revision in (None, job.revision):
            job.error = reason
            job.save()
        catch_up(job)
