"""A workbook's cells read as the spreadsheet shows them."""

import csv
from pathlib import Path

import openpyxl
import pytest

from linkwright.tables.numbers import padded
from linkwright.tables.read import read_table
from tests.engine.tables.test_formats import ods, ods_cell  # noqa: F401


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (501, "00000", "00501"),
        (1234567, "00000", "1234567"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        (123456789, '0#" "##" "##" "##" "##', "01 23 45 67 89"),
        (7, '"C"000', "C007"),
        (61234567, '"0"#########', "061234567"),
        (7.5, "000", None),
        *((7, other, None) for other in ("General", "0", "0.00", "#,##0", "00%", "yyyy")),
    ],
)
def test_only_formats_that_add_zeros_are_applied(value, number_format, shown):
    assert padded(value, number_format) == shown


def test_merged_cells_long_numbers_and_formulas_with_no_result(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["name", "city", "code"],
        ["Ann", "York", 1.23456789012345e18],
        ["Bo", None, "=1+1"],
        ["Cy", "#N/A", 7],
    ):
        book.active.append([None, *row])
    book.active.merge_cells("C2:C3")
    book.active["D4"].number_format = "000"
    book.save(tmp_path / "book")
    table = read_table(tmp_path / "book")
    assert table.column("city").to_pylist() == ["York", "York", ""]
    assert table.column("code").to_pylist() == ["1234567890123450000", "", "007"]
    assert "no saved result were read as empty: 1, starting with D3" in table.notes[0]
    assert "more than 15 digits: 1, starting in row 2" in table.notes[1]
    assert read_table(tmp_path / "book", header_row=2).columns[:2] == ["Ann", "York"]


def test_xls_keeps_zeros_early_dates_and_merged_cells(read):
    assert read(Path(__file__).with_name("formats.xls")) == [
        ["name", "zip", "born", "city"],
        ["Ann", "00501", "1883-07-26", "York"],
        ["Bo", "12345", "1980-02-29", "York"],
    ]


def test_ods_keeps_zeros_and_merged_cells(read, ods):  # noqa: F811
    zip_code = '<table:table-cell office:value-type="float" office:value="501">'
    zip_code += "<text:p>00501</text:p></table:table-cell>"
    rows = [
        ods_cell("city") + ods_cell("zip"),
        ods_cell("York", 'table:number-rows-spanned="2"') + zip_code,
        "<table:covered-table-cell/>" + zip_code,
    ]
    path = ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert read(path)[1:] == [["York", "00501"]] * 2


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_a_workbook_that_libreoffice_saved(read, ending):
    """LibreOffice 7.4 saved one sheet in each format. `expected.csv` says what each row holds."""
    folder = Path(__file__).with_name("libreoffice")
    with (folder / "expected.csv").open(encoding="utf-8", newline="") as expected:
        assert read(folder / f"cells.{ending}") == list(csv.reader(expected))
