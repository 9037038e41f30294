import csv
import io
import json
from itertools import accumulate

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from linkwright.errors import InputError
from linkwright.tables.write import csv_chunks, fits_workbook, json_chunks, write_xlsx, xlsx_chunks

CELLS = st.lists(st.text("='+-@ \t\r\n\",;\\1aé\x01", max_size=6), min_size=1, max_size=12)
SEEDED = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def as_csv(table, **options):
    return b"".join(csv_chunks(table, **options))


def cells_of(table):
    return list(csv.reader(io.StringIO(as_csv(table).decode(), newline="")))


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1", "\t=1", "-1+cmd|' /C calc'!A0"])
def test_formulas_are_made_inert_in_cells_and_headers(cell):
    assert cells_of(pa.table({cell: [cell]})) == [["'" + cell]] * 2


@pytest.mark.parametrize(
    "cell", ["+44 20 7946 0000", "+1 (555) 010-9999", "-12.5", "-1e-05", "-", "'t Hart", ""]
)
def test_numbers_and_phone_numbers_stay_as_they_are(cell):
    assert cells_of(pa.table({"a": [cell]}))[1] == [cell]


@SEEDED
@given(CELLS)
def test_our_own_csv_reads_back_exactly(read, cells):
    table = pa.table({"id": range(len(cells)), "name": cells})
    assert read(as_csv(table, bom=True))[1:] == [[str(number), cell] for number, cell in enumerate(cells)]


def test_csv_has_one_header_and_quotes_only_where_needed():
    batch = pa.record_batch(
        {"n": [1, None], "p": [0.5, 1.0], "w": pa.array(["a,b", "c"]).dictionary_encode()}
    )
    assert as_csv([batch, batch]) == b"n,p,w\n" + b'1,0.5,"a,b"\n,1,c\n' * 2
    assert as_csv(pa.table(batch)[:0], bom=True) == b"\xef\xbb\xbfn,p,w\n"


@SEEDED
@given(CELLS)
def test_json_holds_the_same_text(cells):
    table = pa.table({'a"b': cells, "n": range(len(cells))})
    assert json.loads(b"".join(json_chunks([table[:0], table[:1], table[1:]]))) == table.to_pylist()


def test_json_has_no_infinity():
    table = pa.table({"x": [1.5, float("inf"), float("nan"), None]})
    assert [row["x"] for row in json.loads(b"".join(json_chunks(table)))] == [1.5, None, None, None]


def test_every_workbook_cell_is_text(read, tmp_path):
    cells = ["=1+1", "007", "https://example.org", "<r><t>x</t></r>", "<r>&</r>", " Zoë "]
    write_xlsx({"links": pa.table({"name": cells}), "stats": pa.table({"n": [1]})}, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(cell.value, cell.data_type) for cell in book["links"]["A"][1:]] == [
        (cell, "s") for cell in cells
    ]
    assert book["stats"]["A2"].value == "1"
    assert read(tmp_path / "out.xlsx", sheet="links")[1:] == [[cell] for cell in cells]


@SEEDED
@given(st.lists(st.sampled_from([*"a<&> \r\n\x01\uffff😀_", "_x0041", "_x000D_"]), max_size=5).map("".join))
def test_a_workbook_holds_any_text_exactly(cell):
    content = b"".join(xlsx_chunks({"a&b": lambda: pa.table({"n": [1], "text": [cell]})}))
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name(
        "a&b", load_merged_cells=False
    )
    assert sheet.to_python()[1] == ["1", cell]
    assert openpyxl.load_workbook(io.BytesIO(content)).active.freeze_panes == "A2"


def test_a_workbook_keeps_each_cell_in_its_place_across_blocks_and_gaps():
    rows = [[f"{row}:{column}" * ((row + column) % 3 > 0) for column in range(28)] for row in range(4)]
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=[f"c{column}" for column in range(28)])
    content = b"".join(
        xlsx_chunks({"wide": lambda: [table[:1], table[:0], table[1:]], "none": lambda: table[:0]})
    )
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert [[cell or "" for cell in row] for row in book["wide"].values] == [table.column_names, *rows]
    assert list(book["none"].values) == [tuple(table.column_names)]


def test_a_workbook_starts_to_flow_before_its_rows_are_all_read():
    block, left = pa.table({"n": np.random.default_rng(0).integers(10**9, size=8000)}), []

    def read():
        left[:] = [block] * 10
        while left:
            yield left.pop()

    sizes_so_far = accumulate(map(len, xlsx_chunks({"long": read})))
    next(size for size in sizes_so_far if size > 100_000)
    assert len(left) >= 7


def test_a_workbook_refuses_what_does_not_fit_before_its_first_byte():
    assert fits_workbook(1_048_575)
    assert not fits_workbook(1_048_576)
    with pytest.raises(InputError, match="Download it as CSV"):
        xlsx_chunks({"links": lambda: pa.table({"name": ["x" * 32_768]})})
