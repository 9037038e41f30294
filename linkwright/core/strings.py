"""Arrow strings as the two arrays that compiled loops read."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from linkwright.core.hashing import hash_bytes


class Strings(NamedTuple):
    chars: np.ndarray  # UTF-8 bytes, one value after another.
    starts: np.ndarray  # Where each value starts, followed by where the last one ends.

    @classmethod
    def of(cls, values: pa.Array) -> "Strings":
        """Return a view of a `large_string` array that has no nulls."""
        _, offsets, chars = values.buffers()
        starts = np.frombuffer(offsets, np.int64)[values.offset :][: len(values) + 1]
        return cls(np.frombuffer(chars or b"", np.uint8), starts).frozen()

    def frozen(self) -> "Strings":
        """Make the arrays read-only. Numba compiles a loop again for each mix of read-only and writable."""
        self.chars.flags.writeable = self.starts.flags.writeable = False
        return self

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def arrow(self) -> pa.Array:
        buffers = pa.py_buffer(self.starts), pa.py_buffer(self.chars)
        return pa.LargeStringArray.from_buffers(len(self.starts) - 1, *buffers)

    def hashes(self, first: int = 0, last: int = 2**31) -> np.ndarray:
        """Return a uint64 for each value's bytes `[first:last]`, which is 0 where there are none."""
        return _hashes(self.chars, self.starts, first, last)


@njit(cache=True, nogil=True)
def _hashes(chars: np.ndarray, starts: np.ndarray, first: int, last: int) -> np.ndarray:
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for value in range(len(hashes)):
        text = chars[starts[value] : starts[value + 1]][first:last]
        if len(text):
            hashes[value] = hash_bytes(text)
    return hashes
