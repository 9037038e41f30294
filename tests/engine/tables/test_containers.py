"""Archives, JSON documents, address books, statistics files and Parquet files that expand."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from linkwright.errors import InputError
from linkwright.tables import decoding, limits
from linkwright.tables.read import SheetChoiceNeeded, convert
from tests.engine.tables.test_samples import SAMPLES

CSV = b"name,city\nAnn,York\nBo,Hull\n"
ROWS = [["name", "city"], ["Ann", "York"], ["Bo", "Hull"]]
OBJECTS = [{"name": "Ann", "city": "York"}, {"name": "Bo", "city": "Hull"}]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"../list.csv": data, "__MACOSX/._list.csv": "x", "README.txt": "x"}),
    ],
)
def test_an_archive_is_unpacked_within_a_limit_and_leaves_nothing(read, saved, tmp_path, monkeypatch, pack):
    assert read(pack(CSV)) == ROWS
    with pytest.raises(InputError, match="damaged"):
        read(pack(CSV)[:-12])
    with pytest.raises(InputError, match="another archive"):
        read(pack(gzip.compress(CSV)))
    monkeypatch.setattr(limits, "_MIN_ALLOWANCE", 1000)
    with pytest.raises(InputError, match="expands past"):
        convert(saved(pack(bytes(10**6))), tmp_path / "rows", name="a")
    assert [path.name for path in tmp_path.iterdir()] == ["people.csv"]


def test_the_user_chooses_among_zipped_files(read):
    archive = zipped({"a.csv": CSV, "b.xlsx": (SAMPLES / "footer-notes.xlsx").read_bytes()})
    with pytest.raises(SheetChoiceNeeded) as refusal:
        read(archive)
    assert refusal.value.sheets == ["a.csv", "b.xlsx"]
    assert len(read(archive, sheet="b.xlsx")) == 9


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"meta": {"page": 1}, "links": [{"rel": "next"}], "data": {"people": OBJECTS}},
        {"range": "A1:B3", "values": ROWS},
        {"name": ["Ann", "Bo"], "city": ["York", "Hull"]},
        *(json.loads(pd.DataFrame(OBJECTS).to_json(orient=way)) for way in ("columns", "split")),
    ],
)
def test_the_rows_are_found_in_a_json_document(read, document, indent):
    assert read(json.dumps(document, indent=indent)) == ROWS


def test_json_keys_become_a_column_and_the_user_chooses_among_lists(read):
    assert read(json.dumps(dict(zip(("p1", "p2"), OBJECTS, strict=True))))[1] == ["p1", "Ann", "York"]
    two = json.dumps({"staff": OBJECTS, "sites": [{"city": "Ely"}]})
    with pytest.raises(SheetChoiceNeeded):
        read(two)
    assert read(two, sheet="staff") == ROWS


def test_a_vcard_as_a_phone_exports_it_is_read(read):
    card = (
        "BEGIN:VCARD\r\nVERSION:2.1\r\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:M=C3=BC=\r\nller;Ann;;;\r\n"
        "TEL;CELL:123\r\nitem1.TEL:456\r\nPHOTO;ENCODING=BASE64;JPEG:AAAA\r\n AAAA\r\n\r\nEND:VCARD\r\n"
    )
    assert read(card) == [["first_name", "last_name", "phone", "phone_2"], ["Ann", "Müller", "123", "456"]]
    with pytest.raises(InputError, match="card 2"):
        read(card + "BEGIN:VCARD\r\nbroken")


@pytest.mark.parametrize("form", ["BEGIN:VCARD\r\nFN:%s\r\nEND:VCARD\r\n", '{"name": "%s"}\n'])
@pytest.mark.parametrize("name", ["José Müller", "Ángel Ít"])
def test_joined_exports_are_each_read_in_their_own_encoding(read, form, name):
    content = (form % name).encode() + (form % "Renée Müller").encode("cp1252")
    assert read(content)[1:] == [[name], ["Renée Müller"]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_may_be_cut_anywhere_by_a_blocks_end(read, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    names = [f"Zoë {number}" for number in range(100)]
    content = "".join(f'{{"name": "{name}"}}\r\n' for name in names).encode(encoding)
    assert read(content, encoding=encoding)[1:] == [[name] for name in names]


def test_a_statistics_file_gives_labels_dates_and_leading_zeros(read, tmp_path):
    frame = pd.DataFrame({"sex": [1, None], "zip": [501, 2.5], "born": [datetime.date(1880, 2, 3), None]})
    path = tmp_path / "survey"
    pyreadstat.write_sav(frame, path, variable_value_labels={"sex": {1: "F"}}, variable_format={"zip": "N5"})
    assert read(path)[1:] == [["F", "00501", "1880-02-03"], ["", "2.5", ""]]
    with pytest.raises(InputError, match="damaged"):
        read(path.read_bytes()[:300])


@pytest.mark.parametrize(("nested", "first"), [(False, 0), (False, 1), (False, None), (True, 0)])
def test_a_parquet_file_that_repeats_a_long_value_is_refused_before_it_expands(read, tmp_path, nested, first):
    values = pa.DictionaryArray.from_arrays(pa.array([first] + [0] * 39_999), pa.array(["x" * 50_000, "a"]))
    if nested:
        values = pa.ListArray.from_arrays(pa.array(range(40_001)), values)
    pq.write_table(pa.table({"note": values}), tmp_path / "small", store_schema=False)
    usual = pa.default_memory_pool()
    pa.set_memory_pool(watched := pa.proxy_memory_pool(usual))
    try:
        with pytest.raises(InputError, match="expands past"):
            read(tmp_path / "small")
    finally:
        pa.set_memory_pool(usual)
        KEPT_POOLS.append(watched)
    assert watched.max_memory() < 50 * 2**20


KEPT_POOLS = []  # Arrow crashes if a pool goes before the buffers that came from it.


def test_large_floats_get_no_digits_that_they_do_not_hold(read, tmp_path):
    columns = {"double": [1.23456789012345e18], "single": pa.array([4.1555512e9], pa.float32())}
    pq.write_table(pa.table(columns), tmp_path / "floats")
    assert read(tmp_path / "floats")[1] == ["1234567890123450000", "4155551200"]
