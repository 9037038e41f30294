import pyarrow as pa
import pytest

from linkwright.errors import InputError
from linkwright.tables.cells import TEXT
from linkwright.tables.ids import row_ids
from linkwright.tables.profile import ColumnProfile, profile
from linkwright.tables.slices import read_batches, take_rows
from linkwright.tables.table import Table
from linkwright.tables.write import csv_chunks, write_parquet

NAMES = ["Ann Lee", "ÉMILE", " ", "Ann Lee ", "50% (a.b)"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "rows.parquet"
    write_parquet(pa.table({"id": [f"r{n}" for n in range(20_000)], "name": NAMES * 4_000}), path)
    return path


def test_rows_come_in_the_order_asked_for(file):
    rows = [19_999, 3, 8_192, 3, 8_191, 18_000]
    with file.open("rb") as opened:
        assert take_rows(opened, rows)["id"].to_pylist() == [f"r{row}" for row in rows]
    assert take_rows(file, [], ["id"]).to_pydict() == {"id": []}
    with pytest.raises(IndexError):
        take_rows(file, [-1])


def test_an_empty_table_still_streams_its_header(tmp_path):
    write_parquet(pa.table({"id": pa.array([], TEXT)}), tmp_path / "empty")
    assert b"".join(csv_chunks(read_batches(tmp_path / "empty"))) == b"id\n"


def test_a_profile_counts_filled_distinct_and_commonest_values(file):
    ids, names = profile(file)
    commonest = ("Ann Lee", 8_000), ("50% (a.b)", 4_000), ("ÉMILE", 4_000)
    assert names == ColumnProfile("name", 20_000, 16_000, 3, commonest)
    assert ids.distinct == ids.rows


def with_ids(*ids):
    return Table("a.csv", pa.table({"Rec ID": pa.array(ids, TEXT)}))


def test_ids_stay_as_written_or_number_the_rows():
    assert row_ids(with_ids("00", "0", "a "), "rec_id").to_pylist() == ["00", "0", "a "]
    assert row_ids(with_ids("x", "x"), None).to_pylist() == ["1", "2"]


def test_empty_and_repeated_ids_are_refused_with_their_rows():
    with pytest.raises(InputError, match=r"a\.csv, row 2 .* is empty"):
        row_ids(with_ids("1", " "), "rec_id")
    with pytest.raises(InputError, match=r"rows 1 and 3 .* '7' .* repeated"):
        row_ids(with_ids("7", "8", "7 "), "rec_id")
