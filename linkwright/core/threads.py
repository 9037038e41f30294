"""Running compiled loops on all cores.

Kernels are plain `nogil` functions on Python threads. Numba's own thread pool does not survive a fork or a
second caller, and its parallel loops take several times longer to compile.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

from linkwright.core.memory import threads_that_fit

Item = TypeVar("Item")
Output = TypeVar("Output")

_REPORT_SECONDS = 0.5
_this_thread = threading.local()


def thread_count() -> int:
    """Return `LINKWRIGHT_THREADS`, or else the number of cores that this process may use."""
    if chosen := os.environ.get("LINKWRIGHT_THREADS"):
        return max(int(chosen), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item], bytes_each: int = 0) -> list[Output]:
    """Return the `work` of each item, in the items' order.

    `bytes_each` is the memory that one item takes while it is worked on. No more run at once than fit.
    """
    items = list(items)
    threads = threads_for(items, bytes_each)
    if threads == 1:
        return [do_item(work, item) for item in items]
    with ThreadPoolExecutor(threads, initializer=_inherit, initargs=(_checks(),)) as pool:
        return list(pool.map(partial(do_item, work), items))


def in_turn(
    work: Callable[[Item], Output],
    items: Sequence[Item],
    report: Callable[[float], None] | None = None,
    bytes_each: int = 0,
) -> Iterator[Output]:
    """Yield the `work` of each item, in the items' order, with only a few results held at a time.

    `report` gets the share done, on the calling thread and at least twice a second. If it raises, the items
    not yet started are dropped, and those under way end at their next `stop_if_cancelled`.
    """
    threads = threads_for(items, bytes_each)
    if report is None and threads == 1:
        yield from (do_item(work, item) for item in items)
        return
    report, cancelled = report or (lambda done: None), threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=_inherit, initargs=((*_checks(), cancelled.is_set),))
    waiting, work = iter(items), partial(do_item, work)
    try:
        running = deque(pool.submit(work, item) for item in islice(waiting, 2 * threads))
        for done in range(len(items)):
            while wait([running[0]], _REPORT_SECONDS).not_done:
                report(done / len(items))
            running.extend(pool.submit(work, item) for item in islice(waiting, 1))
            yield running.popleft().result()
            report((done + 1) / len(items))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def threads_for(items: Sequence[Item], bytes_each: int) -> int:
    """Return how many threads should work on these items now."""
    if len(items) < 2 or getattr(_this_thread, "works_alone", False):
        return 1
    return min(thread_count(), threads_that_fit(bytes_each))


@contextmanager
def on_this_thread(alone: bool = True) -> Iterator[None]:
    """Start no threads for a while, since the work is less than starting them would be."""
    before, _this_thread.works_alone = getattr(_this_thread, "works_alone", False), alone
    try:
        yield
    finally:
        _this_thread.works_alone = before


@contextmanager
def cancelled_when(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Within this, and in the threads started from it, each item of work first asks whether to stop."""
    before = _checks()
    _inherit((*before, is_cancelled))
    try:
        yield
    finally:
        _inherit(before)


def stop_if_cancelled() -> None:
    """Raise `CancelledError` if the result of this thread's work is no longer wanted."""
    if any(is_cancelled() for is_cancelled in _checks()):
        raise CancelledError


def do_item(work: Callable[[Item], Output], item: Item) -> Output:
    """Return the `work` of one item, unless it is no longer wanted."""
    stop_if_cancelled()
    before, _this_thread.is_within_item = is_within_item(), True
    try:
        return work(item)
    finally:
        _this_thread.is_within_item = before


def is_within_item() -> bool:
    """Return whether the caller is part of one item's work, which may be on any thread."""
    return getattr(_this_thread, "is_within_item", False)


def _checks() -> tuple[Callable[[], bool], ...]:
    return getattr(_this_thread, "checks", ())


def _inherit(checks: tuple[Callable[[], bool], ...]) -> None:
    _this_thread.checks = checks


def slices(size: int, step: int) -> list[slice]:
    """Return consecutive slices that cover `size` items. There is always at least one."""
    return [slice(start, min(start + step, size)) for start in range(0, max(size, 1), step)]
