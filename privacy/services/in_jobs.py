"""Erasing rows from a job: from its scores, decisions and edits. A worker then makes its result again.

The model is not fitted again, and no other pair's score changes, so everyone else's entity stays as it is.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from core import queue, storage
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.results.inputs import JobSnapshot
from jobs.services import commands, lifecycle
from jobs.services.truth import detach_truth
from linkwright import pipeline
from linkwright.core import artifacts
from linkwright.core.scores import Scores
from linkwright.errors import InputError
from linkwright.outputs.edits import edited_entities
from linkwright.sources.decisions import RowName, key_text
from linkwright.sources.edits import Edit
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.spec import Spec
from linkwright.tables.table import Table
from linkwright.text.redaction import Redactor
from privacy.services import in_datasets
from privacy.services.findings import job_rows
from privacy.services.in_datasets import Changed, Changes

_SCORES_FILE = "output.npz"


@dataclass(frozen=True)
class Cleaned:
    """What is to change in one job. Its new scores lie beside the old ones until `swap`."""

    job: Job
    old_scores: str
    folder: str  # Of the new scores. Empty if the job has none.
    erased: np.ndarray  # Rows, numbered through its sources.
    decisions: list[int]  # The ids of those to delete.
    edits: list[int]
    loses_truth: bool


def clean(
    job: Job,
    rows: dict[str, list[int]],
    changes: dict[Dataset, Changes],
    redactor: Redactor,
    folder_name: str,
) -> Cleaned:
    """Store the job's scores without the erased `rows`, and find what else must go.

    `changes` has the datasets' new cells, with the new ids in truths.
    """
    erased = np.array(sorted(job_rows(job, rows)), np.int64)
    run = job.run_with_result
    folder = f"{job.folder}/{folder_name}" if run else ""
    if run:
        with storage.local_file(run.scores_file) as path:
            scores = without_rows(artifacts.load_scores(path), erased)
        if len(erased) and scores.sample_rank is None:  # Or the sample's answers would stop counting.
            spec = _spec_of(job)
            inputs = JobSnapshot(spec, job.sources).load()
            scores = replace(scores, sample_rank=content_order(fingerprints(inputs, spec), inputs, spec))
        scores = replace(scores, warnings=tuple(map(redactor.text, scores.warnings)))

        def write(scratch: Path) -> None:
            artifacts.save(scores, scratch / _SCORES_FILE)

        in_datasets.stage(folder, write)
    return Cleaned(
        job,
        run.scores_file if run else "",
        folder,
        erased,
        *_corrections_about(job, erased, redactor),
        run is not None and not _truth_still_fits(job, _spec_of(job), changes),
    )


def without_rows(scores: Scores, rows: np.ndarray) -> Scores:
    """Return the scores with no pair of these rows."""
    scores = scores.only_pairs(np.flatnonzero(~(np.isin(scores.left, rows) | np.isin(scores.right, rows))))
    if (draws := scores.draws) is not None:
        draws = draws.filter(~(np.isin(draws["left"], rows) | np.isin(draws["right"], rows)))
    return replace(scores, draws=draws)


def _corrections_about(job: Job, erased: np.ndarray, redactor: Redactor) -> tuple[list[int], list[int]]:
    """Return the ids of the decisions and the hand edits that are about the erased rows.

    Those that were carried over from another job may name a row of the person's that this one lacks.
    """
    answers = {each.pk: each.answer for each in job.decisions.all()}
    edits = {each.pk: each.edit for each in job.edits.all()}
    if not (answers or edits) or not len(erased):
        return [], []
    spec = _spec_of(job)
    about: set[object] = set()
    keys: set[str] = set()
    with suppress(InputError):  # The job can't run as it is set up, so nothing is about one of its rows.
        inputs = JobSnapshot(spec, job.sources, decisions=list(answers.values())).load()
        inputs = replace(inputs, edits=tuple(edits.values()))
        keys |= set(map(key_text, fingerprints(inputs, spec)[erased].tolist()))
        about |= set(compress(inputs.reviews.decisions, np.isin(inputs.reviews.rows, erased).sum(axis=1)))
        # With each row as its own entity, this gives the row that each edit hangs on.
        rows = edited_entities(inputs, spec, np.arange(inputs.scope.rows), inputs.ids[:0])
        about |= set(compress(inputs.edits, np.isin(rows, erased)))

    def names_them(*rows: RowName | Edit) -> bool:
        return any(row.key in keys or redactor.is_theirs(row.id) for row in rows)

    return (
        [pk for pk, answer in answers.items() if answer in about or names_them(answer.a, answer.b)],
        [pk for pk, edit in edits.items() if edit in about or names_them(edit)],
    )


def _truth_still_fits(job: Job, spec: Spec, changes: dict[Dataset, Changes]) -> bool:
    """Return whether the truth still names the job's rows. Its ids stay if the user may not edit it."""
    if job.truth is None:
        return True

    def changed(dataset: Dataset) -> Table:
        table = store.load(dataset)
        return replace(table, cells=in_datasets.with_changes(table.cells, changes.get(dataset, {})))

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
    _delete_corrections(job, cleaned, redactor)
    job.claims.all().delete()
    for each in job.runs.all():
        each.spec_json = redactor.json(each.spec_json)
        each.resolved_spec_json = redactor.json(each.resolved_spec_json)
        if each == run:
            in_datasets.keep(cleaned.folder)
            each.scores_file = f"{cleaned.folder}/{_SCORES_FILE}"
        each.save()
    job.spec_json = redactor.json(job.spec_json)
    job.error, job.rollback_reason = redactor.text(job.error), redactor.text(job.rollback_reason)
    if cleaned.loses_truth:
        detach_truth(job)
    queue.withdraw(job)  # Whatever is under way, or was previewed, read the old rows.
    commands.outdate(job)
    if job.is_active:
        lifecycle.start(job)
    return job


def _delete_corrections(job: Job, cleaned: Cleaned, redactor: Redactor) -> None:
    """Delete the decisions and edits about the erased rows, also those made since `clean`."""
    decisions, edits = cleaned.decisions, cleaned.edits
    if job.revision != cleaned.job.revision:
        # That instance still has the datasets as they were.
        decisions, edits = _corrections_about(cleaned.job, cleaned.erased, redactor)
    job.decisions.filter(pk__in=decisions).delete()
    job.edits.filter(pk__in=edits).delete()
    for others, field in ((job.decisions, "answer_json"), (job.edits, "edit_json")):
        for pk, stored in others.values_list("pk", field):
            if (redacted := redactor.json(stored)) != stored:
                others.filter(pk=pk).update(**{field: redacted})


def _spec_of(job: Job) -> Spec:
    run = job.run_with_result
    return Spec.parse(run.resolved_spec_json) if run else job.spec
