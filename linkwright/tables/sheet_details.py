"""What calamine doesn't tell of a sheet: leading zeros, dates before 1900, and formulas with no result.

Each format needs another, slower library for this, so a quick look first tells whether there is any to find.
"""

import datetime
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from linkwright.tables.numbers import padded, padding_template

Position = tuple[int, int]  # A row and a column, from 0.

_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ODS_LINE = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"  # Those of a comment lie deeper.
_ODS_DETAIL = re.compile(rb'number-rows-spanned="(?!1")|min-integer-digits="(?![01]")|<number:text>0')
_ODS_LEADING_ZERO = re.compile(r"\D*0[ ()-]*\d")
_ODS_WHOLE_NUMBER = re.compile(r"[^\d.,]*\d[\d ()+-]*")
# Excel takes 1900 for a leap year and LibreOffice Calc doesn't, so before March they are a day apart.
_EARLY_1900 = datetime.date(1900, 1, 1).toordinal(), datetime.date(1900, 2, 28).toordinal()


@dataclass
class Details:
    shown: dict[Position, str] = field(default_factory=dict)  # Where that isn't the cell's plain value.
    formulas: dict[Position, str] = field(default_factory=dict)  # Each with its usual name, such as B2.
    number_formats: dict[Position, str] = field(default_factory=dict)  # Only those that add zeros.
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # First and last cells.
    is_from_calc: bool = False  # An XLSX or XLS file that LibreOffice saved.

    def text(self, position: Position, value: object) -> str | None:
        """What the cell shows, or None if that is its plain value."""
        if type(value) in (int, float) and position in self.number_formats:
            return padded(value, self.number_formats[position])  # type: ignore[arg-type]
        if self.is_from_calc and isinstance(value, datetime.date) and _is_early_1900(value):
            return str(value - datetime.timedelta(days=1)).removesuffix(" 00:00:00")
        return self.shown.get(position)


def _is_early_1900(date: datetime.date) -> bool:
    return _EARLY_1900[0] <= date.toordinal() < _EARLY_1900[1]


def find_details(path: str, kind: str, sheet: str, *, has_times: bool) -> Details:
    """Read a sheet's details. `has_times` says that calamine gave a time, as for any date before 1900."""
    if kind == "XLS":
        return _xls_details(path, sheet)
    with zipfile.ZipFile(path) as archive:
        parts = archive.namelist()
        if kind == "ODS":
            styled = [part for part in ("content.xml", "styles.xml") if part in parts]
            has_details = any(_holds(archive, part, _ODS_DETAIL) for part in styled)
            return _ods_details(archive, sheet) if has_details else Details()
        if "xl/styles.xml" not in parts:  # The binary XLSB, which only calamine reads.
            return Details()
        formats = re.findall('formatCode="([^"]*)"', archive.read("xl/styles.xml").decode(errors="replace"))
        sheets = [part for part in parts if part.startswith("xl/worksheets/")]
        lacks_results = any(_holds(archive, part, _NO_RESULT) for part in sheets)
        is_from_calc = "xl/workbook.xml" in parts and b'appName="Calc"' in archive.read("xl/workbook.xml")
    has_zeros = any(padding_template(unescape(code)) for code in formats)
    details = _xlsx_details(path, sheet) if has_times or has_zeros else Details()
    details.is_from_calc = is_from_calc
    if lacks_results:
        cells = _xlsx_cells(path, sheet, results=False)
        details.formulas = {position: cell.coordinate for position, cell in cells if cell.data_type == "f"}
    return details


def _holds(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    with archive.open(part) as file:
        overlap = b""
        while block := file.read(2**20):
            if pattern.search(overlap + block):
                return True
            overlap = block[-50:]
    return False


def _xlsx_details(path: str, name: str) -> Details:
    details = Details()
    for position, cell in _xlsx_cells(path, name, results=True):
        if isinstance(cell.value, datetime.datetime) and cell.value.year < 1904:
            details.shown[position] = str(cell.value).removesuffix(" 00:00:00")
        elif cell.data_type == "n" and padding_template(cell.number_format):
            details.number_formats[position] = cell.number_format
    return details


def _xlsx_cells(path: str, name: str, *, results: bool) -> Iterator[tuple[Position, Any]]:
    """The sheet's filled cells. That of a formula holds either its saved result or the formula."""
    import openpyxl

    with open(path, "rb") as file:  # Given a path, openpyxl would insist on its ending.
        sheet = openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)[name]
        sheet.reset_dimensions()  # Some programs write a wrong size.
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            yield (cell.row - 1, cell.column - 1), cell


def _xls_details(path: str, name: str) -> Details:
    import io

    import xlrd

    details = Details()
    try:
        book = xlrd.open_workbook(
            path, io.StringIO(), formatting_info=True, on_demand=True, ignore_workbook_corruption=True
        )
        sheet = book.sheet_by_name(name)
    except (xlrd.XLRDError, AssertionError):  # It is stricter than calamine, which has read the values.
        return details
    details.is_from_calc = book.user_name == "Calc"
    epoch = datetime.datetime(1904, 1, 1) if book.datemode else datetime.datetime(1899, 12, 30)
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_DATE and (datetime.datetime.min - epoch).days < cell.value < 0:
                date = epoch + datetime.timedelta(days=cell.value)
                details.shown[row, column] = str(date).removesuffix(" 00:00:00")
            elif cell.ctype == xlrd.XL_CELL_NUMBER:
                number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
                if padding_template(number_format):
                    details.number_formats[row, column] = number_format
    return details


def _ods_details(archive: zipfile.ZipFile, name: str) -> Details:
    """Find the merged cells, and the text that numbers show in each column that shows a leading zero."""
    details, numbers = Details(), {}
    for (row, column), cell in _ods_cells(archive, name):
        shown = "".join(text for line in cell.findall(_ODS_LINE) for text in line.itertext()).strip()
        if cell.get(f"{_ODS_OFFICE}value-type") == "float" and _ODS_WHOLE_NUMBER.fullmatch(shown):
            value = cell.get(f"{_ODS_OFFICE}value", "")
            if shown != value and re.sub(r"\D", "", shown).lstrip("0") == value.lstrip("0"):
                numbers[row, column] = shown
        if (height := int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))) > 1:
            details.merged.append(((row, column), (row + height - 1, column)))
    with_zeros = {column for (_, column), shown in numbers.items() if _ODS_LEADING_ZERO.match(shown)}
    details.shown = {position: shown for position, shown in numbers.items() if position[1] in with_zeros}
    return details


def _ods_cells(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[Position, Element]]:
    """The sheet's filled cells. A run of equal cells or rows is stored once, with its length."""
    row, sheet = 0, None
    with archive.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_ODS_TABLE}table":
                row, sheet = 0, element.get(f"{_ODS_TABLE}name")
            elif event == "end" and element.tag == f"{_ODS_TABLE}table-row":
                height, column = int(element.get(f"{_ODS_TABLE}number-rows-repeated", 1)), 0
                for cell in element if sheet == name else ():
                    width = int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
                    for offset in range(height * width if len(cell) else 0):
                        yield (row + offset // width, column + offset % width), cell
                    column += width
                row += height
                element.clear()
