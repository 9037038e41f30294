"""Reading a file of any supported format as a table of text."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.tables import limits
from linkwright.tables.cells import as_text, from_values
from linkwright.tables.cleaning import CleanRows
from linkwright.tables.header import column_names
from linkwright.tables.locations import Location, name_of, open_location
from linkwright.tables.reader import Block, Choices, OpenTable, Reading, SheetChoiceNeeded
from linkwright.tables.table import Table
from linkwright.tables.write import parquet_writer

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Reading", "SheetChoiceNeeded", "convert", "from_frame", "read_table"]

FilePath = str | os.PathLike[str]


def read_table(
    path: Location,
    *,
    name: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a whole file into memory. Its format is told from its content, and `name` is for messages.

    As text, `path` may also be - for standard input, or a database's `URL#TABLE`.
    `header` says whether the table's first row names the columns. `header_row` says which row of the file
    does, counted from 1, and is 0 if none does. Whatever is None is worked out from the file.
    """
    name = name or name_of(path)
    with open_location(path, name, Choices(sheet, header, header_row, encoding)) as opened:
        return CleanRows(opened, name).table()


def convert(
    path: Location,
    parquet_path: FilePath,
    *,
    name: str,
    sheet: str | None = None,
    header: bool | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    progress: Progress = SILENT,
) -> Reading:
    """Read a file as `read_table` does, into a Parquet file and not memory.

    A file with no rows is refused. A failure leaves no Parquet file.
    """
    choices = Choices(sheet, header, header_row, encoding)
    try:
        with open_location(path, name, choices, Path(parquet_path).parent) as opened:
            rows = CleanRows(opened, name)
            with parquet_writer(parquet_path, rows.schema) as write:
                for batch in rows.batches(progress):
                    write(batch)
        if not rows.reading.rows:
            raise InputError(f"{name} has column names but no rows.")
    except BaseException:
        Path(parquet_path).unlink(missing_ok=True)
        raise
    return rows.reading


def from_frame(frame: "pd.DataFrame", name: str) -> Table:
    """Return a DataFrame's columns as text, row for row. The index is left out."""
    limits.check_columns(name, frame.shape[1])
    names, notes = column_names([str(column) for column in frame.columns])
    columns = []
    for column, (_, series) in zip(names, frame.items(), strict=True):
        try:
            columns.append(_series_text(series))
        except UnicodeEncodeError:
            raise InputError(
                f"{name}: the column {column!r} holds bytes that were not decoded. "
                "Read its file again with the right encoding."
            ) from None
    return _from_columns(columns, names, notes, name)


def from_arrow(cells: pa.Table, name: str) -> Table:
    """Return an Arrow table's columns as text, row for row."""
    limits.check_columns(name, cells.num_columns)
    names, notes = column_names(cells.column_names)
    return _from_columns([as_text(values) for values in cells.columns], names, notes, name)


def _from_columns(columns: list[pa.Array], names: tuple[str, ...], notes: Iterable[str], name: str) -> Table:
    reading = Reading("DataFrame", columns=names, notes=tuple(notes))
    return CleanRows(OpenTable(reading, iter([Block(columns, 1)] if columns else [])), name).table()


def _series_text(series: "pd.Series") -> pa.Array:
    try:
        return as_text(pa.Table.from_pandas(series.to_frame("_"), preserve_index=False)[0])
    except (pa.ArrowException, OverflowError, TypeError):  # Values of several types in one column.
        return from_values(series.astype(object).where(series.notna(), None))
