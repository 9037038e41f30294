"""Connected components, by union-find."""

import numpy as np
from numba import njit


def components(rows: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return, for each row, the first row that a chain of these pairs reaches: their transitive closure."""
    return _components(rows, left.astype(np.int32, copy=False), right.astype(np.int32, copy=False))


@njit(cache=True, nogil=True)
def find_root(parent: np.ndarray, row: int) -> int:
    """Return the root of a row's tree, and halve the path to it."""
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row + 0  # The sum is 64 bits wide, which a key of two rows needs.


@njit(cache=True, nogil=True)
def _components(rows: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    parent = np.arange(rows, dtype=np.int32)
    for pair in range(len(left)):
        x, y = find_root(parent, left[pair]), find_root(parent, right[pair])
        parent[max(x, y)] = min(x, y)
    for row in range(rows):
        parent[row] = parent[parent[row]]
    return parent
