"""Reading one sheet of an XLSX, XLS or ODS workbook."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.decoding import not_a_table
from linkwright.tables.grid import open_grid
from linkwright.tables.header import Row
from linkwright.tables.isolation import ParserFailed, run_parser
from linkwright.tables.reader import Choices, OpenTable, Reading, SheetChoiceNeeded

_FAULTS = {
    "password": "is protected by a password. Save a copy without one.",
    "damaged": "is damaged or is not a workbook. Open it in a spreadsheet and save it again.",
    "huge": "expands to far more than its size suggests, past the limit for a workbook. "
    "Delete any stray cells far from the table, or save the sheet as CSV.",
}


def _fault(name: str, kind: str) -> InputError:
    return InputError(f"{name} {_FAULTS[kind]}")


def open_workbook(path: Path, name: str, choices: Choices) -> OpenTable:
    allowance = limits.parser_allowance(path.stat().st_size)
    kind = _kind(path, name, min(allowance, limits.MAX_WORKBOOK_BYTES))
    messages = run_parser("linkwright.tables.sheet_process", allowance, str(path), kind, choices.sheet or "")
    notes: list[str] = []

    def blocks() -> Iterator[list[Row]]:
        for message in messages:
            notes.extend(message.get("notes", ()))
            if "rows" in message:
                yield message["rows"]

    try:
        sheet = _only_sheet(name, next(messages)["sheets"], choices.sheet)
        limits.check_columns(name, next(messages)["width"])
        source = open_grid(blocks(), name, choices, Reading(kind, sheet=sheet))
    except ParserFailed as failure:
        raise _fault(name, str(failure)) from None
    return source.with_notes(*notes)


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
