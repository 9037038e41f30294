"""Reading a few rows of a Parquet file without loading it whole. Rows are numbered from 0."""

from collections.abc import Iterator, Sequence
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linkwright.core.threads import in_turn
from linkwright.tables.accents import any_accents_pattern, without_accents
from linkwright.tables.cells import TEXT, as_text, raw
from linkwright.tables.write import File

_SEARCHED_AT_ONCE = 6  # Row groups. One at a time, the calls cost as much as the looking.


def read_batches(file: File, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """The whole file a piece at a time, for `csv_chunks` and its like. There is always one piece.

    Arrow's own `iter_batches` would fetch the whole file ahead.
    """
    parquet = pq.ParquetFile(file)
    for group in range(parquet.num_row_groups):
        yield parquet.read_row_group(group, columns)
    if not parquet.num_row_groups:
        yield parquet.read(columns)


def read_column(file: File, name: str) -> pa.ChunkedArray:
    return pq.ParquetFile(file).read([name]).column(0)


def take_rows(file: File, rows: Sequence[int] | np.ndarray, columns: list[str] | None = None) -> pa.Table:
    """These rows, in this order."""
    parquet, rows = pq.ParquetFile(file), np.asarray(rows, np.int64)
    if not len(rows):
        empty = parquet.schema_arrow.empty_table()
        return empty if columns is None else empty.select(columns)
    if rows.min() < 0 or rows.max() >= parquet.metadata.num_rows:
        raise IndexError(f"The file has rows 0 to {parquet.metadata.num_rows - 1} only.")
    sizes = [parquet.metadata.row_group(group).num_rows for group in range(parquet.num_row_groups)]
    starts = np.cumsum([0, *sizes])
    groups = np.searchsorted(starts, rows, side="right") - 1
    pieces = [
        parquet.read_row_group(group, columns).take(rows[groups == group] - starts[group])
        for group in np.unique(groups).tolist()
    ]
    return pa.concat_tables(pieces).take(np.argsort(np.argsort(groups, kind="stable")))


def search(file: File, text: str, columns: list[str] | None = None, limit: int | None = None) -> np.ndarray:
    """The numbers of the first `limit` rows that hold every word of `text`, case and accents aside."""
    words = sorted(set(without_accents(text).split()), key=len, reverse=True)
    parquet, reading = pq.ParquetFile(file), Lock()

    def look(groups: list[int]) -> tuple[np.ndarray, int]:
        with reading:
            piece = parquet.read_row_groups(groups, columns)
        return rows_holding([as_text(column) for column in piece.columns], words), len(piece)

    found, start, count = [np.empty(0, np.int64)], 0, 0
    groups = list(range(parquet.num_row_groups))
    pieces = [groups[first : first + _SEARCHED_AT_ONCE] for first in groups[::_SEARCHED_AT_ONCE]]
    for rows, size in in_turn(look, pieces, lambda done: None):
        found.append(rows + start)
        start, count = start + size, count + len(rows)
        if limit is not None and count >= limit:
            break
    return np.concatenate(found)[:limit]


def rows_holding(columns: list[pa.Array], words: list[str]) -> np.ndarray:
    """The rows whose cells hold every one of `words`, which are given without accents."""
    if not words:
        return np.arange(len(columns[0]))
    rows = np.flatnonzero(np.any([_holding(cells, words[0]) for cells in columns], axis=0))
    if len(rows) and words[1:]:
        # Few rows are left, for which one call costs less than a call for each column.
        left = pa.array(rows)
        lines = pc.binary_join_element_wise(*(cells.take(left) for cells in columns), pa.scalar(" ", TEXT))
        rows = rows[np.all([_holding(lines, word) for word in words[1:]], axis=0)]
    return rows


def _holding(cells: pa.Array, word: str) -> np.ndarray:
    """Which cells hold a word, given without accents. One look at all their bytes rules out most columns."""
    data, starts = raw(cells)
    highest = data.max(initial=0)
    if highest >= 128:
        pattern = any_accents_pattern(word)
        bounds = pa.py_buffer(starts[[0, -1]])
        as_one_cell = pa.Array.from_buffers(TEXT, 1, [None, bounds, pa.py_buffer(data)])
        if pc.match_substring_regex(as_one_cell, pattern)[0].as_py():
            return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
    elif highest >= ord("A") or highest >= max(word.encode()):
        cells = pc.ascii_lower(cells)
        if word.encode() in raw(cells)[0].tobytes():
            return pc.match_substring(cells, word).to_numpy(zero_copy_only=False)
    return np.zeros(len(cells), bool)
