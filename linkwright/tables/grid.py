"""Finding the table in a grid of cells, such as a workbook's sheet."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import TEXT, whole
from linkwright.tables.delimited import open_delimited
from linkwright.tables.dialect import sniff
from linkwright.tables.footer import LAST_ROWS, footer_length
from linkwright.tables.header import SAMPLE_ROWS, Row, column_names, names_columns
from linkwright.tables.heading import find_heading, no_header_at
from linkwright.tables.reader import Block, Choices, OpenTable, Reading


def open_grid(blocks: Iterable[list[Row]], name: str, choices: Choices, reading: Reading) -> OpenTable:
    """Find the table in blocks of equally wide rows. `reading` says what is known of the file."""
    columns, rows, lines = _gather(blocks, choices.header_row or 1)
    if choices.header_row and lines[:1] != [choices.header_row]:
        raise no_header_at(name, "row", choices.header_row)
    if not rows:
        raise InputError(f"{name} is empty.")
    filled = [cells for cells in columns if _is_filled(cells)]
    if len(filled) == 1 and _is_pasted_csv(rows):
        text = "\n".join(filled[0].to_pylist()).encode()
        source = open_delimited(iter([(text, 1.0)]), name, None, choices)
        notes = ("Each row was in one cell, and was split into columns.", *source.reading.notes)
        pasted = replace(source.reading, format=reading.format, sheet=reading.sheet, notes=notes)
        return replace(source, reading=pasted)

    heading = find_heading(rows, lines, "Row", choices)
    top = lines[heading.top] - 1
    start = lines[heading.first_data - 1] if heading.has_header else top
    kept = [i for i, cells in enumerate(columns) if _is_filled(cells[top:]) or heading.names[i].strip()]
    names, renamed = column_names([heading.names[i] for i in kept])
    data = [columns[i][start:] for i in kept]
    footer = _footer(data)
    block = Block([cells[: len(cells) - len(footer)] for cells in data], 1, footer=footer)
    reading = replace(
        reading,
        header_line=top + 1 if heading.has_header else None,
        columns=names,
        skipped_rows=start - heading.has_header,
        notes=(*heading.notes, *renamed),
    )
    header = [rows[heading.top][i] if heading.has_header else "" for i in kept]
    return OpenTable(reading, iter([block]), is_grid=True, header=header)


def _gather(blocks: Iterable[list[Row]], first_line: int) -> tuple[list[pa.Array], list[Row], list[int]]:
    """Return the grid's columns, its first filled rows from `first_line` on, and those rows' numbers."""
    rows: list[Row] = []
    lines: list[int] = []
    pieces, height = [], 0
    for block in blocks:
        for line, row in enumerate(block, height + 1):
            if len(rows) < SAMPLE_ROWS and line >= first_line and "".join(row).strip():
                rows.append(row)
                lines.append(line)
        height += len(block)
        pieces.append([pa.array(cells, TEXT) for cells in zip(*block, strict=True)])
    return [whole(pa.chunked_array(chunks)) for chunks in zip(*pieces, strict=True)], rows, lines


def _is_filled(cells: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _is_pasted_csv(rows: list[Row]) -> bool:
    """Return whether each cell is a whole line, as when a spreadsheet opens CSV with the wrong separator."""
    sample = sniff("\n".join("".join(row) for row in rows)[: limits.MAX_ROW_BYTES])
    if sample.dialect.separator is None:
        return False
    header = sample.rows[sample.layout.titles]
    is_prose = all(cell.startswith(" ") for cell in header[1:])  # As in the one name "Surname, first name".
    return not is_prose and (names_columns(header) or (sample.layout.sure and len(header) > 3))


def _footer(columns: list[pa.Array]) -> list[Row]:
    last = [list(row) for row in zip(*(cells[-LAST_ROWS:].to_pylist() for cells in columns), strict=True)]
    return last[len(last) - footer_length(last, len(columns)) :]
