"""Spilling: moving the arrays that outlast a stage to disk, once they are large beside the memory limit.

A spilled array is a memory map of a temporary file, so it is used like any other, and no result depends on
what was spilled. The file has no name. Nobody else can open it, and the system removes it when the array is
dropped or the process ends, however that happens.
"""

import errno
import mmap
import resource
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

import numpy as np
import pyarrow as pa

from linkwright.core.memory import available_bytes, give_back_freed, memory_limit, resident_bytes
from linkwright.core.threads import slices
from linkwright.errors import InputError

_MIN_BYTES = 2**20  # A smaller array is not worth a file.
# These are shares of the memory limit. An array spills if it is larger than the first, or if the process
# holds more than the second, or half as much as the machine has left. Above the third, the pages of spilled
# arrays are given back to the system.
_LARGE_SHARE, _CROWDED_SHARE, _FULL_SHARE = 0.01, 0.2, 0.8
_CELLS_AT_ONCE = 250_000
_WATCH_SECONDS = 0.01
_OPEN_FILES = 10_240  # Asked for where the system names no limit. It is the most that macOS allows.

_maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_lock = threading.Lock()
_watcher: threading.Thread | None = None


class Spool:
    """An array that is made piece by piece along its first axis, in memory until it has to spill."""

    def __init__(self, empty: np.ndarray) -> None:
        """`empty` has no items, and gives the type and the other axes."""
        self._empty, self._pieces, self._bytes = empty, list[np.ndarray](), 0
        self._file: IO[bytes] | None = None

    def append(self, piece: np.ndarray) -> None:
        self._pieces.append(np.ascontiguousarray(piece, self._empty.dtype))
        self._bytes += self._pieces[-1].nbytes
        if self._file or _must_spill(self._bytes):
            try:
                self._file = self._file or _new_file()  # `array` closes it.
                self._file.writelines(each.reshape(-1).data for each in self._pieces)
                self._file.flush()
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                raise InputError(
                    f"The job is too large for memory, and the disk that holds {tempfile.gettempdir()} is "
                    "full. Free some space, or name a folder on a larger disk in TMPDIR."
                ) from None
            self._pieces.clear()

    def array(self) -> np.ndarray:
        """Return all the pieces as one array. The spool is then used up."""
        pieces, self._pieces = self._pieces, []
        if self._file is None:
            return pieces[0] if len(pieces) == 1 else np.concatenate([self._empty, *pieces])
        with self._file:
            mapped = mmap.mmap(self._file.fileno(), 0)
        _watch(mapped)
        return np.frombuffer(mapped, self._empty.dtype).reshape(-1, *self._empty.shape[1:])


class TextSpool:
    """The same for a `large_string` array without nulls."""

    def __init__(self) -> None:
        self._chars, self._starts = Spool(np.empty(0, np.uint8)), Spool(np.empty(0, np.int64))
        self._starts.append(np.zeros(1, np.int64))
        self._size = 0

    def append(self, piece: pa.Array) -> None:
        if len(piece):
            _, offsets, chars = piece.buffers()
            starts = np.frombuffer(offsets, np.int64, len(piece) + 1, piece.offset * 8)
            self._chars.append(np.frombuffer(chars or b"", np.uint8)[starts[0] : starts[-1]])
            self._starts.append(starts[1:] + (self._size - starts[0]))
            self._size += int(starts[-1] - starts[0])

    def array(self) -> pa.Array:
        starts = self._starts.array()
        buffers = pa.py_buffer(starts), pa.py_buffer(self._chars.array())
        return pa.LargeStringArray.from_buffers(len(starts) - 1, *buffers)


def stacked(pieces: Iterable[np.ndarray]) -> np.ndarray:
    """Join one or more arrays along their first axis. If they spill, they are never all in memory."""
    spool = None
    for piece in pieces:
        spool = spool or Spool(np.empty((0, *piece.shape[1:]), piece.dtype))
        spool.append(piece)
    assert spool is not None
    return spool.array()


def stacked_text(pieces: Iterable[pa.Array]) -> pa.Array:
    spool = TextSpool()
    for piece in pieces:
        spool.append(piece)
    return spool.array()


def whole_text(cells: pa.ChunkedArray) -> pa.Array:
    """Return a column of text as one array. Several chunks are joined, and spill if they must."""
    return cells.chunk(0) if cells.num_chunks == 1 else stacked_text(cells.chunks)


def taken(cells: pa.Array, places: np.ndarray) -> pa.Array:
    """Return `cells.take(places)` for text, which spills as it is made if it must."""
    if not _must_spill(cells.nbytes * len(places) // max(len(cells), 1)):
        return cells.take(places)
    return stacked_text(cells.take(places[part]) for part in slices(len(places), _CELLS_AT_ONCE))


def set_aside(array: np.ndarray) -> np.ndarray:
    """Return the array itself if there is room for it, and otherwise a spilled copy."""
    return stacked([array]) if _must_spill(array.nbytes) else array


def text_set_aside(cells: pa.Array) -> pa.Array:
    return stacked_text([cells]) if _must_spill(cells.nbytes) else cells


def _must_spill(size: int) -> bool:
    if size < _MIN_BYTES:
        return False
    limit = memory_limit()
    return size > _LARGE_SHARE * limit or resident_bytes()[1] > min(
        _CROWDED_SHARE * limit, available_bytes() / 2
    )


def _new_file() -> IO[bytes]:
    """Each spilled array keeps its file open, and a wide table has more than a process may by default."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else most
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    return tempfile.TemporaryFile()


def _watch(mapped: mmap.mmap) -> None:
    global _watcher
    with _lock:
        _maps.add(mapped)
        if _watcher is None or not _watcher.is_alive():  # No thread survives a fork.
            _watcher = threading.Thread(target=_keep_within_limit, name="spill", daemon=True)
            _watcher.start()


def _keep_within_limit() -> None:
    """Give back the pages of all spilled arrays whenever the process nears its limit.

    A page that was read counts as the process's memory until then. Its content stays in the file.
    """
    global _watcher
    while True:
        time.sleep(_WATCH_SECONDS)
        with _lock:
            if not _maps:
                _watcher = None
                return
            if resident_bytes()[0] > _FULL_SHARE * memory_limit():
                _release_pages()


def _release_pages() -> None:
    for mapped in _maps:
        mapped.madvise(mmap.MADV_DONTNEED)
    give_back_freed()
