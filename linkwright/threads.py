"""Running compiled loops on all cores.

Kernels are plain `nogil` functions on Python threads. Numba's own thread pool does not survive a fork or a
second caller, and its parallel loops take several times longer to compile.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


def thread_count() -> int:
    """`LINKWRIGHT_THREADS`, or else every core that this process may use."""
    if chosen := os.environ.get("LINKWRIGHT_THREADS"):
        return max(int(chosen), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """`work` of each item, in the items' order."""
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def slices(size: int, step: int) -> list[slice]:
    """Consecutive slices that cover `size` items. There is always one, so results can be concatenated."""
    return [slice(start, min(start + step, size)) for start in range(0, max(size, 1), step)]
