"""SQLite's write-ahead log, which keeps old copies of pages, with deleted values, until it is emptied."""

import sqlite3
import time
from contextlib import closing, suppress

from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

MAX_WAIT_SECONDS = 0.25  # Writers queue behind the attempt, so it doesn't wait for a long reader.
_DELETION_WAIT_SECONDS = 3  # For a page that is reading, or another process that is emptying the log.
_ERASURE_WAIT_SECONDS = 10  # Well below the time for which a writer waits.


def empty(seconds: float = 0) -> bool:
    """Move the log into the database, where `secure_delete` has blanked what was deleted, and cut it short.

    A reader prevents that, and SQLite gives up at once if another process is doing the same. Return False if
    no attempt got through in `seconds`. The reconciler tries again in each sweep.
    """
    deadline = time.monotonic() + seconds
    while not _run("PRAGMA wal_checkpoint(TRUNCATE)", MAX_WAIT_SECONDS):
        if time.monotonic() >= deadline:
            return False
        time.sleep(MAX_WAIT_SECONDS)  # Writers have their turn.
    return True


def empty_on_commit() -> None:
    """Empty the log once after this transaction, however many things it deletes."""
    if not any(callback is _empty_after_deletion for _, callback, *_ in connection.run_on_commit):
        transaction.on_commit(_empty_after_deletion)


def _empty_after_deletion() -> None:
    empty(_DELETION_WAIT_SECONDS)


def rebuild_and_empty() -> bool:
    """Also drop the copies that rows left behind when they moved between pages, which `secure_delete` misses.

    Return False if the database was too busy, or the disk too full.
    """
    return _run("VACUUM", _ERASURE_WAIT_SECONDS) and empty(_ERASURE_WAIT_SECONDS)


def _run(statement: str, wait: float) -> bool:
    database = connections["default"]
    if not isinstance(database, DatabaseWrapper) or database.is_in_memory_db():
        return True
    path = database.settings_dict["NAME"]
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, wait)) as sqlite:
        outcome = sqlite.execute(statement).fetchone()
        return outcome is None or not outcome[0]  # A checkpoint's first number says whether it was blocked.
    return False
