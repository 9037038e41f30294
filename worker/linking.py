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
from datasets.services import store
from jobs.models import Job
from jobs.services import lifecycle
from linkwright import pipeline
from linkwright.core import artifacts as saving
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.scores import Scores
from linkwright.errors import InputError, LevelNotKept
from linkwright.progress import Progress
from linkwright.results import stored
from linkwright.results.result import Result
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import Table
from worker import leases
from worker.attempt import Attempt
from worker.sharing import SharedStep, task_to_help

OUTPUT = "output.npz"  # A plan, a part or scores.


@dataclass(frozen=True)
class _Planned:
    """What a worker keeps between the tasks of one run, so as not to load it again."""

    task: Task
    plan: Plan
    tables: tuple[Table, ...] = ()


_planned: _Planned | None = None


class _Given:
    """A job's settings and what reviewers have said, as one task reads them.

    They are read after the job's row, so a result never claims a newer revision than it holds.
    """

    def __init__(self, job: Job, spec: Spec) -> None:
        self._job, self.spec = job, spec
        self._answers = [decision.answer for decision in job.decisions.all()]
        self._edits = tuple(each.edit for each in job.edits.all())
        self._suppression = list(job.suppression_lists.order_by("created"))

    def __str__(self) -> str:
        settings = [each.model_dump_json() for each in (self.spec, *self._answers, *self._edits)]
        return json.dumps([*settings, *(str(each.pk) for each in self._suppression)])

    def inputs(self, tables: tuple[Table, ...] = ()) -> Inputs:
        """Load the job's rows, unless its `tables` are at hand."""
        return pipeline.load(
            self.spec,
            *(tables or map(store.load, self._job.sources)),
            truth=store.load(self._job.truth) if self._job.truth else None,
            decisions=self._answers,
            edits=self._edits,
            suppression=[store.load(each) for each in self._suppression],
        )


def inputs_of(job: Job, spec: Spec) -> Inputs:
    return _Given(job, spec).inputs()


