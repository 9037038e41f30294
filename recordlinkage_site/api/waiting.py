"""Holding a request briefly for a worker, so that a script needn't poll after every step."""

import threading
import time
from collections.abc import Callable
from typing import Annotated

from ninja import Query

from core.errors import NotFound
from recordlinkage_site.api.access import Subject
from worker.models import Worker

WAIT = 25  # Seconds. Proxies and clients commonly give up after 30.
_FOR_A_WORKER = 10  # Seconds. A server that has just started answers before its workers do.
_PAUSE = 0.1
# Half the web server's threads. Further requests are answered at once, so that pages never queue behind them.
_waiters = threading.BoundedSemaphore(8)

Wait = Annotated[float, Query(ge=0, le=300, description="The most seconds to wait for a worker.")]


def wait_while(subject: Subject, busy: Callable[[Subject], bool], seconds: float = WAIT) -> Subject:
    """Reload the subject until it is no longer busy, or the time is up."""
    if not busy(subject) or not _waiters.acquire(blocking=False):
        return subject
    try:
        started = time.monotonic()
        while busy(subject) and (waited := time.monotonic() - started) < seconds:
            if waited > _FOR_A_WORKER and not Worker.alive().exists():
                break
            pause()
            try:
                subject.refresh_from_db()
            except subject.DoesNotExist:
                raise NotFound(f"The {subject._meta.verbose_name} was deleted meanwhile.") from None
    finally:
        _waiters.release()
    return subject


def pause() -> None:
    time.sleep(_PAUSE)
