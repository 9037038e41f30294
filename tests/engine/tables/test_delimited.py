import csv
import io
import subprocess
import sys
from dataclasses import asdict

import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linkwright.errors import InputError
from linkwright.tables import decoding, limits
from linkwright.tables.read import convert, read_table

ROWS = [
    ["id", "surname", "city"],
    ["007", "Null", "NA"],
    ["008", "O'Brien", "Besançon"],
    ["009", "'t Hart, Jr", "Düsseldorf"],
    ["010", "Muñoz", ""],
]


def written(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return file.getvalue()


CLEAN = written()
SAME = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "crlf": written(lineterminator="\r\n"),
    "cr": written(lineterminator="\r"),
    "no last line break": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "utf-16 with no bom": CLEAN.encode("utf-16-le"),
    "windows-1252": written(delimiter=";").encode("cp1252"),
    "blank rows": "\n" + CLEAN.replace("008", "\n,,\n  \n008") + ",,\n\n",
    "title": "Members\n\n" + CLEAN,
    "padded title": "Members,,\n,,\n" + CLEAN,
    "title with commas": "Members, north, south, east\n" + written(delimiter=";"),
    "labelled title": "Customer,Acme\nDate,2024-01-31\n" + CLEAN,
    "separator hint": "sep=;\n" + written(delimiter=";"),
    "trailing separators": written(lineterminator=",\n"),
    "trailing separators on rows only": written(ROWS[:1]) + written(ROWS[1:], lineterminator=",\n"),
    "trailing separator on the header only": written(ROWS[:1], lineterminator=",\n") + written(ROWS[1:]),
    "empty first column": written([["", *row] for row in ROWS]),
    "space after separators": "".join(", ".join(f'"{c}"' for c in row) + "\n" for row in ROWS),
    "space after semicolons": "".join("; ".join(row) + "\n" for row in ROWS),
    "repeated header": CLEAN.replace("009", "id,surname,city\n009"),
    "nul": CLEAN.replace("Null", "Nu\0ll"),
    "end-of-file mark": CLEAN + "\x1a",
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert read(SAME[form]) == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("company\nAcme, Inc\nBolt, Nut & Co\n", ["company", "Acme, Inc", "Bolt, Nut & Co"]),
        ("Company name\nAcme Inc\nA, B, C\n3M\n", ["Company name", "Acme Inc", "A, B, C", "3M"]),
        ('name\n"Acme, Inc"\n"Bud" Brewing\n', ["name", "Acme, Inc", '"Bud" Brewing']),
        ("name\nSmith,John\nDoe,Jane\n", ["name", "Smith,John", "Doe,Jane"]),
        ("name\nSmith, Company\nDoe; Jane\n", ["name", "Smith, Company", "Doe; Jane"]),
        ("Suppliers, 2024\n\nFirma\nAcme\nBolt\nCog\n", ["Firma", "Acme", "Bolt", "Cog"]),
        ("assignee_org\nAcme\nBolt\n", ["assignee_org", "Acme", "Bolt"]),
        ("Acme Company\nBolt, Inc\nCog\n", ["column_1", "Acme Company", "Bolt, Inc", "Cog"]),
        ("Acme, Inc\nBolt, Ltd\n", ["column_1", "Acme, Inc", "Bolt, Ltd"]),
        ("Google\nApple\n", ["column_1", "Google", "Apple"]),
        ("acme\nbolt\n", ["column_1", "acme", "bolt"]),
    ],
)
def test_one_column_keeps_its_commas_and_all_its_rows(read, content, expected):
    assert read(content) == [[cell] for cell in expected]


