"""Making, running and revising a job. Each command checks the user's role and is audited.

Ready → Queued → Running → Uploading → Complete, or Failed or Cancelled. `lifecycle` holds what follows from
there. Functions reload the job that they are given and change it in place. What the user can put right is
raised as an `InputError`, and what isn't theirs as `NotFound`.
"""

import json
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from core.models import Role, audit
from core.services import subjects
from datasets.models import Dataset
from jobs.models import CellEdit, Decision, Job, JobInput, Run
from jobs.services import lifecycle
from linkwright.core.scope import MAX_SOURCES
from linkwright.errors import InputError
from linkwright.sources.decisions import Decision as Answer
from linkwright.sources.edits import Edit
from linkwright.spec import AFTER_SCORING, Frozen, Spec

_NO_DATASET = "Choose a dataset for this job first."


@transaction.atomic
def create(
    user: User,
    name: str,
    spec: Spec,
    *sources: Dataset,
    truth: Dataset | None = None,
    draft: bool = False,
    previous: Job | None = None,
) -> Job:
    """Return a Ready job, or a Draft that may lack its datasets. Datasets may still be being read."""
    job = Job(owner=user, status=Job.Status.DRAFT if draft else Job.Status.READY, previous=previous)
    _configure(user, job, name, spec, sources, truth)
    audit(user, "create", job)
    return job


@transaction.atomic
def edit(
    user: User,
    job: Job,
    name: str,
    spec: Spec,
    *sources: Dataset,
    truth: Dataset | None = None,
    draft: bool = False,
) -> None:
    """Replace the settings of a job that isn't running. It becomes Ready or a Draft, and loses any result."""
    job.lock(user, Role.EDITOR)
    if job.is_active:
        raise InputError("This job is running. Cancel it before you change it.")
    lifecycle.reset(job, Job.Status.DRAFT if draft else Job.Status.READY)
    _configure(user, job, name, spec, sources, truth)
    if not draft:
        audit(user, "edit", job)


def _configure(
    user: User, job: Job, name: str, spec: Spec, sources: Sequence[Dataset], truth: Dataset | None
) -> None:
    datasets, in_use = [*sources, truth] if truth else list(sources), job.datasets
    added = [dataset for dataset in datasets if dataset not in in_use]
    for dataset in sorted(added, key=lambda dataset: dataset.pk):
        dataset.lock(user, Role.VIEWER)
    if not sources and job.status != Job.Status.DRAFT:
        raise InputError(_NO_DATASET)
    if len(sources) > MAX_SOURCES:
        raise InputError(f"A job takes at most {MAX_SOURCES} datasets.")
    for dataset in sources:
        check_source(user, job, dataset)
    job.name, job.spec_json, job.truth = subjects.tidy_name(name), storable(spec), truth
    job.save()
    job.inputs.all().delete()
    JobInput.objects.bulk_create(
        JobInput(job=job, position=position, dataset=dataset) for position, dataset in enumerate(sources)
    )
    job.refresh_from_db()
    job.derive_from(user, added, keep=job.datasets)


def check_source(user: User, job: Job, dataset: Dataset) -> None:
    """Raise an `InputError` if the user may not make this dataset a source of the job.

    Deleting a dataset deletes its jobs. So only a job's owner may put it at the mercy of someone else.
    """
    if dataset.kind != Dataset.Kind.ROWS:
        raise InputError(f"{dataset.name} is a truth file. Choose a dataset of rows to link.")
    if job.owner_id not in (user.pk, dataset.owner_id) and dataset not in job.sources:
        raise InputError(
            f"This job belongs to {job.owner} and {dataset.name} doesn’t, so deleting the dataset would "
            f"delete their job. Use it in a job of your own, or share it and ask {job.owner} to add it."
        )


@transaction.atomic
def copy(user: User, job: Job) -> Job:
    """The user's own job with the same settings and decisions. They need access to its datasets."""
    job.lock(user, Role.VIEWER)
    for dataset in job.datasets:
        if not dataset.allows(user, Role.VIEWER):
            raise InputError(f"To copy this job, ask {dataset.owner} to share {dataset.name} with you.")
    draft = job.status == Job.Status.DRAFT
    twin = create(user, f"Copy of {job.name}", job.spec, *job.sources, truth=job.truth, draft=draft)
    carry_over(twin, (decision.answer for decision in job.decisions.all()))
    carry_outputs_over(user, twin, job, [each.edit for each in job.edits.all()])
    return twin


