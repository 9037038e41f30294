"""A list's tasks: carrying out its next operation, and writing its crosswalk to a database."""

from collections import Counter

import pyarrow as pa
from django.utils import timezone

from databases.models import WriteBack
from databases.services import writing
from linkwright.tables.write import write_parquet
from lists.models import List, Operation
from lists.services import lifecycle, operations, stores
from worker import leases
from worker.attempt import Attempt

MATCHES_FILE = "matches.parquet"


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
        if operation.kind == Operation.Kind.MATCH:
            outcome = _save_matches(attempt, operation, operations.match(operation, store, attempt))
        else:
            outcome = operations.write(operation, store, attempt)
    with attempt.ending() as kept:
        lifecycle.end(operation, **outcome)
        lifecycle.queue_next(kept)


def _save_matches(attempt: Attempt, operation: Operation, matches: pa.Table) -> operations.Outcome:
    with attempt.output() as folder:
        write_parquet(matches, folder / MATCHES_FILE)
    decisions = Counter(matches["decision"].to_pylist())
    counts = {"rows": len(matches), "matched": decisions["link"], "doubtful": decisions["review"]}
    counts["unmatched"] = len(matches) - decisions["link"] - decisions["review"]
    return {
        "status": Operation.Status.DONE,
        "report": counts,
        "origin": {"file": operation.dataset and operation.dataset.parquet},
        "result_file": f"{attempt.task.folder}/{MATCHES_FILE}",
    }


def write_back(attempt: Attempt, target: WriteBack) -> None:
    writing.write(target)
    with attempt.ending() as current:
        current.status, current.written = WriteBack.Status.WRITTEN, timezone.now()
        current.save()
        if current.asked != target.asked:
            writing.ask(current)
