"""Erasing rows from a job: from its scores and decisions. A worker then makes its result again from those.

The model is not fitted again, and no other pair's score changes, so everyone else's entity stays as it is.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core import queue, storage
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Decision, Job
from jobs.results.inputs import load_inputs
from jobs.services import commands, lifecycle
from linkwright import pipeline
from linkwright.core import artifacts
from linkwright.core.scores import Scores
from linkwright.errors import InputError
from linkwright.sources.decisions import key_text
from linkwright.sources.fingerprints import fingerprints
from linkwright.spec import Spec
from linkwright.tables.table import Table
from privacy.services import blanking
from privacy.services.blanking import Changed, Changes
from privacy.services.findings import job_rows
from privacy.services.values import Redactor

_SCORES_FILE = "output.npz"


@dataclass(frozen=True)
class Cleaned:
    """What is to change in one job. Its new scores lie beside the old ones until `swap`."""

    job: Job
    old_scores: str
    folder: str  # Of the new scores. Empty if the job has none.
    rows: int
    decisions: list[int]  # The ids of those to delete.
    last_decision: int  # The newest one that was looked at.
    loses_truth: bool


def clean(
    job: Job,
    rows: dict[str, list[int]],
    changes: dict[Dataset, Changes],
    redactor: Redactor,
    folder_name: str,
) -> Cleaned:
    """`rows` are those erased, by dataset. `changes` also has the new ids in truths."""
    erased = np.array(sorted(job_rows(job, rows)), np.int64)
    run = job.run_with_result
    spec = Spec.parse(run.settled_json) if run else job.spec
    decisions = list(job.decisions.all())
    folder = f"{job.folder}/{folder_name}" if run else ""
    if run:
        with storage.local_file(run.scores_file) as path:
            scores = without_rows(artifacts.load_scores(path), erased)
        scores = replace(scores, warnings=tuple(map(redactor.text, scores.warnings)))

        def write(scratch: Path) -> None:
            artifacts.save(scores, scratch / _SCORES_FILE)

        blanking.stage(folder, write)
    return Cleaned(
        job,
        run.scores_file if run else "",
        folder,
        len(erased),
        _decisions_about(job, spec, erased, decisions, redactor),
        max((each.pk for each in decisions), default=0),
        run is not None and not _truth_still_fits(job, spec, changes),
    )


def without_rows(scores: Scores, rows: np.ndarray) -> Scores:
    """Return the scores with no pair of these rows."""
    kept = ~(np.isin(scores.left, rows) | np.isin(scores.right, rows))
    changed = {
        name: getattr(scores, name)[kept]
        for name in ("left", "right", "score", "probability")
        if getattr(scores, name) is not None
    }
    if scores.outcomes.num_columns:
        changed["outcomes"] = scores.outcomes.filter(kept)
    if scores.questions is not None:
        changed["questions"] = (np.cumsum(kept) - 1)[scores.questions[kept[scores.questions]]]
    if (draws := scores.draws) is not None:
        changed["draws"] = draws.filter(~(np.isin(draws["left"], rows) | np.isin(draws["right"], rows)))
    return replace(scores, **changed)


def _decisions_about(
    job: Job, spec: Spec, erased: np.ndarray, decisions: list[Decision], redactor: Redactor
) -> list[int]:
    """Those about the erased rows, and those carried over from another job that name the person."""
    if not decisions or not len(erased):
        return []
    answers = {each.pk: each.answer for each in decisions}
    try:
        inputs = load_inputs(spec, job.sources, decisions=list(answers.values()))
    except InputError:  # The job can't run as it is set up, so its decisions are about none of its rows.
        about, keys = set(), set()
    else:
        placed = zip(inputs.reviews.decisions, np.isin(inputs.reviews.rows, erased), strict=True)
        about = {answer for answer, sides in placed if sides.any()}
        keys = set(map(key_text, fingerprints(inputs, spec)[erased].tolist()))
    return [
        pk
        for pk, answer in answers.items()
        if answer in about
        or any(row.key in keys or redactor.is_theirs(row.id) for row in (answer.a, answer.b))
    ]


def _truth_still_fits(job: Job, spec: Spec, changes: dict[Dataset, Changes]) -> bool:
    """It doesn't if the ids were replaced on one side only, because the user may not edit the other."""
    if job.truth is None:
        return True

    def changed(dataset: Dataset) -> Table:
        table = store.load(dataset)
        return replace(table, cells=blanking.with_changes(table.cells, changes.get(dataset, {})))

    try:
        pipeline.load(spec, *map(changed, job.sources), truth=changed(job.truth))
    except InputError:
        return False
    return True


def swap(cleaned: Cleaned, redactor: Redactor) -> Job:
    """Within a transaction, give the job its new scores, and have its result made again."""
    job = Job.objects.select_for_update(no_key=True).filter(pk=cleaned.job.pk).first()
    run = job.run_with_result if job else None
    if (
        job is None
        or job.sources != cleaned.job.sources
        or (run.scores_file if run else "") != cleaned.old_scores
    ):
        raise Changed
    job.decisions.filter(pk__in=cleaned.decisions).delete()
    for decision in job.decisions.all():
        answer = decision.answer
        if decision.pk > cleaned.last_decision and any(
            redactor.is_theirs(row.id) for row in (answer.a, answer.b)
        ):
            decision.delete()
        elif (redacted := redactor.json(decision.answer_json)) != decision.answer_json:
            job.decisions.filter(pk=decision.pk).update(answer_json=redacted)
    job.claims.all().delete()
    for each in job.runs.all():
        each.spec_json, each.settled_json = redactor.json(each.spec_json), redactor.json(each.settled_json)
        if each == run:
            blanking.keep(cleaned.folder)
            each.scores_file = f"{cleaned.folder}/{_SCORES_FILE}"
        each.save()
    job.spec_json = redactor.json(job.spec_json)
    job.error, job.rollback_reason = redactor.text(job.error), redactor.text(job.rollback_reason)
    if cleaned.loses_truth:
        commands.detach_truth(job)
    queue.withdraw(job)  # Whatever is under way, or was previewed, read the old rows.
    commands.outdate(job)
    if job.is_active:
        lifecycle.start(job)
    return job
