"""The program that reads one sheet of a workbook, for `isolation.run_parser`.

Calamine holds a sheet as a full rectangle of up to 100 million cells, and aborts when memory runs out.
"""

import datetime
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from linkwright.tables.isolation import CELLS_PER_MESSAGE, send, start_parser
from linkwright.tables.numbers import whole_number_text
from linkwright.tables.sheet_details import Details, find_details

_MAX_EXACT_NUMBER = 10**15  # A spreadsheet keeps 15 digits.
_MAX_CELLS_NAMED = 5


def _written(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):  # Past 15 digits, a fraction is rounding noise.
        return whole_number_text(value) if value.is_integer() and abs(value) < 1e30 else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00")


class _Cells:
    """A sheet's rows as text, and notes on the values that the file doesn't hold in full."""

    def __init__(self, sheet: CalamineSheet, details: Details) -> None:
        self._sheet, self._details = sheet, details
        self._left = sheet.start[1] if sheet.start else 0  # Calamine leaves out empty columns, but not rows.
        self._without_result = dict(details.formulas)
        self._rounded: list[int] = []

    def rows(self) -> Iterator[list[str]]:
        merged_from: dict[int, list[tuple[int, int]]] = {}
        for (top, column), (bottom, _) in self._details.merged:
            if bottom > top and 0 <= column - self._left < self._sheet.width:
                merged_from.setdefault(top, []).append((column - self._left, bottom))
        carried: dict[int, tuple[str, int]] = {}  # For a column: a merged cell's text, and its last row.
        plain = not self._details.formulas
        for number, values in enumerate(self._sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
            row = [
                value if plain and type(value) is str else self._text(number, index, value)
                for index, value in enumerate(values)
            ]
            for index, (text, bottom) in carried.items():
                if number <= bottom:
                    row[index] = text
            for index, bottom in merged_from.get(number, ()):
                carried[index] = row[index], bottom
            yield row

    def _text(self, row: int, index: int, value: Any) -> str:
        if value is None:
            return ""
        position = row, index + self._left
        self._without_result.pop(position, None)
        if isinstance(value, CellError):
            return ""
        if isinstance(value, int | float) and abs(value) >= _MAX_EXACT_NUMBER:
            self._rounded.append(row + 1)
        return self._details.text(position, value) or _written(value)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._without_result:
            cells = ", ".join(islice(self._without_result.values(), _MAX_CELLS_NAMED))
            notes.append(
                f"Formulas with no saved result were read as empty: {len(self._without_result):,}, starting "
                f"with {cells}. Open the file in a spreadsheet and save it to have their values."
            )
        if self._rounded:
            notes.append(
                f"Numbers of more than 15 digits: {len(self._rounded):,}, starting in row "
                f"{self._rounded[0]:,}. A spreadsheet turns their last digits into zeros. If they are ids, "
                "export them as text."
            )
        return notes


def _print_sheet(path: str, kind: str, chosen: str) -> None:
    with open(path, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    named = [sheet.name for sheet in sheets if sheet.name == chosen]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = {}
    for name in named or visible:
        sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ODS")
        if sheet.start and any(str(cell).strip() for row in sheet.iter_rows() for cell in row):
            filled[name] = sheet
    send(sheets=list(filled))
    if len(filled) != 1:
        return
    [sheet] = filled.values()
    send(width=sheet.width)
    has_times = any(datetime.time in map(type, row) for row in sheet.iter_rows())
    details = find_details(path, kind, sheet.name, has_times=has_times)
    if kind != "ODS":
        details.merged = sheet.merged_cell_ranges
    cells = _Cells(sheet, details)
    rows = cells.rows()
    while block := list(islice(rows, CELLS_PER_MESSAGE // sheet.width + 1)):
        send(rows=block)
    send(notes=cells.notes)


if __name__ == "__main__":
    try:
        _print_sheet(*start_parser())
    except PasswordError:
        send(fault="password")
    except (CalamineError, OSError) as error:
        send(fault="huge" if "limit exceeded" in str(error).lower() else "damaged")