def plan(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Loading the rows")
    given = _Given(job, job.spec)
    with _with_help(attempt, job, given):
        inputs = given.inputs()
        read_seconds = attempt.seconds
        spec, job_plan = _make_plan(attempt, attempt.task, inputs, job.spec)
    with attempt.output() as folder:
        saving.save(job_plan, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.record_plan(
            job, inputs, spec, job_plan, {"read": read_seconds, "compare": attempt.seconds - read_seconds}
        )


def compare(attempt: Attempt, job: Job) -> None:
    part = pipeline.compare(job.resolved_spec, _plan_of(job).plan, attempt.task.shard, attempt)
    with attempt.output() as folder:
        saving.save(part, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.record_shard(job, part.histogram, attempt.seconds)


def finish(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Scoring pairs")
    scoring, given = attempt.part(0, lifecycle.UPLOADING_FROM), _Given(job, job.resolved_spec)
    with _with_help(attempt, job, given):
        inputs, scores = _score(job, given, scoring.part(0, 0.7))
        elapsed = (timezone.now() - (job.run.started or job.created)).total_seconds()
        # The clock's time includes waiting for other jobs, and the tasks' own counts parallel shards twice.
        worked = job.run.timings["compare"] + attempt.seconds
        job.run.timings["compare"] = max(min(worked, elapsed - job.run.timings["read"]), 0.001)
        with attempt.output() as folder:
            saving.save(scores, folder / OUTPUT)
        _conclude(attempt, job, lambda: _finalise(job, inputs, scores, scoring.part(0.7, 1)))


def finalise_again(attempt: Attempt, job: Job) -> None:
    given = _Given(job, job.resolved_spec)
    with _with_help(attempt, job, given):
        _conclude(
            attempt, job, lambda: _finalise_again(job, given, attempt.part(0, lifecycle.UPLOADING_FROM))
        )


def help_with_step(attempt: Attempt, job: Job) -> None:
    """Take the step that another worker is taking, as far as its last partitions. That worker records it."""
    if led := task_to_help(job):
        given = _Given(job, job.spec if led.step == Task.Step.PLAN else job.resolved_spec)
        step = SharedStep(led, str(given))
        if step.can_use(attempt.task):
            with step.shared_by(attempt), TemporaryDirectory() as scratch:
                if led.step == Task.Step.PLAN:
                    _make_plan(attempt, led, given.inputs(), job.spec)
                elif led.step == Task.Step.FINISH:
                    stored.write_tables(_finalise(job, *_score(job, given, attempt), attempt), Path(scratch))
                else:
                    stored.write_tables(_finalise_again(job, given, attempt), Path(scratch))
    leases.release(attempt.task, None)


def forget_ended_run() -> bool:
    """Drop what was kept for a run that is over. Return whether there was any."""
    global _planned
    kept = _planned
    if kept is None or Task.objects.filter(key=kept.task.key, token=kept.task.token).exists():
        return False
    _planned = None
    return True


def _with_help(attempt: Attempt, job: Job, given: _Given) -> AbstractContextManager[None]:
    step = SharedStep(attempt.task, str(given))
    return step.shared_by(attempt) if step.ask_for_help(job) else nullcontext()


def _make_plan(progress: Progress, task: Task, inputs: Inputs, spec: Spec) -> tuple[Spec, Plan]:
    global _planned
    _planned = None
    progress.advance(0.05, "Looking at the columns")
    spec = pipeline.resolve_spec(inputs, spec, progress.part(0.05, 0.1))
    job_plan = pipeline.plan(inputs, spec, progress.part(0.1, 0.95))
    _planned = _Planned(task, job_plan, tuple(inputs.tables))
    return spec, job_plan


def _plan_of(job: Job) -> _Planned:
    global _planned
    task, kept = Task.objects.get(subject=job.pk, step=Task.Step.PLAN), _planned
    if kept is None or kept.task.folder != task.folder:
        kept = _planned = None  # Two plans are never held at once.
        with storage.local_file(f"{task.folder}/{OUTPUT}") as path:
            kept = _planned = _Planned(task, saving.load_plan(path))
    return kept


def _score(job: Job, given: _Given, progress: Progress) -> tuple[Inputs, Scores]:
    global _planned
    planned = _plan_of(job)
    _planned = None
    inputs = given.inputs(planned.tables)
    return inputs, pipeline.score(inputs, job.resolved_spec, planned.plan, _parts(job), progress)


def _parts(job: Job) -> Iterator[ShardOutput]:
    for task in Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE).order_by("shard"):
        with storage.local_file(f"{task.folder}/{OUTPUT}") as path:
            yield saving.load_part(path)


def _finalise(job: Job, inputs: Inputs, scores: Scores, progress: Progress) -> Result:
    return pipeline.finalise(inputs, job.resolved_spec, scores, job.run.timings, progress)


def _finalise_again(job: Job, given: _Given, progress: Progress) -> Result:
    with storage.local_file(job.run.scores_file) as path:
        scores = saving.load_scores(path)
    inputs = given.inputs()
    return pipeline.finalise(
        inputs, pipeline.resolve_spec(inputs, job.resolved_spec), scores, job.run.timings, progress
    )


def _conclude(attempt: Attempt, job: Job, finalise: Callable[[], Result]) -> None:
    task, revision = attempt.task, job.revision
    first = task.step == Task.Step.FINISH
    # The first result is replaced by later ones, while the scores beside it stay.
    result_folder = f"{task.folder}/result" if first else task.folder
    uploading = attempt.part(lifecycle.UPLOADING_FROM, 1)
    try:
        result = finalise()
        with attempt.output(uploading.part(0.8, 1), result_folder) as folder:
            files = [path.name for path in stored.save(result, folder, uploading.part(0, 0.8))]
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
