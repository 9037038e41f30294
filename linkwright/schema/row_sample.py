"""A sample of rows that keeps matching rows together.

One row in a hundred, drawn at random, would keep one match in ten thousand. So values are drawn instead, by
their hash, and each brings all the rows that hold it. Row order then has no say either.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import hash_rows
from linkwright.core.strings import Strings
from linkwright.core.threads import in_parallel
from linkwright.schema.infer import TypedTable
from linkwright.tables.cells import whole

MAX_ROWS = 12_000  # Over all sources.
MAX_CELLS = 200_000
_MAX_KEY_COLUMNS = 4
_MAX_HOLDERS = 50  # A value that more rows hold would fill the sample with strangers.
_LAST = np.iinfo(np.uint64).max
_TOP_BIT = np.uint64(1 << 63)


def sample_rows(sources: list[TypedTable]) -> list[pa.Table]:
    """Return some rows of each source's typed columns, in an order that their content decides."""
    width = max(1, *(len(each.types) for each in sources))
    limit = max(min(MAX_ROWS, MAX_CELLS // width) // len(sources), 1)
    tables = [source.table.cells.select(list(source.types)) for source in sources]
    if all(len(table) <= limit for table in tables):
        return [_by_content(table) for table in tables]
    keys = [_key_hashes(source) for source in sources]
    # The values are drawn from the shortest source, as the others may hold many rows that it lacks.
    shortest = min(range(len(tables)), key=lambda source: len(tables[source]))
    bound = np.uint64((_LAST >> 20) * int(2**20 * min(1, limit / max(len(tables[shortest]), 1))))
    drawn = np.concatenate([np.ones(1, np.uint64), *(own[own <= bound] for own in keys[shortest])])
    sampled = []
    for table, own in zip(tables, keys, strict=True):
        if len(table) > limit and own:
            table = _holders(table, own, np.unique(drawn), limit)
        sampled.append(_by_content(table)[:limit])
    return sampled


def _key_hashes(source: TypedTable) -> list[np.ndarray]:
    """Return a hash of every cell, whatever its case, in the columns likeliest to bring matches together."""

    def suitability(name: str) -> tuple[bool, int]:
        sample = source.samples[name]
        is_rare = sample.distinct * _MAX_HOLDERS > 1
        return is_rare and not source.types[name].is_vague, sample.values

    def hashes(name: str) -> np.ndarray:
        return Strings.of(pc.ascii_lower(whole(source.table.column(name)))).hashes()

    return in_parallel(hashes, sorted(source.types, key=suitability, reverse=True)[:_MAX_KEY_COLUMNS])


def _holders(table: pa.Table, keys: list[np.ndarray], drawn: np.ndarray, limit: int) -> pa.Table:
    """Return about `limit` rows: those that hold the drawn values with the lowest hashes."""
    lowest = np.full(len(table), _LAST, np.uint64)
    for hashes in keys:
        rows = np.flatnonzero((hashes > 0) & (hashes <= drawn[-1]))
        rows = rows[np.isin(hashes[rows], drawn)]
        _, value, holders = np.unique(hashes[rows], return_inverse=True, return_counts=True)
        rows = rows[holders[value] <= _MAX_HOLDERS]
        lowest[rows] = np.minimum(lowest[rows], hashes[rows])
    is_spare = lowest == _LAST
    if len(table) - np.count_nonzero(is_spare) < limit:
        # Other rows fill the sample up, so that common words still look common in it.
        lowest = np.where(is_spare, hash_rows(keys) | _TOP_BIT, lowest >> 1)
    return table.take(np.flatnonzero(lowest < np.partition(lowest, limit)[limit]))


def _by_content(table: pa.Table) -> pa.Table:
    if not table.num_columns:
        return table
    hashes = hash_rows(Strings.of(cells.combine_chunks()).hashes() for cells in table.columns)
    return table.take(np.argsort(hashes))
