"""A file that is cut down when something else fills the disk, so that the database can still be written.

People make room by deleting, and a deletion is itself a write. Whatever filled the disk may take any room
that is set free, so the file is cut just before a write, and a little at a time.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper

from core.storage import SPARE_BYTES

BYTES = SPARE_BYTES // 2
ROOM_FOR_A_WRITE = 2**20


def restore() -> None:
    """Make the file whole, if the disk has plenty of room."""
    path = settings.HOME / "ballast"
    is_whole = path.exists() and path.stat().st_size == BYTES
    if not is_whole and shutil.disk_usage(settings.HOME).free > 2 * SPARE_BYTES:
        path.write_bytes(os.urandom(BYTES))  # Zeros could be compressed away.


def release(room: int, *, keep: int = 0) -> None:
    """Cut the file until the disk has `room` bytes free, or only `keep` bytes of the file are left."""
    path = settings.HOME / "ballast"
    with suppress(OSError):
        lacking = room - shutil.disk_usage(settings.HOME).free
        if lacking > 0 and (size := path.stat().st_size) > keep:
            os.truncate(path, max(size - lacking, keep))


def release_before_write(execute: Callable[..., Any], sql: object, *arguments: Any, keep: int = 0) -> Any:
    """A wrapper for Django's `execute_wrapper`."""
    if not str(sql).startswith("SELECT"):
        release(ROOM_FOR_A_WRITE, keep=keep)
    return execute(sql, *arguments)


# Heartbeats never stop, so they would hand all of it to a file that keeps growing. Half is kept for requests.
_release_up_to_half = partial(release_before_write, keep=BYTES // 2)


def attach(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Make room for each write on this connection. `core.apps` calls it whenever a connection opens."""
    if _release_up_to_half not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _release_up_to_half)  # `execute_wrapper` removes the last.
