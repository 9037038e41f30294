"""Reading CSV and TSV, block by block.

Arrow parses each block that is regular. Any other goes row by row, which forgives what is harmless and
names the line of what is not.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkwright.core.threads import thread_count
from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import TEXT, raw, whole
from linkwright.tables.decoding import Chunks
from linkwright.tables.dialect import Dialect, line_start, sniff
from linkwright.tables.footer import LAST_ROWS, footer_length
from linkwright.tables.formulas import restore, unwrap_text
from linkwright.tables.header import Row, column_names
from linkwright.tables.heading import find_heading, no_header_at
from linkwright.tables.reader import Block, Choices, OpenTable, Reading
from linkwright.tables.unsupported import check_one_column

_MAX_TAIL_BYTES = 50_000  # Of a file's end, in which to look for a footer.


def open_delimited(chunks: Chunks, name: str, encoding: str | None, choices: Choices) -> OpenTable:
    """Find the separator and the header in the first few megabytes, and leave the rest to be parsed."""
    start, done = b"", 0.0
    for chunk, done in chunks:  # noqa: B007
        start += chunk
        if len(start) > limits.MAX_ROW_BYTES:
            break
    text = start.decode(errors="ignore")  # Only a character cut in two at the very end can be undecodable.
    if done < 1 and "\n" not in text and "\r" not in text:
        raise limits.long_row(name, 1)
    top = line_start(text, choices.header_row) if choices.header_row else 0
    if top is None:
        raise no_header_at(name, "line", choices.header_row or 1)
    sample = sniff(text, top)
    if not sample.rows or not text.strip(",;| \t\r\n"):
        raise InputError(f"{name} is empty.")
    separator = sample.dialect.separator
    if separator is None and choices.has_header is None:
        check_one_column([row[0] for row in sample.rows], name)
    lines = _line_numbers(text, [begin for begin, _ in sample.spans])
    heading = find_heading(sample.rows, lines, "Line", choices)
    table = sample.rows[heading.top :]
    first = table[0]
    kept = list(range(len(first)))
    if heading.has_header:  # A column with neither a name nor values is left out.
        filled = {i for row in [heading.names, *table] for i, cell in enumerate(row) if cell.strip()}
        kept = [i for i in kept if i in filled]
    limits.check_columns(name, len(kept))
    names, renamed = column_names(restore(pa.array([heading.names[i] for i in kept], TEXT)).to_pylist())
    data_start = (
        sample.spans[heading.first_data - 1][1] if heading.has_header else sample.spans[heading.top][0]
    )
    skipped = text[:data_start].encode()
    reading = Reading(
        format="TSV" if separator == "\t" else "CSV",
        encoding=encoding,
        separator=separator,
        header_line=lines[heading.top] if heading.has_header else None,
        columns=names,
        skipped_rows=lines[heading.top] - 1 + max(heading.first_data - heading.top - 1, 0),
        notes=(*heading.notes, *renamed),
    )
    spaced = len(kept) > 1 and all(first[i].startswith(" ") for i in kept[1:])
    parser = _Parser(name, sample.dialect, names, kept, len(first), len(table[-1]), spaced)
    blocks = parser.blocks(chain([(start[len(skipped) :], done)], chunks), _line_ends(skipped) + 1)
    return OpenTable(
        reading, blocks, is_grid=True, header=[first[i] if heading.has_header else "" for i in kept]
    )


def _line_numbers(text: str, positions: list[int]) -> list[int]:
    """Return the line, from 1, on which each of these rising positions lies."""
    ends = (_line_ends(text[begin:end].encode()) for begin, end in pairwise([0, *positions]))
    return [count + 1 for count in accumulate(ends)]


def _line_ends(data: bytes) -> int:
    newlines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    return newlines or data.count(b"\r")


@dataclass(frozen=True)
class _Parser:
    """Parses the rows below a header."""

    name: str
    dialect: Dialect
    names: tuple[str, ...]
    kept: list[int]  # Which cells of a row are columns. The others have no name, and must be empty.
    header_width: int
    usual_width: int  # Of the rows, which may lack the header's empty last cells or have more.
    spaced: bool  # A space follows each separator, and is no part of the value.

    def blocks(self, chunks: Chunks, line: int) -> Iterator[Block]:
        """Yield the rows in these chunks, of which the first starts at this line of the file."""
        pending = b""
        for chunk, done in chunks:
            pending += chunk
            footer: list[Row] = []
            if done == 1:
                pending, footer = self._without_footer(pending)
            # Rows are taken only while a longest row's worth of text follows, so none is cut short.
            end = len(pending) if done == 1 else _row_end(pending, len(pending) - limits.MAX_ROW_BYTES)
            if not end:
                if len(pending) > 2 * limits.MAX_ROW_BYTES:
                    raise limits.long_row(self.name, line)
                continue
            data = pending[:end]
            columns = self._parse_with_arrow(data)
            if columns is None:
                columns, blank, end = self._parse_row_by_row(pending, end, line, done == 1)
                ends = _line_ends(pending[:end])
            else:
                ends = _line_ends(data)
                blank = _blank_lines(data, ends, columns)
            if self.spaced:
                columns = [pc.utf8_ltrim(cells, " ") for cells in columns]
            yield Block([restore(unwrap_text(cells)) for cells in columns], done, blank, footer)
            pending, line = pending[end:], line + ends

    def _without_footer(self, data: bytes) -> tuple[bytes, list[Row]]:
        """Return the file's last bytes up to any notes below the table, and the rows of those notes."""
        text = data[-_MAX_TAIL_BYTES:].decode(errors="ignore")
        last = deque(self.dialect.rows(text), LAST_ROWS)
        rows = [cells for cells, _, _ in last]
        length = footer_length(rows, len(self.kept))
        footer = text[last[-length][1] :].encode() if length else b""
        if footer.count(b'"') % 2:  # These lines end a quoted cell that began before the tail.
            return data, []
        return data[: len(data) - len(footer)], rows[len(rows) - length :]

    def _parse_with_arrow(self, data: bytes) -> list[pa.Array] | None:
        """Return the block's columns, or None if it has stray quotes, ragged rows or cells to refuse."""
        if self.usual_width <= self.kept[-1]:
            return None
        has_quotes, threads = b'"' in data, thread_count()
        block_size = max(len(data) // threads, limits.MAX_ROW_BYTES // 4) + 1
        if has_quotes:
            everything = pa.array([data], pa.large_binary())
            if not pc.match_substring_regex(everything, self.dialect.well_quoted)[0].as_py():
                return None
        positions = [str(index) for index in range(self.usual_width)]
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=positions, use_threads=threads > 1, block_size=block_size),
                csv.ParseOptions(delimiter=self.dialect.separator or "\x1f", newlines_in_values=has_quotes),
                csv.ConvertOptions(column_types=dict.fromkeys(positions, TEXT), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        columns = [whole(column) for column in table.columns]
        for index, cells in enumerate(columns):
            allowed = limits.MAX_CELL_CHARACTERS if index in self.kept else 0
            if np.diff(raw(cells)[1]).max(initial=0) > allowed:
                return None
        return [columns[index] for index in self.kept]

    def _parse_row_by_row(
        self, data: bytes, end: int, line: int, last: bool
    ) -> tuple[list[pa.Array], int, int]:
        """Return the columns of the rows that start before `end`, the count of blank ones and of bytes."""
        text, stop = data.decode(errors="ignore"), len(data[:end].decode())
        rows, blank, taken = [], 0, 0
        unnamed = sorted(set(range(self.kept[-1])) - set(self.kept))
        for cells, start, taken in self.dialect.rows(text):
            if taken == len(text) and not last:
                raise limits.long_row(self.name, line + _line_ends(text[:start].encode()))
            if not "".join(cells).strip():
                blank += 1
            else:
                if len(cells) != len(self.kept) or unnamed or taken - start > limits.MAX_CELL_CHARACTERS:
                    self._check_row(cells, unnamed, text, start, line)
                rows.append(cells)
            if taken >= stop:
                break
        columns = [pa.array([row[index] for row in rows], TEXT) for index in self.kept]
        return columns, blank, len(text[:taken].encode())

    def _check_row(self, cells: Row, unnamed: list[int], text: str, start: int, first_line: int) -> None:
        def place() -> str:
            return f"{self.name}, line {first_line + _line_ends(text[:start].encode()):,}"

        if len(cells) <= self.kept[-1] or "".join(cells[self.header_width :]).strip():
            cure = "Add the missing cells, or delete the line if it is not data."
            if any(cell.lstrip().startswith('"') for cell in cells):
                cure = "Check the quotation marks on this line: one may not be closed."
            elif len(cells) > self.header_width:
                cure = f"Put double quotes around a value that contains {self.dialect.separator!r}."
            count = f"{len(cells)} cells" if len(cells) > 1 else f"{len(cells)} cell"
            raise InputError(f"{place()}: the row has {count}, but the table has {self.header_width}. {cure}")
        for index in chain(unnamed, range(self.kept[-1] + 1, len(cells))):
            if cells[index].strip():
                raise InputError(
                    f"{place()}: there is a value in column {index + 1}, which has no name. "
                    "Name the column in the header, or remove the value."
                )
        for index, column in zip(self.kept, self.names, strict=True):
            if len(cells[index]) > limits.MAX_CELL_CHARACTERS:
                raise limits.long_cell(place(), column)


def _blank_lines(data: bytes, line_ends: int, columns: list[pa.Array]) -> int:
    """Return how many lines Arrow left out: those that are neither a row nor a further line of a cell."""
    lines = line_ends + (not data.endswith((b"\n", b"\r")))
    blank = lines - len(columns[0])
    if blank and b'"' in data:
        blank -= sum(_line_ends(raw(cells)[0].tobytes()) for cells in columns)
    return max(blank, 0)


def _row_end(data: bytes, before: int) -> int:
    """Return the end of a line before this position, outside quotes if one is near, or 0 if none."""
    if before <= 0:
        return 0
    newline = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(newline, 0, before) + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    for _ in range(100):  # More lines than an address or a note has. Past that, it is a stray quote.
        if quotes % 2 == 0 and end:
            return end
        earlier = data.rfind(newline, 0, max(end - 1, 0)) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return last
