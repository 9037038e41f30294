"""SQLite's write-ahead log, which keeps old copies of pages, with deleted values, until it is emptied."""

import sqlite3
from contextlib import closing, suppress
from typing import Any

from django.db import connection

MAX_WAIT_SECONDS = 0.25  # Writers queue behind the attempt, so it doesn't wait for a long reader.


def empty() -> None:
    """Move the log into the database, where `secure_delete` has blanked what was deleted, and cut it short.

    A reader such as a backup prevents that. The reconciler tries again in each sweep.
    """
    database: Any = connection
    if database.vendor != "sqlite" or database.is_in_memory_db():
        return
    path = database.settings_dict["NAME"]
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, MAX_WAIT_SECONDS)) as sqlite:
        sqlite.execute("PRAGMA wal_checkpoint(TRUNCATE)")
