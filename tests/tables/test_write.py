import csv
import io
import json

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linkwright.errors import InputError
from linkwright.tables.write import csv_chunks, fits_workbook, json_chunks, write_xlsx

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


def test_a_workbook_never_cuts_what_does_not_fit():
    assert fits_workbook(1_048_575)
    assert not fits_workbook(1_048_576)
    with pytest.raises(InputError, match="Download it as CSV"):
        write_xlsx({"links": pa.table({"name": ["x" * 32_768]})}, io.BytesIO())
