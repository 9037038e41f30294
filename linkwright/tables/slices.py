"""Reading a few rows of a Parquet file without loading it whole. Rows are numbered from 0."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linkwright.tables.write import File


def read_batches(file: File, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Yield the whole file a piece at a time, for `csv_chunks` and its like. There is always one piece.

    Arrow's own `iter_batches` would fetch the whole file ahead.
    """
    parquet = pq.ParquetFile(file)
    for group in range(parquet.num_row_groups):
        yield parquet.read_row_group(group, columns)
    if not parquet.num_row_groups:
        yield parquet.read(columns)


def numbered_batches(file: File, columns: list[str] | None = None) -> Iterator[tuple[int, pa.Table]]:
    """Yield each piece of the file with the number of its first row."""
    start = 0
    for piece in read_batches(file, columns):
        yield start, piece
        start += len(piece)


def read_column(file: File, name: str) -> pa.ChunkedArray:
    return pq.ParquetFile(file).read([name]).column(0)


def take_rows(file: File, rows: Sequence[int] | np.ndarray, columns: list[str] | None = None) -> pa.Table:
    """Return these rows, in this order."""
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
    by_group = np.argsort(groups, kind="stable")  # The order in which the pieces have the rows.
    return pa.concat_tables(pieces).take(np.argsort(by_group))
