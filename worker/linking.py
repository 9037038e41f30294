"""A job's tasks: the engine's pipeline, with each step's output passed on through storage.

Each shard of pairs is compared in a task of its own. The other steps have one task each, which other workers
help with: they take the same step, and share its partitions.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.utils import timezone

from core import storage
from core.models import Task
from jobs.models import Job
from jobs.results.inputs import JobSnapshot
from jobs.services import lifecycle
from linkwright import pipeline
from linkwright.core import artifacts
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.scores import Scores
from linkwright.errors import InputError, LevelNotKept
from linkwright.progress import Progress
from linkwright.results import stored_tables
from linkwright.results.result import Result
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import Table
from worker import leases
from worker.attempt import Attempt
from worker.sharing import SharedStep, task_to_help

OUTPUT = "output.npz"  # A plan, a part or scores.


@dataclass(frozen=True)
class _CachedPlan:
    """What a worker keeps between the tasks of one run, so as not to load it again."""

    task: Task
    plan: Plan
    tables: tuple[Table, ...] = ()


_cached_plan: _CachedPlan | None = None


def plan(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Loading the rows")
    snapshot = JobSnapshot.of(job, job.spec)
    with _with_help(attempt, job, snapshot):
        inputs = snapshot.load()
        read_seconds = attempt.seconds
        spec, job_plan = _make_plan(attempt, attempt.task, inputs, job.spec)
    with attempt.output() as folder:
        artifacts.save(job_plan, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.record_plan(
            job, inputs, spec, job_plan, {"read": read_seconds, "compare": attempt.seconds - read_seconds}
        )


def compare(attempt: Attempt, job: Job) -> None:
    part = pipeline.compare(job.resolved_spec, _plan_of(job).plan, attempt.task.shard, attempt)
    with attempt.output() as folder:
        artifacts.save(part, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.record_shard(job, part.histogram, attempt.seconds)


def finish(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Scoring pairs")
    scoring, snapshot = attempt.part(0, lifecycle.UPLOADING_FROM), JobSnapshot.of(job, job.resolved_spec)
    with _with_help(attempt, job, snapshot):
        inputs, scores = _score(job, snapshot, scoring.part(0, 0.7))
        elapsed = (timezone.now() - (job.run.started or job.created)).total_seconds()
        # The clock's time includes waiting for other jobs, and the tasks' own counts parallel shards twice.
        worked = job.run.timings["compare"] + attempt.seconds
        job.run.timings["compare"] = max(min(worked, elapsed - job.run.timings["read"]), 0.001)
        with attempt.output() as folder:
            artifacts.save(scores, folder / OUTPUT)
        _store_result(attempt, job, lambda: _finalise(job, inputs, scores, scoring.part(0.7, 1)))


def finalise_again(attempt: Attempt, job: Job) -> None:
    snapshot = JobSnapshot.of(job, job.resolved_spec)
    with _with_help(attempt, job, snapshot):
        _store_result(
            attempt, job, lambda: _finalise_again(job, snapshot, attempt.part(0, lifecycle.UPLOADING_FROM))
        )


def help_with_step(attempt: Attempt, job: Job) -> None:
    """Take the step that another worker is taking, as far as its last partitions. That worker records it."""
    if led := task_to_help(job):
        snapshot = JobSnapshot.of(job, job.spec if led.step == Task.Step.PLAN else job.resolved_spec)
        step = SharedStep(led, snapshot.as_text())
        if step.can_use(attempt.task):
            with step.shared_by(attempt), TemporaryDirectory() as scratch:
                if led.step == Task.Step.PLAN:
                    _make_plan(attempt, led, snapshot.load(), job.spec)
                elif led.step == Task.Step.FINISH:
                    inputs, scores = _score(job, snapshot, attempt)
                    stored_tables.write_tables(_finalise(job, inputs, scores, attempt), Path(scratch))
                else:
                    stored_tables.write_tables(_finalise_again(job, snapshot, attempt), Path(scratch))
    leases.release(attempt.task, None)


def forget_ended_run() -> bool:
    """Drop what was kept for a run that is over. Return whether there was any."""
    global _cached_plan
    kept = _cached_plan
    if kept is None or Task.objects.filter(key=kept.task.key, token=kept.task.token).exists():
        return False
    _cached_plan = None
    return True


def _with_help(attempt: Attempt, job: Job, snapshot: JobSnapshot) -> AbstractContextManager[None]:
    if job.is_small:
        return nullcontext()
    step = SharedStep(attempt.task, snapshot.as_text())
    return step.shared_by(attempt) if step.ask_for_help(job) else nullcontext()


def _make_plan(progress: Progress, task: Task, inputs: Inputs, spec: Spec) -> tuple[Spec, Plan]:
    global _cached_plan
    _cached_plan = None
    progress.advance(0.05, "Looking at the columns")
    spec = pipeline.resolve_spec(inputs, spec, progress.part(0.05, 0.1))
    job_plan = pipeline.plan(inputs, spec, progress.part(0.1, 0.95))
    _cached_plan = _CachedPlan(task, job_plan, tuple(inputs.tables))
    return spec, job_plan


def _plan_of(job: Job) -> _CachedPlan:
    global _cached_plan
    task, kept = Task.objects.get(subject=job.pk, step=Task.Step.PLAN), _cached_plan
    if kept is None or kept.task.folder != task.folder:
        kept = _cached_plan = None  # Two plans are never held at once.
        with storage.local_file(f"{task.folder}/{OUTPUT}") as path:
            kept = _cached_plan = _CachedPlan(task, artifacts.load_plan(path))
    return kept


def _score(job: Job, snapshot: JobSnapshot, progress: Progress) -> tuple[Inputs, Scores]:
    global _cached_plan
    planned = _plan_of(job)
    _cached_plan = None
    inputs = snapshot.load(planned.tables)
    return inputs, pipeline.score(inputs, job.resolved_spec, planned.plan, _parts(job), progress)


def _parts(job: Job) -> Iterator[ShardOutput]:
    for task in Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE).order_by("shard"):
        with storage.local_file(f"{task.folder}/{OUTPUT}") as path:
            yield artifacts.load_part(path)


def _finalise(job: Job, inputs: Inputs, scores: Scores, progress: Progress) -> Result:
    return pipeline.finalise(inputs, job.resolved_spec, scores, job.run.timings, progress)


def _finalise_again(job: Job, snapshot: JobSnapshot, progress: Progress) -> Result:
    with storage.local_file(job.run.scores_file) as path:
        scores = artifacts.load_scores(path)
    inputs = snapshot.load()
    return pipeline.finalise(
        inputs, pipeline.resolve_spec(inputs, job.resolved_spec), scores, job.run.timings, progress
    )


def _store_result(attempt: Attempt, job: Job, finalise: Callable[[], Result]) -> None:
    task, revision = attempt.task, job.revision
    first = task.step == Task.Step.FINISH
    # The first result is replaced by later ones, while the scores beside it stay.
    result_folder = f"{task.folder}/result" if first else task.folder
    uploading = attempt.part(lifecycle.UPLOADING_FROM, 1)
    try:
        result = finalise()
        with attempt.output(uploading.part(0.8, 1), result_folder) as folder:
            files = [path.name for path in stored_tables.save(result, folder, uploading.part(0, 0.8))]
            summary = json.loads((folder / "summary.json").read_bytes(), parse_constant=lambda _: None)
    except InputError as error:
        with attempt.recording() as current:
            if isinstance(error, LevelNotKept):
                lifecycle.keep_more(current, error, revision)
            else:
                lifecycle.record_failure(current, str(error), revision)
        return
    with attempt.ending() as current:
        if first:
            lifecycle.record_scores(current, f"{task.folder}/{OUTPUT}", job.run.timings)
        lifecycle.record_result(current, job, result_folder, files, summary)
