"""Hashes of what rows hold. Exported decisions and entity ids rest on them, so they must never change."""

import hashlib

import numpy as np
import pyarrow as pa
from numba import njit

from linkwright.core.hashing import order_of
from linkwright.core.partitions import partitioned
from linkwright.core.spill import set_aside, stacked
from linkwright.core.strings import Strings
from linkwright.core.threads import slices
from linkwright.sources.sources import Sources
from linkwright.spec import Spec
from linkwright.tables.table import Table, name_key

_ROWS_AT_ONCE = 100_000


def fingerprints(sources: Sources, spec: Spec) -> np.ndarray:
    """Return a uint64 for each row. Ids, empty cells, outer spaces and column order make no difference."""
    tables = enumerate(sources.tables)
    return stacked(_of_table(table, (spec.id_of(at), spec.truth_column)) for at, table in tables)


def _of_table(table: Table, ignored: tuple[str | None, ...]) -> np.ndarray:
    names = table.columns_except(*ignored)

    def of_rows(part: slice) -> np.ndarray:
        hashes = (hash_cells(table.cells[name][part], name_key(name)) for name in names)
        return sum(hashes, np.zeros(part.stop - part.start, np.uint64))

    return stacked(partitioned("fingerprints", of_rows, slices(len(table), _ROWS_AT_ONCE)))


def hash_cells(cells: pa.Array | pa.ChunkedArray, salt: str) -> np.ndarray:
    """Return a uint64 for each `large_string` cell, and 0 for an empty one."""
    seed = np.uint64(int.from_bytes(hashlib.blake2b(salt.encode(), digest_size=8).digest()))
    hashes, done = np.zeros(len(cells), np.uint64), 0
    for chunk in cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]:
        if len(chunk):
            strings = Strings.of(chunk)
            _hash(strings.starts, strings.chars, seed, hashes[done : done + len(chunk)])
            done += len(chunk)
    return hashes


@njit(cache=True, nogil=True)
def _hash(starts: np.ndarray, text: np.ndarray, seed: np.uint64, hashes: np.ndarray) -> None:
    """Hash each cell by FNV-1a and SplitMix64's finaliser, so that sums of hashes stay well spread."""
    for cell in range(len(hashes)):
        start, end = starts[cell], starts[cell + 1]
        while start < end and text[start] <= 32:
            start += 1
        while start < end and text[end - 1] <= 32:
            end -= 1
        if start < end:
            value = seed
            for at in range(start, end):
                value = (value ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
            value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            hashes[cell] = value ^ (value >> np.uint64(31))


def content_order(keys: np.ndarray, sources: Sources, spec: Spec) -> np.ndarray:
    """Return each row's rank by fingerprint, source and id, which shuffling the rows doesn't change."""
    order = order_of(keys)
    ordered = keys[order]
    repeats = ordered[1:] == ordered[:-1]
    places = np.flatnonzero(np.r_[repeats, False] | np.r_[False, repeats])
    rows = order[places]
    source = sources.scope.source[rows]
    has_ids = np.array([bool(spec.id_of(at)) for at in range(len(sources.tables))])
    ids = hash_cells(sources.ids.take(rows), "id") * has_ids[source]
    order[places] = rows[np.lexsort((rows, ids, source, keys[rows]))]
    rank = np.empty(len(keys), np.int32)
    rank[order] = np.arange(len(keys), dtype=np.int32)
    return set_aside(rank)
