"""A program that prints one sheet of a workbook as lines of JSON: `sheet_process.py FILE BYTES [SHEET]`.

Calamine holds a sheet as a full rectangle of up to 100 million cells, and aborts when memory runs out. So a
few kilobytes with cells in two far corners could end the process that reads them. Here they end only this
one, which may use BYTES of memory. It imports nothing of Linkwright's, so that it starts at once.
"""

import contextlib
import json
import sys
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

_CELLS_PER_LINE = 200_000


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):  # A spreadsheet shows 15 digits: the rest is rounding noise.
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00")


def _send(**message: Any) -> None:
    print(json.dumps(message))


def _print_sheet(path: str, chosen: str | None) -> None:
    with open(path, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    named = [sheet.name for sheet in sheets if sheet.name == chosen]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = {}
    for name in named or visible:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start and any(str(cell).strip() for row in sheet.iter_rows() for cell in row):
            filled[name] = sheet
    _send(sheets=list(filled))
    if len(filled) != 1:
        return
    [sheet] = filled.values()
    _send(width=sheet.width, height=sheet.total_height + 1)
    rows = sheet.iter_rows()
    while block := list(islice(rows, _CELLS_PER_LINE // sheet.width + 1)):
        _send(rows=[[cell if type(cell) is str else _written(cell) for cell in row] for row in block])


def main(path: str, memory: str, sheet: str | None = None) -> None:
    with contextlib.suppress(ImportError, ValueError):  # No such limit here, or a lower one is already set.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    try:
        _print_sheet(path, sheet)
    except PasswordError:
        _send(fault="password")
    except (CalamineError, OSError) as error:
        _send(fault="huge" if "limit exceeded" in str(error).lower() else "damaged")


if __name__ == "__main__":
    main(*sys.argv[1:])
