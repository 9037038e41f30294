"""Work on all cores whose results and progress reach the calling thread as they come."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice

from linkwright.threads import Item, Output, thread_count

_REPORT_SECONDS = 0.5


def in_turn(
    work: Callable[[Item], Output], items: Sequence[Item], report: Callable[[float], None]
) -> Iterator[Output]:
    """`work` of each item, in the items' order, with only a few results held at a time.

    `report` gets the share done, on the calling thread and at least twice a second. If it raises, the items
    not yet started are dropped.
    """
    pool, waiting = ThreadPoolExecutor(thread_count()), iter(items)
    try:
        running = deque(pool.submit(work, item) for item in islice(waiting, 2 * thread_count()))
        for done in range(len(items)):
            while wait([running[0]], _REPORT_SECONDS).not_done:
                report(done / len(items))
            running.extend(pool.submit(work, item) for item in islice(waiting, 1))
            yield running.popleft().result()
            report((done + 1) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
