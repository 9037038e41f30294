"""The stored index of blocking keys.

An entry is a uint64: a key's hash in the high half, and a record's number in the low one. The sorted entries
are cut into buckets by their first bits, and a bucket is one row of the database. A row for each entry would
take longer to insert than the whole list takes to link.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection

from linkwright.core.pairs import ranges
from linkwright.lists import sql
from linkwright.lists.bulk import for_each, insert_rows, rewrite

MAX_CANDIDATES = 20  # For each record.
MAX_BLOCK = 200  # A key that more records share is kept for the earliest, so that no lookup is slow.
_ENTRIES_PER_BUCKET = 100
_MIN_BITS = 8
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)
_ENTRY = np.dtype("<u8")
_READ = sql.buckets.select().where(sql.among(sql.buckets.c.number)).order_by(sql.buckets.c.number)
_DELETE = sql.buckets.delete().where(sql.among(sql.buckets.c.number))


def entries_of(hashes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return the entries of uint32 `hashes`, which have the shape (keys, rows) and are 0 where missing."""
    entries, filled = np.empty(np.count_nonzero(hashes), np.uint64), 0
    for some in np.array_split(hashes, len(hashes) if len(numbers) > 10_000 else 1):
        own = (some.astype(np.uint64) << _HALF | numbers.astype(np.uint64))[some != 0]
        entries[filled : filled + len(own)] = own
        filled += len(own)
    return entries


@dataclass(frozen=True)
class StoredIndex:
    connection: Connection
    bits: int

    @staticmethod
    def bits_for(entries: int) -> int:
        return max((entries // _ENTRIES_PER_BUCKET).bit_length(), _MIN_BITS)

    def rebuild(self, entries: np.ndarray) -> None:
        entries.sort()
        rewrite(self.connection, sql.buckets, self._as_rows(entries, np.arange(1 << self.bits)))

    def update(self, removed: np.ndarray, added: np.ndarray) -> None:
        removed, added = np.setdiff1d(removed, added), np.setdiff1d(added, removed)
        altered = np.concatenate([removed, added])
        buckets = self._buckets_of(altered)
        kept = self._read(buckets)
        starts = kept.searchsorted(altered)
        kept = np.delete(kept, ranges(starts, kept.searchsorted(altered, "right") - starts))
        entries = np.sort(np.concatenate([kept, added]))
        for_each(self.connection, _DELETE, buckets.tolist())
        insert_rows(self.connection, sql.buckets, self._as_rows(entries, buckets))

    def lookup(self, hashes: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """Return, pair by pair, a row of `hashes` and the number of one of its `limit` best candidates.

        A candidate's merit is Σ 1 / √(size of the block), over the keys that it shares with the row.
        """
        rows = np.nonzero(hashes)[1]
        lowest = hashes[hashes != 0].astype(np.uint64) << _HALF
        entries = self._read(self._buckets_of(lowest))
        starts = entries.searchsorted(lowest)
        sizes = entries.searchsorted(lowest | _LOW, "right") - starts
        numbers = (entries[ranges(starts, sizes)] & _LOW).astype(np.int64)
        pairs, which = np.unique(rows.repeat(sizes) << 32 | numbers, return_inverse=True)
        merit = np.bincount(which, sizes.repeat(sizes) ** -0.5, len(pairs))
        pairs = pairs[np.lexsort((-merit, pairs >> 32))]
        rows = pairs >> 32
        is_kept = np.arange(len(rows)) - rows.searchsorted(rows) < limit
        return rows[is_kept], pairs[is_kept] & 0xFFFFFFFF

    def _bucket(self, entries: np.ndarray) -> np.ndarray:
        return (entries >> np.uint64(64 - self.bits)).astype(np.int64)

    def _buckets_of(self, entries: np.ndarray) -> np.ndarray:
        return np.unique(self._bucket(entries))

    def _read(self, buckets: np.ndarray) -> np.ndarray:
        rows = for_each(self.connection, _READ, buckets.tolist())
        return np.frombuffer(b"".join([row[1] for row in rows]), _ENTRY)

    def _as_rows(self, entries: np.ndarray, buckets: np.ndarray) -> pa.Table:
        """Return sorted entries as the ascending buckets that they all belong to."""
        is_kept = np.ones(len(entries), bool)
        is_kept[MAX_BLOCK:] = (entries[MAX_BLOCK:] ^ entries[:-MAX_BLOCK]) > _LOW  # Their keys differ.
        entries = entries[is_kept].astype(_ENTRY, copy=False)
        starts = entries.searchsorted(buckets.astype(np.uint64) << np.uint64(64 - self.bits))
        offsets = np.append(starts, len(entries)) * _ENTRY.itemsize
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(entries)]
        packed = pa.Array.from_buffers(pa.large_binary(), len(buckets), buffers)
        return pa.table({"number": buckets, "entries": packed})
