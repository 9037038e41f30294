"""Arrow strings as the two arrays that compiled loops read."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit


class Strings(NamedTuple):
    chars: np.ndarray  # UTF-8 bytes, one value after another.
    starts: np.ndarray  # One more than there are values.

    @classmethod
    def of(cls, values: pa.Array) -> "Strings":
        """A view of a `large_string` array with no nulls."""
        _, starts, chars = values.buffers()
        view = cls(
            np.frombuffer(chars or b"", np.uint8),
            np.frombuffer(starts, np.int64)[values.offset :][: len(values) + 1],
        )
        return view.frozen()

    def frozen(self) -> "Strings":
        """Read-only, because numba compiles a loop again for each mix of read-only and writable arrays."""
        self.chars.flags.writeable = self.starts.flags.writeable = False
        return self

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def arrow(self) -> pa.Array:
        return pa.LargeStringArray.from_buffers(
            len(self.starts) - 1, pa.py_buffer(self.starts), pa.py_buffer(self.chars)
        )

    def hashes(self, first: int = 0, last: int = 2**31) -> np.ndarray:
        """A uint64 for each value's `[first:last]`, the same on every machine, and 0 where that is empty."""
        return _hashes(self.chars, self.starts, first, last)


@njit(cache=True, nogil=True)
def hash_bytes(text: np.ndarray) -> np.uint64:
    """FNV-1a, with its high bits folded into the low ones."""
    value = np.uint64(0xCBF29CE484222325)
    for char in text:
        value = (value ^ np.uint64(char)) * np.uint64(0x100000001B3)
    value = (value ^ value >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ value >> np.uint64(29)


@njit(cache=True, nogil=True)
def _hashes(chars: np.ndarray, starts: np.ndarray, first: int, last: int) -> np.ndarray:
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for value in range(len(hashes)):
        text = chars[starts[value] : starts[value + 1]][first:last]
        if len(text):
            hashes[value] = hash_bytes(text)
    return hashes


def mix(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """One hash for each pair of hashes. Their order matters."""
    mixed = (one ^ (one >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9) + other
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
