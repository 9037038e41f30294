"""Dividing a stage's work among threads and, on a server, among workers.

The workers of a job all run the same code on the same input. At each `partitioned` stage, a worker does the
partitions that no other has claimed, and reads the outputs of the rest. What lies between two stages is done
by each of them, so it takes no longer than on one worker, and none of it has to be sent.

A stage is named after all those that led up to it, with their sizes. So a worker that strays from the others'
course, as by a cache that they lack, goes on alone and does not take another stage's outputs for its own.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from itertools import pairwise
from typing import Any, Protocol

from linkwright.core.threads import Item, Output, do_item, in_turn, is_within_item, threads_for

# Each partition costs two transactions and a file, so neighbouring items share one.
MAX_PARTITIONS = 32
_WAIT_SECONDS = 0.02

_this_thread = threading.local()


class Exchange(Protocol):
    """Where the workers of one job claim partitions and leave their outputs. Any thread may call it."""

    def claim(self, stage: str, partitions: int) -> int | None:
        """Take a partition that is neither done nor in a living worker's hands, if there is one."""

    def publish(self, stage: str, partition: int, output: Any) -> None: ...

    def output(self, stage: str, partition: int) -> Any:
        """Return what was published, or None if it is still being worked on."""


@contextmanager
def shared_through(exchange: Exchange | None) -> Iterator[None]:
    """Share the stages that this thread runs, or with None keep them to itself for a while."""
    before = getattr(_this_thread, "exchange", None), getattr(_this_thread, "last_stage", "")
    _this_thread.exchange, _this_thread.last_stage = exchange, ""
    try:
        yield
    finally:
        _this_thread.exchange, _this_thread.last_stage = before


def partitioned(
    stage: str,
    work: Callable[[Item], Output],
    items: Sequence[Item],
    report: Callable[[float], None] | None = None,
    bytes_each: int = 0,
) -> Iterator[Output]:
    """Do as `in_turn` does, with the help of any other workers.

    `work` may run in another process, so it changes nothing that outlasts it, and returns only what
    `plain_data` can write. This is worth it where an output takes far longer to make than to copy.
    A worker does its own part before this returns, and waits for the others' only when it asks for them.
    """
    exchange: Exchange | None = getattr(_this_thread, "exchange", None)
    if exchange is None or len(items) < 2 or is_within_item():
        return in_turn(work, items, report, bytes_each)
    course = blake2b(f"{_this_thread.last_stage} {len(items)}".encode(), digest_size=8)
    name = _this_thread.last_stage = f"{stage}-{course.hexdigest()}"
    count = min(len(items), MAX_PARTITIONS)
    latest = 0  # Partitions are claimed in order, so this tells how far all the workers have come.
    partitions = [items[start:stop] for start, stop in pairwise(_bounds(len(items), count))]

    def claim_until_none_is_left(_: int) -> None:
        nonlocal latest
        while (number := exchange.claim(name, count)) is not None:
            latest = max(latest, number)
            exchange.publish(name, number, [do_item(work, item) for item in partitions[number]])

    def do_own_part() -> None:
        threads = range(threads_for(partitions, bytes_each))
        list(in_turn(claim_until_none_is_left, threads, report and (lambda _: report(latest / count))))

    def outputs() -> Iterator[Output]:
        for number in range(count):
            while (found := exchange.output(name, number)) is None:
                time.sleep(_WAIT_SECONDS)
                do_own_part()  # The worker that claimed it may have died.
            yield from found

    do_own_part()
    return outputs()


def _bounds(items: int, partitions: int) -> list[int]:
    return [items * number // partitions for number in range(partitions + 1)]
