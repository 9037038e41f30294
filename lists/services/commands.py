"""Making and deleting lists, and asking a worker for an operation. Each checks the role and is audited.

What the user can put right is raised as an `InputError`, and what isn't theirs as `NotFound`.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from core import queue
from core.models import DerivedGrant, Role, audit
from core.services import subjects
from datasets.models import Dataset
from jobs.models import SMALL_ROWS, Job
from jobs.results.files import NotCurrent
from jobs.services.commands import suppression_lists_for
from linkwright.errors import InputError
from lists.models import List, Operation
from lists.services import lifecycle, stores, suppression

Kind, Status, Consent = Operation.Kind, Operation.Status, Operation.Consent
MAX_SOURCE_NAME = 60


def source_name(name: str) -> str:
    """Return a source's name as it can stand in an address."""
    name = " ".join(name.split())
    if not name.strip(".") or "/" in name or not name.isprintable() or len(name) > MAX_SOURCE_NAME:
        raise InputError(f"Give the source a name of up to {MAX_SOURCE_NAME} characters, with no slash.")
    return name


def suggested_names(datasets: Sequence[Dataset]) -> list[str]:
    """Return a different source name for each dataset: its own, without a file's ending."""
    names: list[str] = []
    for dataset in datasets:
        stem = dataset.name.removesuffix(PurePosixPath(dataset.file_name).suffix).replace("/", " ")
        name = stem = " ".join(stem[: MAX_SOURCE_NAME - 4].split()).strip(". ") or "source"
        number = 1
        while name.casefold() in map(str.casefold, names):
            number += 1
            name = f"{stem} {number}"
        names.append(name)
    return names


@transaction.atomic
def create(user: User, name: str) -> List:
    """Return an empty list, which learns how to match from its first load."""
    kept = List.objects.create(owner=user, name=subjects.tidy_name(name), is_ready=True)
    stores.open_store(kept.pk, create=True).close()
    audit(user, "create", kept)
    return kept


@transaction.atomic
def keep(user: User, job: Job, name: str = "", sources: Sequence[str] = ()) -> List:
    """Return the user's own list, which a worker fills with the job's rows, ids, settings and decisions."""
    job.lock(user, Role.VIEWER)
    if not job.is_complete:
        raise NotCurrent("This job has no result yet.")
    names = [source_name(each) for each in sources] or suggested_names(job.sources)
    if len(names) != len(job.sources) or len({each.casefold() for each in names}) < len(names):
        raise InputError(f"Give each of the job’s {len(job.sources)} sources a name of its own.")
    kept = List.objects.create(owner=user, name=subjects.tidy_name(name.strip() or job.name), job=job)
    kept.derive_from(user, [job])
    suppression.set_datasets(user, kept, suppression_lists_for(user, job))
    lifecycle.add(kept, user, Kind.KEEP, options={"names": names}, small=job.is_small, origin_name=job.name)
    audit(user, "download", job, "everything, as a list")
    audit(user, "create", kept)
    return kept


@transaction.atomic
def delete(user: User, kept: List) -> None:
    """Delete a list with its store. Should that stay behind, the reconciler removes it with the folder."""
    kept.lock(user, Role.OWNER)
    transaction.on_commit(partial(stores.drop, kept.pk), robust=True)
    subjects.delete_unchecked(user, kept)


@transaction.atomic
def load(
    user: User, kept: List, source: str, dataset: Dataset, *, consent: str = Consent.USUAL, **options: Any
) -> Operation:
    """Have a worker load a dataset as a source. `options` are `id`, `append`, `columns` and `unique`."""
    kept.lock(user, Role.EDITOR)
    _check_rows(user, dataset)
    is_lent = dataset.owner_id not in (user.pk, kept.owner_id)
    if user.pk != kept.owner_id and (is_lent or DerivedGrant.objects.filter(subject=dataset.pk).exists()):
        raise InputError(
            f"{dataset.name} holds rows that someone else shared, and the list would close if they stopped. "
            f"Only its owner, {kept.owner}, may load it."
        )
    rows = {"dataset": dataset, "origin_name": dataset.name, "small": _is_small(kept, dataset.rows)}
    return load_from(user, kept, source, consent=consent, options=options, **rows)


@transaction.atomic
def load_from(user: User, kept: List, source: str, **fields: Any) -> Operation:
    """Have a worker load the rows that an `Operation` with these fields reads."""
    kept.lock(user, Role.EDITOR)
    source = source_name(source)
    known = {each.name.casefold(): each.name for each in stores.store_of(kept).info().sources}
    operation = lifecycle.add(kept, user, Kind.LOAD, source=known.get(source.casefold(), source), **fields)
    action = "preview load" if operation.consent == Consent.NONE else "load"
    audit(user, action, kept, f"{operation.source}, from {operation.origin_name}")
    return operation


