"""How much memory this process may use, and how much it does."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from linkwright.errors import InputError

_DEFAULT_SHARE = 0.75  # Of the machine's memory. The rest is for the system, the web server and the database.
_USABLE_SHARE = 0.8  # Of the limit. The rest is for reading spilled arrays, and for low estimates.
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The number and the value of each option of mallopt(3): never shrink the heap unasked, map no array apart
# from it, and have one for all threads.
_MALLOPT = {"M_TRIM_THRESHOLD": (-1, -1), "M_MMAP_MAX": (-4, 0), "M_ARENA_MAX": (-8, 1)}
_UNITS = {"M": 10**6, "G": 10**9, "T": 10**12}
# What a job needs even when it spills all that it can, as measured on people: Python with its libraries, the
# pairs that the model learns from, which stop growing at a certain size, and the arrays of one stage.
_BASE_BYTES, _TRAINING_BYTES, _BYTES_PER_ROW = 300 * 10**6, 200 * 10**6, 150
_TRAINING_ROWS = 200_000

_chosen: int | None = None


def parse_size(size: str) -> int:
    """Return the bytes in a size such as 2GB or 800 MB."""
    found = re.fullmatch(r"\s*(\d{1,9}(?:\.\d{1,9})?)\s*([MGT])I?B?\s*", size.upper())
    if not found:
        raise InputError(f"{size!r} is not an amount of memory. Write it as 800MB or 4GB.")
    return int(float(found[1]) * _UNITS[found[2]])


def memory_limit() -> int:
    """Return the bytes that `limited_to` or `LINKWRIGHT_MEMORY` allows, or else a share of all there are."""
    if _chosen is not None:
        return _chosen
    if size := os.environ.get("LINKWRIGHT_MEMORY"):
        return parse_size(size)
    return int(_DEFAULT_SHARE * min([_installed(), *(limit.size for limit in _limits())]))


@contextmanager
def limited_to(size: str | None) -> Iterator[None]:
    """Set the limit for a while. It holds for the whole process, since that is what has the memory."""
    global _chosen
    before, _chosen = _chosen, _chosen if size is None else parse_size(size)
    try:
        yield
    finally:
        _chosen = before


def check_room(rows: int) -> None:
    """Refuse a job that would pass the limit however much it spilled."""
    needed = _BASE_BYTES + _TRAINING_BYTES * min(rows / _TRAINING_ROWS, 1) + _BYTES_PER_ROW * rows
    if needed > memory_limit():
        raise InputError(
            f"A job of {rows:,} rows needs {needed / 1e9 + 0.05:.1f} GB of memory, and may use "
            f"{memory_limit() / 1e9:.1f} GB. Allow more with --memory or LINKWRIGHT_MEMORY."
        )


def threads_that_fit(bytes_each: int) -> int:
    """Return how many threads may start work now, if each takes so much memory for the while."""
    limit = memory_limit()
    if 1000 * bytes_each < limit:
        return 1000
    return max(int(_USABLE_SHARE * limit - resident_bytes()[1]) // bytes_each, 1)


def available_bytes() -> int:
    """Return what is left of the machine's or the container's memory, which other workers may be filling."""
    import psutil

    return min([psutil.virtual_memory().available, *(limit.left() for limit in _limits())])


def share_one_heap() -> None:
    """Have NumPy, numba and Arrow use each other's freed memory again, and not ask the system for more.

    Fresh pages cost a twentieth of a large job's time, and separate heaps hold a third more memory. This
    changes the whole process, so it is for a program's entry point, before Arrow is imported.
    """
    import ctypes

    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOPT.values():
            ctypes.CDLL(None).mallopt(option, value)
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def give_back_freed() -> None:
    """Return to the system what the allocators have kept of freed arrays."""
    import ctypes

    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it, and needs it.
        trim(0)


def resident_bytes() -> tuple[int, int]:
    """Return all the memory that the process holds, and the part of it that no file stands behind."""
    import psutil

    held = psutil.Process().memory_info()
    return held.rss, held.rss - getattr(held, "shared", 0)  # Only Linux tells the two apart.


class _Limit(NamedTuple):
    """The memory limit of a container or a systemd service."""

    size: int
    statistics: Path  # The kernel's account of what its processes hold.

    def left(self) -> int:
        """Return what its processes have not taken. Cached files don't count, since they can be dropped."""
        with suppress(OSError):  # A sandbox may keep no such account.
            if held := re.search(r"^(?:anon|total_rss) (\d+)", self.statistics.read_text(), re.MULTILINE):
                return self.size - int(held[1])
        return self.size


def _installed() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cache
def _limits() -> list[_Limit]:
    """Return the limits of this process's control groups, of either version, that are below the machine's."""
    limits = []
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    for group in {each for path in own for each in (path, *path.parents)}:
        for path in (_CGROUPS / group / "memory.max", _CGROUPS / "memory" / group / "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # It is the other version's file, or it says "max".
                limits.append(_Limit(int(path.read_text()), path.with_name("memory.stat")))
    return [limit for limit in limits if limit.size < _installed()]
