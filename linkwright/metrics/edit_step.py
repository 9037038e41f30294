"""One step of the bit-parallel edit distance, which the metrics and the comparison levels both run.

It is Myers's algorithm with Hyyrö's swaps of neighbours. A column of the dynamic programming table is two
words of bits, `up` and `down`, which say where the distance is one more, or one less, than in the cell above.
So a column's last cell is the column's number, plus the bits set in `up`, less those set in `down`.
"""

from typing import Any

import numpy as np
from numba import njit

Bits = Any  # A uint32 or a uint64.
_ONE = np.uint32(1)


@njit(cache=True, nogil=True, inline="always")
def next_column(same: Bits, same_before: Bits, up: Bits, down: Bits, diagonal: Bits) -> tuple[Bits, ...]:
    """Return `up`, `down` and `diagonal` after one more character, which the other text has at bits `same`.

    `diagonal` says where a cell equals the one above and to its left. `same_before` is the last step's
    `same`, or 0 to count a swap as two edits.
    """
    swapped = ((~diagonal & same) << _ONE) & same_before
    diagonal = (((same & up) + up) ^ up) | same | down | swapped
    rises_across = ((down | ~(diagonal | up)) << _ONE) | _ONE
    falls_across = (diagonal & up) << _ONE
    return falls_across | ~(diagonal | rises_across), rises_across & diagonal, diagonal
