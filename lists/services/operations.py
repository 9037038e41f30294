"""What each kind of operation does to a list's store, in a worker. It checks no role.

The store commits apart from the site's database, so a worker can die between the two. The next attempt then
finds the operation's revision in the store, and only records it.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.dispatch import Signal

from datasets.services import store as datasets
from jobs.results.files import open_result
from linkwright.errors import InputError
from linkwright.lists import KeptList, LoadHeld, LoadReport, Revision
from linkwright.progress import Progress
from linkwright.tables.table import Table
from lists.models import Operation
from lists.services import exports

Kind, Status, Consent = Operation.Kind, Operation.Status, Operation.Consent
Outcome = dict[str, Any]  # The arguments of `lifecycle.end`.
_COUNTS = ("rows", "added", "changed", "deleted", "unchanged", "erased")
_DECISION_COUNTS = {"link": "matched", "review": "doubtful", "no link": "unmatched"}


def _dataset_rows(operation: Operation) -> Table:
    if operation.dataset is None:
        raise InputError(f"{operation.origin_name} was deleted before it could be used.")
    return datasets.load_not_erased(operation.dataset)


# How an operation gets its rows, by its `reader`. The apps above this one add theirs.
READERS: dict[str, Callable[[Operation], Table]] = {"dataset": _dataset_rows}
# Sent with `operation` and `store` once that is stored, even if it changed nothing. It can come twice.
written = Signal()


def write(operation: Operation, store: KeptList, progress: Progress) -> Outcome:
    """Carry out an operation that changes the list, exactly once."""
    if stored := _stored_already(operation, store):
        outcome = _done(stored, operation.report | stored.counts if operation.kind == Kind.LOAD else {})
    elif operation.kind == Kind.LOAD:
        outcome = _load(operation, store, progress)
    else:
        outcome = _done(_revised(operation, store, progress), {})
    if outcome["status"] == Status.DONE:
        written.send(Operation, operation=operation, store=store)
    return outcome


def read(operation: Operation, store: KeptList, progress: Progress) -> tuple[pa.Table, Outcome]:
    """Carry out a match or an export, and return the table for its file."""
    if operation.kind == Kind.EXPORT:
        origin = exports.version(operation.list, store)
        table = exports.make_table(operation.list, store, operation.options["table"])
        return table, {"status": Status.DONE, "origin": origin}
    rows = READERS[operation.reader](operation)
    matches = store.match_table(rows, id=operation.options["id"], progress=progress)
    decisions = Counter(matches["decision"].to_pylist())
    counts = {name: decisions[decision] for decision, name in _DECISION_COUNTS.items()}
    origin = {"file": operation.dataset and operation.dataset.parquet}
    return matches, {"status": Status.DONE, "report": {"rows": len(matches), **counts}, "origin": origin}


def _stored_already(operation: Operation, store: KeptList) -> Revision | None:
    began = operation.began_at_revision or 0
    since = store.revisions(limit=store.info().revision - began)
    return next((each for each in since if each.number > began and each.kind == operation.kind), None)


def _done(revision: Revision | None, report: dict[str, Any]) -> Outcome:
    return {"status": Status.DONE, "report": report | {"revision": revision and asdict(revision)}}


def _load(operation: Operation, store: KeptList, progress: Progress) -> Outcome:
    progress.advance(0, "Reading the rows")
    rows, options = READERS[operation.reader](operation), operation.options
    if operation.consent == Consent.NONE:
        reading = {name: value for name, value in options.items() if name != "unique"}
        return _waiting(store.preview(operation.source, rows, **reading))

    def load(*, confirm: bool) -> Outcome:
        by = operation.user.get_username()
        report = store.load(operation.source, rows, **options, confirm=confirm, by=by, progress=progress)
        return _done(report.revision, _without_values(report))

    try:
        return load(confirm=operation.consent == Consent.ANY)
    except LoadHeld as held:
        if operation.consent == Consent.SHOWN and _is_within(held.report, operation.report):
            return load(confirm=True)
        return _waiting(held.report)


def _is_within(report: LoadReport, shown: dict[str, Any]) -> bool:
    return report.deleted <= shown["deleted"] and report.changed <= shown["changed"]


def _waiting(report: LoadReport) -> Outcome:
    examples: dict[str, list[Any]] = {}
    for change in report.examples:
        # Pairs keep the columns in order, which PostgreSQL doesn't do for an object's keys.
        cells = [list((side or {}).items()) for side in (change.before, change.after)]
        examples.setdefault(change.kind, []).append([change.id, *cells])
    status = Status.HELD if report.hold else Status.PREVIEWED
    return {"status": status, "report": _without_values(report), "examples": examples}


def _without_values(report: LoadReport) -> dict[str, Any]:
    return {name: getattr(report, name) for name in (*_COUNTS, "hold", "notes", "id_column", "columns")}


def _keep(operation: Operation, store: KeptList, progress: Progress) -> Revision:
    job = operation.list.job
    if job is None or not job.is_complete:
        raise InputError("Its job was deleted or changed first. Delete this list, and keep a finished job.")
    progress.advance(0, "Loading the rows")
    with open_result(job, "entities.parquet") as file:
        entity_ids = pq.ParquetFile(file).read(["entity_id"])["entity_id"]
    return store.keep_job(
        job.resolved_spec,
        [datasets.load_not_erased(each) for each in job.sources],
        entity_ids.filter(np.concatenate([datasets.not_erased(each) for each in job.sources])),
        [decision.answer for decision in job.decisions.filter(revision__lte=job.run.revision)],
        names=operation.options["names"],
        by=operation.user.get_username(),
        progress=progress,
        edits=[each.edit for each in job.edits.all()],
    )


def _revised(operation: Operation, store: KeptList, progress: Progress) -> Revision:
    by = operation.user.get_username()
    if operation.kind == Kind.KEEP:
        return _keep(operation, store, progress)
    if operation.kind == Kind.REFIT:
        return store.refit(by, progress)
    if operation.kind == Kind.CONFIGURE:
        return store.configure(by, progress, **operation.options)
    last = store.info().undoable
    if last is None or last.number != operation.options["revision"]:
        raise InputError("Nothing was undone, because that load is no longer the last one.")
    return store.undo(by, progress)
