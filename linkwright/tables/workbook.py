"""Reading one sheet of an XLSX, XLS or ODS workbook."""

import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import TEXT, whole
from linkwright.tables.decoding import not_a_table
from linkwright.tables.header import (
    SAMPLE_ROWS,
    Layout,
    Row,
    chosen_header_notes,
    column_names,
    find_layout,
    layout_notes,
    no_header_at,
)
from linkwright.tables.reading import Block, Choices, Reading, SheetChoiceNeeded, Source

_FAULTS = {
    "password": "is protected by a password. Save a copy without one.",
    "damaged": "is damaged or is not a workbook. Open it in a spreadsheet and save it again.",
    "huge": "expands to far more than its size suggests, past the limit for a workbook. "
    "Delete any stray cells far from the table, or save the sheet as CSV.",
}


def _fault(name: str, kind: str) -> InputError:
    return InputError(f"{name} {_FAULTS[kind]}")


def open_workbook(path: Path, name: str, choices: Choices) -> Source:
    # Real workbooks unpack to 5 to 30 times their size. The fixed part is room for the process itself.
    allowance = min(256 * 2**20 + 100 * path.stat().st_size, 2 * limits.MAX_WORKBOOK_BYTES)
    kind = _kind(path, name, min(allowance, limits.MAX_WORKBOOK_BYTES))
    messages = _messages(path, name, choices.sheet, allowance)
    sheet = _only_sheet(name, next(messages)["sheets"], choices.sheet)
    limits.check_columns(name, next(messages)["width"])
    rows: list[Row] = []
    lines: list[int] = []
    pieces, height = [], 0
    for message in messages:
        for line, row in enumerate(message["rows"], height + 1):
            if len(rows) < SAMPLE_ROWS and line >= (choices.header_row or 0) and "".join(row).strip():
                rows.append(row)
                lines.append(line)
        height += len(message["rows"])
        pieces.append([pa.array(cells, TEXT) for cells in zip(*message["rows"], strict=True)])
    columns = [whole(pa.chunked_array(chunks)) for chunks in zip(*pieces, strict=True)]
    if choices.header_row and lines[:1] != [choices.header_row]:
        raise no_header_at(name, "row", choices.header_row)
    layout = Layout(0, True, True) if choices.header_row else find_layout(rows, choices.has_header)
    top = lines[layout.titles]
    kept = [i for i, cells in enumerate(columns) if _filled(cells[top - 1 :])]
    written = [rows[layout.titles][i] if layout.has_header else "" for i in kept]
    names, renamed = column_names(written)
    reading = Reading(
        format=kind,
        sheet=sheet,
        header_line=top if layout.has_header else None,
        columns=names,
        skipped_rows=top - 1,
        notes=(
            *chosen_header_notes(choices.header_row, "Row"),
            *layout_notes(layout, rows, lines, "Row"),
            *renamed,
        ),
    )
    block = Block([columns[i][top - 1 + layout.has_header :] for i in kept], 1)
    return Source(reading, iter([block]), grid=True, header=written)


def _filled(cells: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _kind(path: Path, name: str, allowance: int) -> str:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return "XLS"
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {part.filename: part.file_size for part in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _fault(name, "damaged") from None
    if sum(parts.values()) > allowance:
        raise _fault(name, "huge")
    if "content.xml" in parts:
        return "ODS"
    if any(part.lower().startswith("xl") for part in parts):
        return "XLSX"
    raise not_a_table(name)


def _only_sheet(name: str, filled: list[str], chosen: str | None) -> str:
    if not filled:
        raise InputError(f"{name} is empty." if chosen is None else f"{name}: the sheet {chosen!r} is empty.")
    if len(filled) > 1 or chosen not in (None, filled[0]):
        cause = "has several sheets with data" if chosen is None else f"has no sheet {chosen!r}"
        raise SheetChoiceNeeded(f"{name} {cause}. Choose one of: {', '.join(filled)}.", filled)
    return filled[0]


def _messages(path: Path, name: str, sheet: str | None, allowance: int) -> Iterator[dict[str, Any]]:
    program = Path(__file__).with_name("sheet_process.py")
    command = [sys.executable, "-P", str(program), str(path), str(allowance)]
    command += [sheet.replace("\0", "")] if sheet else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        assert process.stderr
        try:
            for line in process.stdout:
                allowance -= len(line)  # One long shared string can fill any number of cells.
                if allowance < 0 or not line.endswith(b"\n"):
                    raise _fault(name, "huge")
                message = json.loads(line)
                if "fault" in message:
                    raise _fault(name, message["fault"])
                yield message
            complaint = process.stderr.read().lower()
            if process.wait():
                starved = process.returncode < 0 or b"memory" in complaint or b"capacity" in complaint
                raise _fault(name, "huge" if starved else "damaged")
        finally:
            process.kill()
