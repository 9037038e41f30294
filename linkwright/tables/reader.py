"""What every file format's reader hands over."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables.decoding import check_encoding
from linkwright.tables.limits import MAX_HEADER_ROW


@dataclass(frozen=True)
class Choices:
    """What the user has said about a file. Whatever is None is worked out from its content."""

    sheet: str | None = None
    header: bool | None = None  # Whether the table's first row names the columns.
    header_row: int | None = None  # The row that names the columns, from 1. With 0, no row does.
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            check_encoding(self.encoding)
        if self.header_row is not None and not 0 <= self.header_row <= MAX_HEADER_ROW:
            raise InputError(f"The header's row must be from 1 to {MAX_HEADER_ROW:,}, or 0 if there is none.")

    @property
    def has_header(self) -> bool | None:
        return self.header if self.header_row is None else self.header_row > 0


@dataclass(frozen=True)
class Reading:
    """How a file was read. `dataclasses.asdict` of it is JSON."""

    format: str  # As docs/reference/files.md names it, such as CSV, XLSX or JSON Lines.
    encoding: str | None = None
    separator: str | None = None  # None: not delimited text, or a single column.
    sheet: str | None = None
    header_line: int | None = None  # From 1. None: no row of the file names the columns.
    rows: int = 0
    columns: tuple[str, ...] = ()
    skipped_rows: int = 0  # Titles, blank rows and repeats of the header.
    notes: tuple[str, ...] = ()  # Sentences on whatever was skipped, renamed or assumed.


@dataclass(frozen=True)
class Block:
    """Some consecutive rows."""

    columns: list[pa.Array]  # `large_string` with no nulls.
    done: float  # The share of the file read so far.
    blank_lines: int = 0  # Already left out of `columns`.
    footer: list[list[str]] = field(default_factory=list)  # The rows of notes below it, also left out.


@dataclass(frozen=True)
class OpenTable:
    """A table whose header has been read, and whose rows are still to come."""

    reading: Reading  # What is known before the rows are read.
    blocks: Iterator[Block]
    is_grid: bool = False  # Laid out by a person, so blank rows and repeats of the header are not data.
    header: list[str] = field(default_factory=list)  # The header's cells as written.

    def with_notes(self, *notes: str) -> "OpenTable":
        """Return the same table, with these notes before its own."""
        return replace(self, reading=replace(self.reading, notes=(*notes, *self.reading.notes)))


class SheetChoiceNeeded(InputError):
    """The file holds several tables: a workbook's sheets, a zip file's files or a JSON document's lists."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message)
        self.sheets = sheets