@pytest.mark.parametrize(
    "content",
    [
        "1,Ann,Lee\n2,Bob,Ray\n",
        "Ann,Lee,1980-01-02\nBob,Ray,1975-03-04\n",
        "Ann,ann@example.org\nBob,bob@example.org\n",
        "Ann,Lee,Leeds\nBob,Ray,Leeds\n",
        "A1,Ann,Lee\nA2,Bob,Ray\n",
        "Ann,,\nBob,Ray,1975-03-04\nCy,Fox,1990-05-06\n",
        "Ann,Lee,\nBob,Ray,1975-03-04\nCy,Fox,1990-05-06\n",
        "Donor,Person,17\nDonor,Person,18\n",
        "Acme Inc,Leeds\nBolt Inc,York\n",
    ],
)
def test_a_first_row_of_data_is_kept(saved, content):
    table = read_table(saved(content))
    assert len(table) == content.count("\n")
    assert table.columns[0] == "column_1"
    assert "read as data" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("a,b\n1,2\n", ["a", "b"]),
        ("c1,c2,c3\nr1,Ann,Lee\nr2,Bob,Ray\n", ["c1", "c2", "c3"]),
        ("x1,x2\nAnn,Lee\n", ["x1", "x2"]),
        ("0,1,2\nr1,Ann,1980-01-01\nr2,Bob,1981-01-01\n", ["0", "1", "2"]),
        ("id_a,id_b\na1,b1\n", ["id_a", "id_b"]),
        ("Keresztnév,Vezetéknév\nAnna,Kiss\n", ["Keresztnév", "Vezetéknév"]),
        ("name,2023,2024\nAnn,1500,2500\n", ["name", "2023", "2024"]),
        (",name\n0,Ann\n1,Bob\n", ["column_1", "name"]),
        ("name,,\nAnn,12,x\nBob,13,y\n", ["name", "column_2", "column_3"]),
        ("id,name,city\n1,,\n2,Name,City\n", ["id", "name", "city"]),
        ("name,Name,name_2\nAnn,Lee,x\n", ["name", "Name_3", "name_2"]),
        ('" First\nname ",city\nAnn,York\n', ["First name", "city"]),
    ],
)
def test_a_header_is_found_whatever_its_words(saved, content, columns):
    assert read_table(saved(content)).columns == columns


@pytest.mark.parametrize(
    "name", ["José", "Müller", "Muñoz", "O’Brien", "Søren", "Åsa", "Hélène", "Gonçalves"]
)
def test_one_accent_in_an_english_windows_file_is_read_rightly(read, name):
    assert read(("id,name\n" + "1,John Smith\n" * 50 + f"2,{name}\n").encode("cp1252"))[-1][1] == name


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Michał Wiśniewski", "Małgorzata Dąbrowska", "Paweł Woźniak"]),
        ("cp1250", ["Jiří Dvořák", "Věra Černá", "Zdeněk Němec"]),
        ("cp1251", ["Иван Петров", "Мария Смирнова", "Алексей Кузнецов"]),
        ("cp932", ["佐藤 さくら", "鈴木 太郎", "高橋 ゆうこ"]),
    ],
)
def test_other_windows_encodings_are_told_apart(read, encoding, names):
    assert read("\n".join(["name", *names]).encode(encoding))[1:] == [[name] for name in names]


def test_the_caller_can_overrule_the_header(read):
    assert read("Google\nApple\n", header=True) == [["Google"], ["Apple"]]
    assert read("a,b\n1,2\n", header=False) == [["column_1", "column_2"], ["a", "b"], ["1", "2"]]


def test_a_quote_that_is_never_closed_swallows_no_row(read):
    rows = read('id,name\n1,"Bob\n2,Ann\n3,"Al"\n4,5" disk\n')
    assert rows[1:] == [["1", '"Bob'], ["2", "Ann"], ["3", "Al"], ["4", '5" disk']]


def test_rows_caught_between_two_stray_quotes_are_reported(saved):
    table = read_table(saved('id,name,city\n1,Al,York\n2,",Leeds\n3,Bo,Hull\n4,",Bath\n'))
    assert "In row 2, the quoted cell in column 'name' runs over 3 lines" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Ann\n\n2,Bob,Ray\n", "people.csv, line 4: the row has 3 cells, but the table has 2"),
        ("id,name\n1,Ann,Lee\n2,Bob,Ray\n", "line 2: the row has 3 cells"),
        ('Title\nid,name,city\n1,"A\nB",x\n2,Bob\n', "line 5: the row has 2 cells, but the table has 3"),
        ("name,city\nAnn\nBob\nCy\n", "line 2: the row has 1 cell,"),
        ("foo,bar,baz\nAnn,Lee,x\nBob\nCy,Fox,y\n", "line 3: the row has 1 cell,"),
        ('id,name\n1,"Lee, Ann\n2,Bob\n', "line 2: .* quotation marks"),
        ("id,name,\n" + "1,Ann,\n" * 300 + "2,Bob,late\n", "line 302: .* column 3, which has no name"),
        ("id,name\n1,a\n2," + "x" * 100_001 + "\n", "line 3: the cell in column 'name' is longer"),
        (",".join(f"name{i}" for i in range(1001)) + "\n" + "1," * 1000 + "1\n", "1,001 columns"),
        ("x" * 9_000_000, "line 1: the row is longer"),
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        ("%PDF-1.4\n1 0 obj\n", "not a table"),
    ],
    ids=range(14),
)
def test_what_is_ambiguous_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="can't be opened: No such file"):
        read_table(tmp_path / "big.csv")
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 10 GB"):
        read_table(tmp_path / "big.csv")


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 64)
    monkeypatch.setattr(limits, "MAX_ROW_BYTES", 100)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n\ré\t', max_size=8)] * 2), min_size=1, max_size=40),
    st.sampled_from(",;\t"),
    st.sampled_from(["", '7{0}"Bud" Lee{0}x\r\n']),
)
def test_blocks_may_end_anywhere(read, tiny_blocks, cells, separator, irregular):
    rows = [[f"é{number}", *pair] for number, pair in enumerate(cells)]
    body = written(rows, delimiter=separator, lineterminator="\r\n")
    content = separator.join(ROWS[0]) + "\r\n" + irregular.format(separator) + body
    assert read(content)[1 + bool(irregular) :] == rows


