import datetime
import decimal
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linkwright.errors import InputError
from linkwright.tables.read import SheetChoiceNeeded, convert, from_frame

MEMBERS = [["id", "name", "born"], ["007", "Zoë", "1980-02-29"], ["8", "NA", ""]]


@pytest.fixture
def workbook(tmp_path):
    def save(hidden=(), **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "upload")
        return tmp_path / "upload"

    return save


@pytest.fixture
def ods(tmp_path):
    def save(rows):
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table", "text")
        )
        with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f"<office:document-content {spaces}><office:body><office:spreadsheet>"
                f'<table:table table:name="People">{rows}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return tmp_path / "book.ods"

    return save


def ods_cell(text, attributes=""):
    content = f"<text:p>{text}</text:p>"
    return f'<table:table-cell office:value-type="string" {attributes}>{content}</table:table-cell>'


def test_a_sheet_is_read_wherever_its_table_starts(read, workbook, tmp_path):
    rows = [MEMBERS[0], ["007", "Zoë", datetime.datetime(1980, 2, 29)], [], [8, "NA"]]
    path = workbook(People=[[], [None, "Members"], [], *([None, *row] for row in rows)])
    assert read(path) == MEMBERS
    reading = convert(path, tmp_path / "rows", name="a.xlsx")
    assert (reading.format, reading.sheet, reading.header_line, reading.skipped_rows) == (
        "XLSX",
        "People",
        4,
        4,
    )


def test_typed_cells_read_as_a_spreadsheet_shows_them(read, workbook):
    values = [4155551234567, 0.1 + 0.2, True, datetime.datetime(2020, 1, 2, 3, 4), "'=1"]
    rows = read(workbook(People=[["value"], *([value] for value in values)]))
    assert [cell for [cell] in rows[1:]] == ["4155551234567", "0.3", "TRUE", "2020-01-02 03:04:00", "'=1"]


def test_xls_and_ods_are_read(read, ods):
    assert read(Path(__file__).with_name("members.xls")) == MEMBERS
    rows = "".join(f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in MEMBERS)
    assert read(ods(rows)) == MEMBERS


def test_the_user_chooses_among_filled_sheets(read, workbook):
    path = workbook(Notes=[["Read me"]], People=MEMBERS, Lookup=[["x"]], hidden=["Lookup"])
    with pytest.raises(SheetChoiceNeeded, match="several sheets") as refusal:
        read(path)
    assert refusal.value.sheets == ["Notes", "People"]
    assert read(path, sheet="People") == MEMBERS
    with pytest.raises(SheetChoiceNeeded, match="no sheet 'Staff'"):
        read(path, sheet="Staff")
    with pytest.raises(InputError, match="the sheet 'Sheet' is empty"):
        read(path, sheet="Sheet")


@pytest.mark.parametrize("corner", ["CA1000000", "XFD1048576"])
def test_a_workbook_with_cells_in_far_corners_is_refused(read, tmp_path, corner):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "name", "x"
    book.save(tmp_path / "corners.xlsx")
    with pytest.raises(InputError, match="expands"):
        read(tmp_path / "corners.xlsx")


def test_a_workbook_of_repeated_cells_is_refused(read, ods):
    cell = ods_cell("x" * 1000, 'table:number-columns-repeated="90"')
    with pytest.raises(InputError, match="expands"):
        read(ods(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'))


@pytest.mark.full
def test_a_workbook_that_unpacks_hugely_is_refused(read, tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(320):
            part.write(b" " * 2**20)
    with pytest.raises(InputError, match="expands"):
        read(tmp_path / "big.xlsx")


def test_a_damaged_file_is_refused(read, workbook):
    for content in (
        workbook(People=MEMBERS).read_bytes()[:900],
        b"\xd0\xcf\x11\xe0" + bytes(600),
        b"PAR1\x15abc",
    ):
        with pytest.raises(InputError, match="damaged"):
            read(content)


def test_json_keeps_numbers_as_written_and_finds_late_columns(read):
    objects = [
        '{"id": 12345678901234567890, "x": 1.10}',
        '{"id": "b", "x": null, "at": {"city": "York"}, "to": [1, "a"]}',
    ]
    expected = [
        ["id", "x", "at.city", "to"],
        ["12345678901234567890", "1.10", "", ""],
        ["b", "", "York", "1; a"],
    ]
    assert read("\ufeff" + "\n\n".join(objects)) == expected
    assert read("\n".join(objects).encode("utf-16")) == expected
    assert read("[\n" + ",\n".join(objects) + "]") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": \n', "line 2: this is not valid JSON"),
        ('{"a": 1}\n[1]\n', "line 2: a row must be an object"),
        ('{"a": "\\ud800"}', "half of a character"),
        ('{"a": "' + "x" * 100_001 + '"}', "row 1: the cell in column 'a' is longer"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("[]", "is empty"),
    ],
    ids=range(6),
)
def test_bad_json_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_parquet_values_become_text(read, tmp_path):
    columns = {
        "int": [7, None],
        "float": [4155551234567.0, 0.25],
        "day": [datetime.date(1980, 2, 29), None],
        "time": [datetime.datetime(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, 4)],
        "money": [decimal.Decimal("1.10"), None],
        "coded": pa.array(["a", None]).dictionary_encode(),
        "list": [["x", "y"], None],
        "at": [{"city": "York"}, None],
        "nothing": [None, None],
    }
    pq.write_table(pa.table(columns), tmp_path / "typed")
    assert read(tmp_path / "typed")[1:] == [
        ["7", "4155551234567", "1980-02-29", "2020-01-02", "1.10", "a", "x; y", "York", ""],
        ["", "0.25", "", "2020-01-02 03:04:00", "", "", "", "", ""],
    ]


def test_a_frame_becomes_text_row_for_row():
    frame = pd.DataFrame(
        {
            "phone": [4155551234.0, None, 2.5],
            "mixed": ["x", pd.NA, 2],
            "born": pd.to_datetime(["1980-02-29", None, "2001-01-01"]),
            0: pd.Categorical(["a", None, "NA"]),
        },
        index=[5, 5, 9],
    )
    assert from_frame(frame, "A").cells.to_pydict() == {
        "phone": ["4155551234", "", "2.5"],
        "mixed": ["x", "", "2"],
        "born": ["1980-02-29", "", "2001-01-01"],
        "0": ["a", "", "NA"],
    }


@pytest.mark.parametrize("above", ["# Exported in May\n", "// members\r\n\r\n", "```json\n"])
def test_json_lines_below_a_comment_are_not_taken_for_csv(read, above):
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        read(above + '{"id": "1", "name": "Ann"}\n{"id": "2", "name": "Bo"}\n')


def test_json_in_a_cell_is_text(read):
    assert read('id,note\n1,"\n{""a"": 1}\n"\n2,x\n')[1] == ["1", '\n{"a": 1}\n']


@pytest.mark.parametrize("other", ["Ann", 7])
def test_a_frame_with_undecoded_bytes_is_refused_with_the_column(other):
    with pytest.raises(InputError, match="the column 'name' holds bytes"):
        from_frame(pd.DataFrame({"name": [other, "Zo\udceb"]}, dtype=object), "a")
