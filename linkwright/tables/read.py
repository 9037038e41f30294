"""Reading a file of any supported format as a table of text."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.tables import limits
from linkwright.tables.cells import TEXT, as_text, from_values, gathered, holds_any, raw
from linkwright.tables.header import column_names, quoted
from linkwright.tables.locations import Location, name_of, open_location
from linkwright.tables.reader import Block, Choices, Reading, SheetChoiceNeeded, Source
from linkwright.tables.table import Table
from linkwright.tables.total_rows import total_rows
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
    """The whole file in memory. Its format is told from its content, and `name` is for messages.

    As text, `path` may also be - for standard input, or a database's `URL#TABLE`.
    `header` says whether the table's first row names the columns. `header_row` says which row of the file
    does, counted from 1, and is 0 if none does. Whatever is None is worked out from the file.
    """
    name = name or name_of(path)
    with open_location(path, name, Choices(sheet, header, header_row, encoding)) as source:
        return _Rows(source, name).table()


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
        with open_location(path, name, choices, Path(parquet_path).parent) as source:
            rows = _Rows(source, name)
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
    """A DataFrame's columns as text, row for row. The index is left out."""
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
    """An Arrow table's columns as text, row for row."""
    limits.check_columns(name, cells.num_columns)
    names, notes = column_names(cells.column_names)
    return _from_columns([as_text(values) for values in cells.columns], names, notes, name)


def _from_columns(columns: list[pa.Array], names: tuple[str, ...], notes: Iterable[str], name: str) -> Table:
    reading = Reading("DataFrame", columns=names, notes=tuple(notes))
    return _Rows(Source(reading, iter([Block(columns, 1)] if columns else [])), name).table()


def _series_text(series: "pd.Series") -> pa.Array:
    try:
        return as_text(pa.Table.from_pandas(series.to_frame("_"), preserve_index=False)[0])
    except (pa.ArrowException, OverflowError, TypeError):  # Values of several types in one column.
        return from_values(series.astype(object).where(series.notna(), None))


class _Rows:
    """A source's rows, checked and counted as they pass."""

    def __init__(self, source: Source, name: str) -> None:
        self._source, self._name = source, name
        self._rows = self._blank = self._headers = self._underlines = self._nuls = 0
        self._swallowed: tuple[str, ...] = ()
        self._totals: list[str] = []
        self._footer: list[str] = []
        self.schema = pa.schema([(column, TEXT) for column in source.reading.columns])

    def table(self) -> Table:
        cells = gathered(self.batches(SILENT), self.schema.names)
        return Table(self._name, cells, self.reading.notes)

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        for block in self._source.blocks:
            progress.advance(block.done, "Reading the file")
            notes = [quoted(row) for row in block.footer if "".join(row).strip()]
            self._footer += [f"A note below the table was skipped: {note}." for note in notes]
            self._blank += block.blank_lines + len(block.footer) - len(notes)
            columns = [self._without_nuls(cells) for cells in block.columns]
            batch = pa.record_batch(columns, schema=self.schema)
            if self._source.grid:
                batch = self._without_underline(self._data_rows(batch))
                # A report's subtotals show in its first block, so a long plain file need not be searched.
                if not self._rows or self._totals or block.done == 1:
                    batch = self._without_totals(batch)
            self._check_lengths(batch)
            self._swallowed = self._swallowed or self._rows_in_a_cell(batch)
            self._rows += len(batch)
            yield batch
        if not self.schema.names:
            raise InputError(f"{self._name} is empty.")

    @property
    def reading(self) -> Reading:
        counts = {
            "Blank rows skipped": self._blank,
            "Repeats of the header skipped": self._headers,
            "Rows of dashes under the header skipped": self._underlines,
            "NUL characters removed": self._nuls,
        }
        counted = [f"{what}: {count:,}." for what, count in counts.items() if count]
        if self._totals:
            counted.append(f"Rows of totals skipped: {len(self._totals):,}. The first is {self._totals[0]}.")
        opening = self._source.reading
        return replace(
            opening,
            rows=self._rows,
            skipped_rows=opening.skipped_rows
            + self._blank
            + self._headers
            + self._underlines
            + len(self._totals)
            + len(self._footer),
            notes=(*opening.notes, *counted, *self._footer, *self._swallowed),
        )

    def _without_nuls(self, cells: pa.Array) -> pa.Array:
        """PostgreSQL refuses NUL in text, and no one means it as part of a value."""
        if not holds_any(cells, b"\0"):
            return cells
        self._nuls += int(np.count_nonzero(raw(cells)[0] == 0))
        return pc.replace_substring(cells, "\0", "")

    def _data_rows(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        blank = _rows_reading(batch, [""] * batch.num_columns)
        header = self._source.header
        repeats = _rows_reading(batch, header) if len(header) > 1 and any(header) else blank[:0]
        self._blank += len(blank)
        self._headers += len(repeats)
        if not len(blank) + len(repeats):
            return batch
        return batch.take(np.delete(np.arange(len(batch)), np.concatenate([blank, repeats])))

    def _without_underline(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Database tools such as sqlcmd put dashes under each column's name."""
        if self._rows or self._underlines or not (len(batch) and any(self._source.header)):
            return batch
        first = [cells[0].as_py().strip() for cells in batch.columns]
        self._underlines = int(all(set(cell) == {"-"} for cell in first) and max(map(len, first)) > 1)
        return batch[self._underlines :]

    def _without_totals(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        rows = total_rows(batch)
        self._totals += [quoted(list(row.values())) for row in batch.take(rows).to_pylist()] if rows else []
        return batch.take(np.delete(np.arange(len(batch)), rows)) if rows else batch

    def _rows_in_a_cell(self, batch: pa.RecordBatch) -> tuple[str, ...]:
        """Two stray quotes in one column are valid CSV for a single cell that holds the rows between them."""
        separator = self._source.reading.separator
        for column, cells in zip(self.schema.names, batch.columns, strict=True):
            if separator and holds_any(cells, b"\n"):
                lines, separators = (pc.count_substring(cells, mark).to_numpy() for mark in ("\n", separator))
                [rows] = np.nonzero((separators > 0) & (separators == lines * (batch.num_columns - 1)))
                if len(rows):
                    return (
                        f"In row {self._rows + rows[0] + 1:,}, the quoted cell in column {column!r} runs "
                        f"over {lines[rows[0]] + 1:,} lines that look like rows. If so, remove its quotes.",
                    )
        return ()

    def _check_lengths(self, batch: pa.RecordBatch) -> None:
        for column, cells in zip(self.schema.names, batch.columns, strict=True):
            if np.diff(raw(cells)[1]).max(initial=0) > limits.MAX_CELL_CHARACTERS:
                [long] = np.nonzero(pc.utf8_length(cells).to_numpy() > limits.MAX_CELL_CHARACTERS)
                if len(long):
                    raise limits.long_cell(f"{self._name}, row {self._rows + long[0] + 1:,}", column)


def _rows_reading(batch: pa.RecordBatch, wanted: list[str]) -> np.ndarray:
    """The rows whose cells are these, outer spaces aside."""
    rows = np.arange(len(batch))
    for cells, value in zip(batch.columns, wanted, strict=True):
        left = cells if len(rows) == len(batch) else cells.take(rows)
        rows = rows[pc.equal(pc.utf8_trim_whitespace(left), value.strip()).to_numpy(zero_copy_only=False)]
        if not len(rows):
            break
    return rows
