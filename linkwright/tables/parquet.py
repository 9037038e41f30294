"""Reading Parquet files, in blocks of a bounded size."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import as_text, whole
from linkwright.tables.header import column_names
from linkwright.tables.reader import Block, OpenTable, Reading

if TYPE_CHECKING:
    import pyarrow.parquet as pq

_MAX_CELLS_PER_BLOCK = 500_000
_MAX_BYTES_PER_BLOCK = 32 * 2**20
_MAX_DELTA_CELLS_PER_BLOCK = 2_000  # At the longest cell allowed, these take 200 MB.
_MAX_SHORT_VALUE_BYTES = 200  # A block of these takes 100 MB.
_VARIABLE_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def open_parquet(path: Path, name: str) -> OpenTable:
    """Open a Parquet file. A value that it stores once for many cells is measured before it is copied."""
    import pyarrow.parquet as pq

    damaged = InputError(f"{name} is a damaged Parquet file. Export it again.")
    allowance = limits.parquet_allowance(path.stat().st_size)
    try:
        metadata = pq.read_metadata(path)
        chunks = [
            metadata.row_group(group).column(column)
            for group in range(metadata.num_row_groups)
            for column in range(metadata.num_columns)
        ]
        texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
        delta = {chunk.path_in_schema for chunk in texts if any("DELTA" in each for each in chunk.encodings)}
        coded = {chunk.path_in_schema for chunk in texts if chunk.has_dictionary_page} - delta
        file = pq.ParquetFile(
            path,
            pre_buffer=False,  # Which would hold the whole file in memory.
            read_dictionary=_columns_to_keep_coded(path, coded),
            coerce_int96_timestamp_unit="us",  # In nanoseconds, Spark's 9999-12-31 overflows.
        )
        written = _flat(file.schema_arrow.empty_table()).column_names
    except (pa.ArrowException, OSError):
        raise damaged from None
    limits.check_columns(name, len(written))
    if sum(chunk.total_uncompressed_size for chunk in chunks) > allowance:
        raise _expands(name, allowance)
    names, notes = column_names(written)
    cells = _MAX_DELTA_CELLS_PER_BLOCK if delta else _MAX_CELLS_PER_BLOCK

    def blocks() -> Iterator[Block]:
        rows = 0
        try:
            with file:
                for piece in _pieces(file, cells // max(len(names), 1), name, allowance):
                    rows += len(piece)
                    yield Block([as_text(column) for column in piece.columns], rows / metadata.num_rows)
        except MemoryError:  # Arrow's own is an ArrowException too, and says nothing of the file.
            raise
        except (pa.ArrowException, OSError):
            raise damaged from None

    return OpenTable(Reading("Parquet", columns=names, notes=tuple(notes)), blocks())


def _columns_to_keep_coded(path: Path, coded: set[str]) -> list[str]:
    """Return the dictionary-coded columns that could expand greatly. The others are read faster as text.

    A row group's first row comes with its whole dictionary, which shows the longest value.
    """
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, pre_buffer=False, read_dictionary=list(coded)) as file:
        short = {column for column in coded if column in file.schema_arrow.names}  # Not lists or records.
        for group in range(file.num_row_groups):
            if not short:
                break
            for first_row in islice(file.iter_batches(1, [group], list(short)), 1):
                for column, values in zip(first_row.schema.names, first_row.columns, strict=True):
                    if _longest_value(values) > _MAX_SHORT_VALUE_BYTES:
                        short.discard(column)
    return list(coded - short)


def _is_coded_text(values: pa.Array) -> bool:
    return bool(pa.types.is_dictionary(values.type) and values.type.value_type in _VARIABLE_TYPES)


def _longest_value(values: pa.Array) -> int:
    return (pc.max(pc.binary_length(values.dictionary)).as_py() or 0) if _is_coded_text(values) else 0


def _pieces(file: "pq.ParquetFile", batch_rows: int, name: str, allowance: int) -> Iterator[pa.Table]:
    total = 0
    for batch in file.iter_batches(batch_rows):
        table = _flat(pa.table(batch))
        size = sum(_expanded_bytes(whole(column)) for column in table.columns)
        total += size
        if total > allowance:
            raise _expands(name, allowance)
        step = max(len(table) * _MAX_BYTES_PER_BLOCK // max(size, 1), 1)
        for start in range(0, len(table), step):
            yield table.slice(start, step)


def _expanded_bytes(values: pa.Array) -> int:
    """About how much memory the values take once each cell has a copy of its own."""
    if _is_coded_text(values):
        lengths = pc.binary_length(values.dictionary).take(values.indices).fill_null(0)
        return int(lengths.to_numpy().sum(dtype=np.int64)) + 8 * len(values)
    if pa.types.is_struct(values.type):
        return sum(map(_expanded_bytes, values.flatten()))
    if pa.types.is_nested(values.type) and hasattr(values, "values"):
        return _expanded_bytes(values.values)
    return int(max(values.nbytes, 8 * len(values)))


def _expands(name: str, allowance: int) -> InputError:
    return InputError(
        f"{name} expands past {allowance // 10**6:,} MB, the limit for a Parquet file of its size. "
        "Remove any column that repeats a long value, or split the file."
    )


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table
