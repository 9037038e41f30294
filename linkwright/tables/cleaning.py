"""Checking the rows that any format's reader gives, and leaving out those that are not data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.tables import limits
from linkwright.tables.cells import TEXT, gathered, holds_any, raw
from linkwright.tables.header import quoted
from linkwright.tables.reader import OpenTable, Reading
from linkwright.tables.table import Table
from linkwright.tables.total_rows import total_rows


class CleanRows:
    """An open table's rows. What is left out is counted as they pass, and `reading` then reports it."""

    def __init__(self, opened: OpenTable, name: str) -> None:
        self._opened, self._name = opened, name
        self._rows = self._blank = self._headers = self._underlines = self._nuls = 0
        self._stray_quote_note: tuple[str, ...] = ()
        self._totals: list[str] = []
        self._footer: list[str] = []
        self.schema = pa.schema([(column, TEXT) for column in opened.reading.columns])

    def table(self) -> Table:
        cells = gathered(self.batches(SILENT), self.schema.names)
        return Table(self._name, cells, self.reading.notes)

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        for block in self._opened.blocks:
            progress.advance(block.done, "Reading the file")
            notes = [quoted(row) for row in block.footer if "".join(row).strip()]
            self._footer += [f"A note below the table was skipped: {note}." for note in notes]
            self._blank += block.blank_lines + len(block.footer) - len(notes)
            columns = [self._without_nuls(cells) for cells in block.columns]
            batch = pa.record_batch(columns, schema=self.schema)
            if self._opened.is_grid:
                batch = self._without_underline(self._without_blanks_and_headers(batch))
                # A report's subtotals show in its first block, so a long plain file need not be searched.
                if not self._rows or self._totals or block.done == 1:
                    batch = self._without_totals(batch)
            self._check_lengths(batch)
            self._stray_quote_note = self._stray_quote_note or self._rows_in_a_cell(batch)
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
        before = self._opened.reading
        skipped = self._blank + self._headers + self._underlines + len(self._totals) + len(self._footer)
        notes = (*before.notes, *counted, *self._footer, *self._stray_quote_note)
        return replace(before, rows=self._rows, skipped_rows=before.skipped_rows + skipped, notes=notes)

    def _without_nuls(self, cells: pa.Array) -> pa.Array:
        """Remove NUL characters, which PostgreSQL refuses and nobody means as part of a value."""
        if not holds_any(cells, b"\0"):
            return cells
        self._nuls += int(np.count_nonzero(raw(cells)[0] == 0))
        return pc.replace_substring(cells, "\0", "")

    def _without_blanks_and_headers(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        blank = _rows_equal_to(batch, [""] * batch.num_columns)
        header = self._opened.header
        repeats = _rows_equal_to(batch, header) if len(header) > 1 and any(header) else blank[:0]
        self._blank += len(blank)
        self._headers += len(repeats)
        return _without(batch, blank.tolist() + repeats.tolist())

    def _without_underline(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Remove the dashes that database tools such as sqlcmd put under each column's name."""
        if self._rows or self._underlines or not (len(batch) and any(self._opened.header)):
            return batch
        first = [cells[0].as_py().strip() for cells in batch.columns]
        self._underlines = int(all(set(cell) == {"-"} for cell in first) and max(map(len, first)) > 1)
        return batch[self._underlines :]

    def _without_totals(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        rows = total_rows(batch)
        self._totals += [quoted(list(row.values())) for row in batch.take(rows).to_pylist()] if rows else []
        return _without(batch, rows)

    def _rows_in_a_cell(self, batch: pa.RecordBatch) -> tuple[str, ...]:
        """Return a note on a cell that seems to hold whole rows, as two stray quotes in a column make it."""
        separator = self._opened.reading.separator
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


def _without(batch: pa.RecordBatch, rows: list[int]) -> pa.RecordBatch:
    return batch.take(np.delete(np.arange(len(batch)), rows)) if rows else batch


def _rows_equal_to(batch: pa.RecordBatch, wanted: list[str]) -> np.ndarray:
    """Return the rows whose cells are these, outer spaces aside."""
    rows = np.arange(len(batch))
    for cells, value in zip(batch.columns, wanted, strict=True):
        left = cells if len(rows) == len(batch) else cells.take(rows)
        rows = rows[pc.equal(pc.utf8_trim_whitespace(left), value.strip()).to_numpy(zero_copy_only=False)]
        if not len(rows):
            break
    return rows