@transaction.atomic
def confirm(user: User, operation: Operation) -> None:
    """Go ahead with a load that waits. It is held again if it would now change more than was shown."""
    kept = operation.list
    kept.lock(user, Role.EDITOR)
    operation.refresh_from_db()
    if operation.is_active or operation.status == Status.DONE:
        return
    if not operation.is_waiting:
        raise InputError(f"This load is {operation.status}, so it can’t go ahead. Load the file again.")
    if operation.dataset and not operation.dataset.allows(operation.user, Role.VIEWER):
        raise InputError(f"{operation.origin_name} is no longer shared with {operation.user}.")
    operation.status, operation.consent, operation.finished = Status.QUEUED, Consent.SHOWN, None
    operation.save()
    lifecycle.queue_next(kept)
    audit(user, "load", kept, f"{operation.source}, from {operation.origin_name}, confirmed")


@transaction.atomic
def cancel(user: User, operation: Operation) -> None:
    """Drop an operation that has not begun or that waits, or put a failure aside."""
    kept = operation.list
    is_own_match = operation.kind == Kind.MATCH and operation.user_id == user.pk
    kept.lock(user, Role.VIEWER if is_own_match else Role.EDITOR)
    operation.refresh_from_db()
    if operation.status in (Status.RUNNING, Status.DONE) or operation.kind == Kind.KEEP:
        raise InputError("It is too late to cancel that. A load can be undone once it is done.")
    if operation.status == Status.CANCELLED or operation.dismissed:
        return
    if operation.status == Status.FAILED:
        Operation.objects.filter(pk=operation.pk).update(dismissed=True)
    else:
        lifecycle.end(operation, Status.CANCELLED)
    if lifecycle.current(kept) is None:
        queue.withdraw(kept)
    audit(user, "cancel", kept, str(operation))


@transaction.atomic
def undo(user: User, kept: List, revision: int | None = None) -> Operation:
    """Have a worker take back the last load. `revision` is the one that the user takes it to be."""
    kept.lock(user, Role.EDITOR)
    last = stores.store_of(kept).info().undoable
    if last is None:
        raise InputError("There is no load to undo. Only the last one can be, and only once.")
    if revision not in (None, last.number):
        raise InputError(f"Nothing was undone, because {last.source} has been loaded since.")
    if pending := kept.operations.filter(kind=Kind.UNDO, status__in=Operation.ACTIVE).first():
        return pending
    audit(user, "undo load", kept, last.source)
    fields = {"source": last.source, "options": {"revision": last.number}, "small": _is_small(kept)}
    return lifecycle.add(kept, user, Kind.UNDO, **fields)


@transaction.atomic
def refit(user: User, kept: List) -> Operation:
    """Have a worker fit the model to the list as it is now."""
    kept.lock(user, Role.EDITOR)
    _require_records(kept)
    audit(user, "refit", kept)
    return lifecycle.add(kept, user, Kind.REFIT, small=_is_small(kept))


@transaction.atomic
def configure(user: User, kept: List, changes: Mapping[str, Any]) -> Operation:
    """Have a worker change fields of the list's spec, such as `level` or `never_link`, and regroup."""
    kept.lock(user, Role.EDITOR)
    _require_records(kept)
    spec = stores.store_of(kept).spec.replace(**changes)
    options = spec.model_dump(mode="json", include=set(changes))
    audit(user, "revise", kept, ", ".join(changes))
    return lifecycle.add(kept, user, Kind.CONFIGURE, options=options, small=_is_small(kept))


@transaction.atomic
def match_file(user: User, kept: List, dataset: Dataset, id: str | None = None) -> Operation:
    """Have a worker find each row's entity, adding nothing. Only this user sees the outcome."""
    kept.lock(user, Role.VIEWER)
    _require_records(kept)
    _check_rows(user, dataset)
    audit(user, "match", kept, dataset.name)
    rows = {"dataset": dataset, "origin_name": dataset.name, "small": _is_small(kept, dataset.rows)}
    return lifecycle.add(kept, user, Kind.MATCH, options={"id": id}, **rows)


def operations_for(user: User, kept: List) -> QuerySet[Operation]:
    """Return the list's operations, newest first, without the files that other people have matched."""
    return kept.operations.filter(Q(user=user) | ~Q(kind=Kind.MATCH)).select_related("user")


def _check_rows(user: User, dataset: Dataset) -> None:
    dataset.lock(user, Role.VIEWER)
    if dataset.kind != Dataset.Kind.ROWS:
        raise InputError(f"{dataset.name} holds known matches. Choose a dataset of rows.")
    dataset.require_ready()


def _require_records(kept: List) -> None:
    if not stores.store_of(kept).info().records:
        raise InputError("This list is empty. Load a file into it first.")


def _is_small(kept: List, new_rows: int = 0) -> bool:
    """Whether even fitting the model again would take only a few seconds."""
    return stores.store_of(kept).info().records + new_rows <= SMALL_ROWS