def test_lines_are_counted_across_blocks(read, tiny_blocks):
    with pytest.raises(InputError, match="line 302:"):
        read("id,name\n" + '1,"A\nB"\n\n' * 100 + "ragged\n")


def test_an_accent_far_into_the_file_decides_the_encoding(read, tiny_blocks):
    assert (
        read(("id,name\n" + "1,Ann\n" * 100 + "2,François Müller\n").encode("cp1252"))[-1][1]
        == "François Müller"
    )


def test_a_line_in_another_encoding_than_the_start_is_refused(read, tiny_blocks):
    with pytest.raises(InputError, match="line 103: this line is not utf-8"):
        read(("id,name\n1,Zoë\n" + "2,Ann\n" * 100).encode() + b"3,Zo\xeb\n")


def test_convert_stores_the_rows_and_says_how_they_were_read(saved, tmp_path):
    path = saved(("Members\n\n" + written(delimiter=";") + "\n;;\n").encode("cp1252"))
    reading = convert(path, tmp_path / "rows.parquet", name="members.csv")
    assert pq.read_table(tmp_path / "rows.parquet").equals(read_table(path).cells)
    assert asdict(reading) == {
        "format": "CSV",
        "encoding": "Windows-1252",
        "separator": ";",
        "sheet": None,
        "header_line": 3,
        "rows": 4,
        "columns": ("id", "surname", "city"),
        "skipped_rows": 4,
        "notes": (
            "The encoding was guessed to be Windows-1252, which gives 'Besançon', 'Düsseldorf', 'Muñoz'. "
            "If that is wrong, set another.",
            "Line 1 is above the table and was skipped: 'Members'.",
            "Blank rows skipped: 2.",
        ),
    }


def test_a_header_alone_is_an_empty_table_but_no_dataset(read, saved, tmp_path):
    assert read("id_a,id_b\n") == [["id_a", "id_b"]]
    with pytest.raises(InputError, match="no rows"):
        convert(saved("id,name"), tmp_path / "rows.parquet", name="a.csv")


def test_a_failed_conversion_leaves_no_file(saved, tmp_path):
    with pytest.raises(InputError, match=r"upload\.csv, line 6"):
        convert(saved(CLEAN + "ragged\n"), tmp_path / "rows.parquet", name="upload.csv")
    assert not (tmp_path / "rows.parquet").exists()


def test_pandas_stays_unloaded_until_it_is_asked_for(saved):
    program = """
import sys
from linkwright.tables.startup import keep_pandas_unloaded
keep_pandas_unloaded()
from linkwright.tables.read import from_frame, read_table
table = read_table(sys.argv[1])
assert "pandas" not in sys.modules
assert from_frame(table.cells.to_pandas(), "frame").cells.equals(table.cells)
"""
    subprocess.run([sys.executable, "-c", program, saved(CLEAN)], check=True)


@pytest.mark.parametrize(
    ("last", "skipped"),
    [
        ("Total,,,52.50", True),
        (',Grand total:,,"€ 1.052,50"', True),
        ("Total,Paris,,40", False),
        ("Total,,,", False),
        ("Totally,,,40", False),
    ],
)
def test_a_last_row_of_totals_is_skipped_with_a_note_and_a_firm_called_total_is_not(saved, last, skipped):
    table = read_table(
        saved(f"name,city,country,amount\nShell,London,UK,40\nEni,Rome,Italy,12.50\n{last}\n\n")
    )
    assert len(table) == 3 - skipped
    assert any("totals" in note for note in table.notes) == skipped


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", ["name,city", '"name","city"'])
def test_files_joined_with_their_byte_order_marks_read_as_one(read, encoding, header):
    joined = b"".join(f"{header}\r\n{row}\r\n".encode(encoding) for row in ("Al,Ely", "Zoë,Rye"))
    assert read(joined) == [["name", "city"], ["Al", "Ely"], ["Zoë", "Rye"]]


def test_dashes_under_the_header_are_skipped_with_a_note_and_dashes_further_down_are_not(saved):
    table = read_table(saved("id,name\n--,----\n1,Al\n--,--\n"))
    assert table.column("id").to_pylist() == ["1", "--"]
    assert table.notes == ("Rows of dashes under the header skipped: 1.",)