@transaction.atomic
def run(user: User, job: Job) -> None:
    """Queue the job, for the first time or again. It does nothing to a job that is already under way."""
    job.lock(user, Role.EDITOR)
    if job.is_active:
        return
    if not job.sources:
        raise InputError(_NO_DATASET)
    for dataset in job.datasets:
        if dataset.status == Dataset.Status.FAILED:
            raise InputError(dataset.error)
        if dataset.status == Dataset.Status.CHOOSE_SHEET:
            raise InputError(f"{dataset.name} has several sheets. Choose one on its page first.")
    lifecycle.start(job)
    audit(user, "run", job)


@transaction.atomic
def cancel(user: User, job: Job) -> None:
    """Stop a job that is under way. It does nothing to any other."""
    job.lock(user, Role.EDITOR)
    if job.is_active:
        lifecycle.stop(job, Run.Outcome.CANCELLED)
        audit(user, "cancel", job)


def lock_complete(user: User, job: Job) -> None:
    job.lock(user, Role.EDITOR)
    if not job.is_complete:
        raise InputError("Only a complete job's result can be adjusted.")


@transaction.atomic
def revise(user: User, job: Job, **changes: Any) -> None:
    """Change fields of a complete job's spec, such as `level`, `costs` or `merge_rules`.

    The job `is_updating` until a worker has finalised it again from its saved scores. A change that needs new
    scores, such as `learn` or a level below the pairs that were kept, sends it back to Queued. If that run
    fails or is cancelled, the job goes back to the result and the settings that it had.
    """
    lock_complete(user, job)
    spec = job.spec.replace(**changes)
    if spec == job.spec and not (job.error or job.rollback_reason):
        return
    job.spec_json = storable(spec)
    if changes.keys() <= AFTER_SCORING:
        job.run.resolved_spec_json = job.resolved_spec.replace(**changes).model_dump(mode="json")
        job.run.save(update_fields=["resolved_spec_json"])
        outdate(job)
    else:
        lifecycle.start(job)
    audit(user, "revise", job, ", ".join(changes))


@transaction.atomic
def decide(user: User, job: Job, answers: Iterable[Answer]) -> None:
    """Record a reviewer's answers, as one step for `undo`. The result follows, as after `revise`."""
    job.lock(user, Role.REVIEWER)
    batch = uuid.uuid4()
    made = Decision.objects.bulk_create(
        Decision(job=job, user=user, batch=batch, revision=job.revision + 1, answer_json=storable(answer))
        for answer in answers
    )
    outdate(job)
    audit(user, "decide", job, f"pairs: {len(made)}")


@transaction.atomic
def undo(user: User, job: Job) -> list[Answer]:
    """Take back the answers that this user recorded last, and return them."""
    job.lock(user, Role.REVIEWER)
    latest = job.decisions.filter(user=user).last()
    if latest is None:
        return []
    batch = job.decisions.filter(batch=latest.batch)
    answers = [decision.answer for decision in batch]
    batch.delete()
    outdate(job)
    audit(user, "undo", job, f"pairs: {len(answers)}")
    return answers


def carry_over(job: Job, answers: Iterable[Answer]) -> None:
    """Give a new job the answers made in another. They still say who made them, and can't be undone here."""
    batch = uuid.uuid4()
    Decision.objects.bulk_create(Decision(job=job, batch=batch, answer_json=storable(one)) for one in answers)


def suppression_lists_for(user: User, job: Job) -> list[Dataset]:
    """Return the job's suppression lists, for a user who makes something that must go on honouring them."""
    lists = list(job.suppression_lists.all())
    for dataset in lists:
        if not dataset.allows(user, Role.VIEWER):
            raise InputError(f"Ask {dataset.owner} to share the suppression list {dataset.name} with you.")
    return lists


def carry_outputs_over(user: User, job: Job, earlier: Job, edits: Iterable[Edit]) -> None:
    """Give a new job these hand edits, and the suppression lists of another."""
    lists = suppression_lists_for(user, earlier)
    job.suppression_lists.set(lists)
    job.derive_from(user, lists, keep=job.datasets)
    CellEdit.objects.bulk_create(CellEdit(job=job, edit_json=storable(edit)) for edit in edits)


def storable(settings: Frozen) -> dict[str, Any]:
    fields = settings.model_dump(mode="json")
    # PostgreSQL refuses NUL in JSON, where a backslash that is itself escaped starts no escape.
    if "\\u0000" in json.dumps(fields).replace("\\\\", ""):
        raise InputError("A setting holds a NUL character. Remove it.")
    return fields


def outdate(job: Job) -> None:
    """Save a locked job that has changed, and have its result made again. It checks no role."""
    job.revision += 1
    if job.is_complete:
        job.error = job.rollback_reason = ""
    job.save()
    lifecycle.catch_up(job)
