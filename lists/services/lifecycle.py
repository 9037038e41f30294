"""An operation's life: Queued → Running → Done or Failed. A load may stop as Previewed or Held on the way.

A list has one task while any of its operations is active, and that task takes the oldest. Call these
functions in a transaction that has locked the list's row. They check no role.
"""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from core import queue, storage
from core.models import Task
from datasets.models import Dataset
from lists.models import List, Operation

Kind, Status = Operation.Kind, Operation.Status


def current(kept: List) -> Operation | None:
    """Return the operation that is running, or else the one that is next."""
    active = kept.operations.filter(status__in=Operation.ACTIVE)
    return active.filter(status=Status.RUNNING).first() or active.last()


def add(kept: List, user: User, kind: str, **fields: Any) -> Operation:
    operation = kept.operations.create(user=user, kind=kind, **fields)
    queue_next(kept)
    return operation


def queue_next(kept: List) -> None:
    """Queue a task for the next operation, unless the list has one."""
    operation = current(kept)
    if operation and not Task.objects.filter(subject=kept.pk).exists():
        List.objects.filter(pk=kept.pk).update(progress=0)
        queue.enqueue(kept, Task.Step.LIST, small=operation.small)


def end(operation: Operation, status: str, **fields: Any) -> None:
    """Record how an operation ended, or that it waits. Earlier ones of its sort then need no attention."""
    fields = {"examples": {}, "finished": timezone.now(), "began_at_revision": None} | fields
    Operation.objects.filter(pk=operation.pk).update(status=status, **fields)
    operation.refresh_from_db()
    if status == Status.CANCELLED or operation.kind in Operation.READING:
        return
    if status == Status.DONE:
        _record_rows_held(operation)
    alike = Operation.objects.filter(list=operation.list_id, kind=operation.kind, source=operation.source)
    earlier = alike.filter(pk__lt=operation.pk)
    if status != Status.PREVIEWED:
        earlier.filter(status=Status.FAILED).update(dismissed=True)
    # Confirming an older file would overwrite the newer one.
    if status != Status.FAILED:
        outdated = Operation.WAITING if status == Status.DONE else [status]
        earlier.filter(status__in=outdated).update(status=Status.CANCELLED, examples={})


def _record_rows_held(operation: Operation) -> None:
    """Record that the list now holds the rows of a job or a dataset."""
    kept, dataset = operation.list, operation.dataset
    List.objects.filter(pk=kept.pk).update(is_ready=True)
    # An editor may load only their own dataset or the owner's, and the list needs no grant for the owner's.
    if dataset and operation.user_id in (dataset.owner_id, kept.owner_id):
        kept.derive_from(operation.user, [dataset], keep=[kept])


def failed(kept: List, reason: str) -> None:
    """End the operation that the list's task was for, and go on with the next."""
    if operation := current(kept):
        end(operation, Status.FAILED, error=reason)
    queue.withdraw(kept)
    queue_next(kept)


def needing_attention(kept: List) -> QuerySet[Operation]:
    """Return the loads that wait for confirmation, and the failures that nothing has made up for."""
    open_failure = Q(status=Status.FAILED, dismissed=False)
    writing = kept.operations.exclude(kind__in=Operation.READING)
    return writing.filter(open_failure | Q(status__in=Operation.WAITING))


def forget_values(operations: QuerySet[Operation]) -> None:
    """Remove all that these operations hold of any row: a preview's examples, and any file.

    One that is making a file starts again, since it may have read those rows.
    """
    operations.filter(kind__in=Operation.READING, status=Status.RUNNING).update(status=Status.QUEUED)
    for name in operations.exclude(result_file="").values_list("result_file", flat=True):
        storage.purge(name.rpartition("/")[0])
    operations.update(examples={}, result_file="")


def forget_exports(lists: Iterable[List]) -> None:
    forget_values(Operation.objects.filter(list__in=lists, kind=Kind.EXPORT))


def drop_dataset(instance: Dataset, **signal: Any) -> None:
    """Let go of a dataset that is being deleted. `lists.apps` connects this to the deletion."""
    operations = Operation.objects.filter(dataset=instance)
    forget_values(operations)
    forget_exports(List.objects.filter(suppression__dataset=instance))
    operations.filter(status__in=Operation.WAITING).update(status=Status.CANCELLED)
