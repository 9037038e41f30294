"""A job's tasks: the engine's pipeline, with each step's output passed on through storage."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from django.utils import timezone

from core import storage
from core.models import Task
from datasets.services import store
from jobs.models import Job
from jobs.results.inputs import load_inputs
from jobs.services import lifecycle
from linkwright import pipeline
from linkwright.core import artifacts as saving
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.scores import Scores
from linkwright.errors import InputError, LevelNotKept
from linkwright.progress import Progress
from linkwright.results import stored
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from worker.attempt import Attempt

OUTPUT = "output.npz"  # A plan, a part or scores.


def plan(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Loading the rows")
    inputs = inputs_of(job, job.spec)
    read_seconds = attempt.seconds
    attempt.advance(0.05, "Looking at the columns")
    spec = pipeline.resolve_spec(inputs, job.spec, attempt.part(0.05, 0.1))
    job_plan = pipeline.plan(inputs, spec, attempt.part(0.1, 0.95))
    with attempt.output() as folder:
        saving.save(job_plan, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.planned(
            job, inputs, spec, job_plan, {"read": read_seconds, "compare": attempt.seconds - read_seconds}
        )


def compare(attempt: Attempt, job: Job) -> None:
    part = pipeline.compare(job.settled, _plan_of(job), attempt.task.shard, attempt)
    with attempt.output() as folder:
        saving.save(part, folder / OUTPUT)
    with attempt.recording() as job:
        lifecycle.compared(job, part.histogram, attempt.seconds)


def finish(attempt: Attempt, job: Job) -> None:
    attempt.advance(0, "Scoring pairs")
    scoring = attempt.part(0, lifecycle.UPLOADING_FROM)
    inputs = inputs_of(job, job.settled)
    scores = pipeline.score(inputs, job.settled, _plan_of(job), _parts(job), scoring.part(0, 0.7))
    load_plan.cache_clear()
    elapsed = (timezone.now() - (job.run.started or job.created)).total_seconds()
    # The clock's time includes waiting for other jobs, and the tasks' own counts parallel shards twice.
    worked = job.run.timings["compare"] + attempt.seconds
    job.run.timings["compare"] = max(min(worked, elapsed - job.run.timings["read"]), 0.001)
    with attempt.output() as folder:
        saving.save(scores, folder / OUTPUT)
    _conclude(attempt, job, inputs, scores, scoring.part(0.7, 1))


def conclude_again(attempt: Attempt, job: Job) -> None:
    with storage.local_file(job.run.scores_file) as path:
        scores = saving.load_scores(path)
    _conclude(attempt, job, None, scores, attempt.part(0, lifecycle.UPLOADING_FROM))


def _conclude(attempt: Attempt, job: Job, inputs: Inputs | None, scores: Scores, progress: Progress) -> None:
    task, revision = attempt.task, job.revision
    first = task.step == Task.Step.FINISH
    # The first result is replaced by later ones, while the scores beside it stay.
    result_folder = f"{task.folder}/result" if first else task.folder
    uploading = attempt.part(lifecycle.UPLOADING_FROM, 1)
    try:
        inputs = inputs or inputs_of(job, job.settled)
        spec = job.settled if first else pipeline.resolve_spec(inputs, job.settled)
        result = pipeline.finalise(inputs, spec, scores, job.run.timings, progress)
        with attempt.output(uploading.part(0.8, 1), result_folder) as folder:
            files = [path.name for path in stored.save(result, folder, uploading.part(0, 0.8))]
            summary = json.loads((folder / "summary.json").read_bytes(), parse_constant=lambda _: None)
    except InputError as error:
        with attempt.recording() as current:
            if isinstance(error, LevelNotKept):
                lifecycle.keep_more(current, error, revision)
            else:
                lifecycle.failed(current, str(error), revision)
        return
    with attempt.recording() as current:
        if first:
            lifecycle.scored(current, f"{task.folder}/{OUTPUT}", job.run.timings)
        lifecycle.concluded(current, task, job, result_folder, files, summary)


def inputs_of(job: Job, spec: Spec) -> Inputs:
    """Decisions are read after the job's row, so a result never claims a newer revision than it holds."""
    answers = [decision.answer for decision in job.decisions.all()]
    return replace(
        load_inputs(spec, job.sources, job.truth, answers),
        edits=tuple(each.edit for each in job.edits.all()),
        suppression=tuple(map(store.load, job.suppression_lists.order_by("created"))),
    )


def _plan_of(job: Job) -> Plan:
    return load_plan(Task.objects.get(subject=job.pk, step=Task.Step.PLAN).folder)


@lru_cache(maxsize=1)
def load_plan(folder: str) -> Plan:
    """A worker mostly takes one job's shards in a row, and loads its plan once for them."""
    with storage.local_file(f"{folder}/{OUTPUT}") as path:
        return saving.load_plan(path)


def _parts(job: Job) -> Iterator[ShardOutput]:
    for task in Task.objects.filter(subject=job.pk, step=Task.Step.COMPARE).order_by("shard"):
        with storage.local_file(f"{task.folder}/{OUTPUT}") as path:
            yield saving.load_part(path)
