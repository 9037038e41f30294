"""A list's tasks: carrying out its next operation, and writing its crosswalk to a database."""

from django.utils import timezone

from core import storage
from databases.models import WriteBack
from databases.services import writing
from linkwright.tables.write import write_parquet
from lists.models import List, Operation
from lists.services import lifecycle, operations, stores
from worker import leases
from worker.attempt import Attempt

_RESULT_FILE = "table.parquet"


def perform(attempt: Attempt, kept: List) -> None:
    with stores.open_store(kept.pk, create=not kept.is_ready) as store:
        with leases.holding(attempt.task) as kept:
            operation = lifecycle.current(kept)
            if operation is None:
                leases.drop(attempt.task)
                return
            if operation.status == Operation.Status.QUEUED:
                operation.status = Operation.Status.RUNNING
                operation.began_at_revision = store.info().revision if kept.is_ready else 0
                operation.save()
        if operation.kind in Operation.READING:
            table, outcome = operations.read(operation, store, attempt)
            with attempt.output() as folder:
                write_parquet(table, folder / _RESULT_FILE)
            outcome["result_file"] = f"{attempt.task.folder}/{_RESULT_FILE}"
        else:
            outcome = operations.write(operation, store, attempt)
    with attempt.ending() as kept:
        if kept.operations.select_for_update().filter(pk=operation.pk, status=Operation.Status.RUNNING):
            lifecycle.end(operation, **outcome)
        else:  # An erasure has queued it again.
            storage.purge(attempt.task.folder)
        lifecycle.queue_next(kept)


def write_back(attempt: Attempt, target: WriteBack) -> None:
    writing.write(target)
    with attempt.ending() as current:
        current.status, current.written = WriteBack.Status.WRITTEN, timezone.now()
        current.save()
        if current.asked != target.asked:
            writing.ask(current)
