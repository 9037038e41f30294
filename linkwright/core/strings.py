"""Arrow strings as the two arrays that compiled loops read."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.core.hashing import hash_bytes, number_distinct
from linkwright.core.instructions import inner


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
        hashes = np.zeros(len(self.starts) - 1, np.uint64)
        _hash_each(self.chars, self.starts, first, last, hashes)
        return hashes


def distinct_texts(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's number among the distinct texts, and the first cell with each of those.

    Texts are told apart by their hashes. Among 20 million, two share one with a probability of 10⁻⁵.
    """
    return number_distinct(Strings.of(cells).hashes())


@inner
def _hash_each(chars: np.ndarray, starts: np.ndarray, first: int, last: int, hashes: np.ndarray) -> None:
    for value in range(len(hashes)):
        text = chars[starts[value] : starts[value + 1]][first:last]
        if len(text):
            hashes[value] = hash_bytes(text)
