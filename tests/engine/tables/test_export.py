"""Phone numbers in CSV, and tables that are longer than a sheet."""

import openpyxl
import pyarrow as pa
import pytest

from linkwright.tables import write


@pytest.mark.parametrize(
    "phone", ["+1-555-123-4567", "+49-30/123456", "+1-(555)-123", "+1 - 555 - 123", "-1-2"]
)
def test_a_phone_number_that_a_spreadsheet_would_work_out_stays_text(read, phone):
    content = b"".join(write.csv_chunks(pa.table({"phone": [phone]})))
    assert content.decode() == f"phone\n'{phone}\n"
    assert read(content)[1] == [phone]


def test_a_table_that_is_too_long_for_a_sheet_goes_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_MAX_SHEET_ROWS", 4)
    monkeypatch.setattr(write, "ROW_GROUP_ROWS", 2)
    write.write_xlsx({"links": pa.table({"n": range(7)}), "stats": pa.table({"n": [9]})}, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    sheets = {sheet.title: "".join(cell.value for cell in sheet["A"]) for sheet in book}
    assert sheets == {"links": "n012", "links (2)": "n345", "links (3)": "n6", "stats": "n9"}
