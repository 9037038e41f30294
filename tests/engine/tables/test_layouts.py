"""Titles, second header rows and footers, and the rows of data that only look like them."""

import pytest

from linkwright.errors import InputError
from linkwright.tables.read import read_table

HEADER, BODY = "name,city,born,zip\n", "Ann Lee,York,1980-01-02,00501\nBo Ray,Hull,1975-03-04,01002\n"
ROWS = [line.split(",") for line in (HEADER + BODY).splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        "Acme Ltd,Members,Printed,2024-01-31\n" + HEADER + BODY,
        HEADER + "Nom,Ville,Naissance,Code postal\n" + BODY,
        HEADER + "string,string,date,integer\n" + BODY,
        HEADER + ",,(yyyy-mm-dd),(digits)\n" + BODY,
        HEADER + BODY + "2 rows selected.\n",
        HEADER + BODY + "Printed on March 4, 2024\n",
        HEADER + BODY + "Record count:,2,,\n",
        HEADER + BODY + "Total,,,2\n\nSource: the register\nAsk Pat\n",
        HEADER + BODY + ",,,\nThese figures are for internal use only,,,\n",
        HEADER + BODY + '\n"Notes: two\nlines"\n',
        "```csv\n" + HEADER + BODY + "```\n",
        (HEADER + BODY).replace(",", "^"),
    ],
)
def test_only_the_table_is_read(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY + "Cy Fox,,,\n",
        HEADER + BODY + ",,,\nCy van der Fox,,,\n".replace("van der ", "de "),
        HEADER + BODY + "Printed Circuits Ltd,,,\n",
        HEADER + BODY + 'Cy,Ely,1990-01-01,"x\n\nNote: y"\n',
        HEADER + "Donor,City,1990-01-01,12345\n" + BODY,
        "type,category\nCustomer,Company\nSupplier,Person\nOther,Misc\n",
        "front,back\n#fff,#eee\n#abc,#def\n",
        "company\nAcme\n\nBolt and Nut Ltd\n",
    ],
)
def test_rows_of_data_that_look_like_notes_or_headers_stay(saved, content):
    rows = [line for line in content.replace("\n\nNote", "").splitlines() if line.strip(",")]
    assert len(read_table(saved(content))) == len(rows) - 1


def test_groups_complete_the_names_below_them(read):
    rows = read("id,Billing,,Shipping,\n,City,Zip,City,Zip\n1,York,00501,Hull,01002\n2,Ely,12345,Rye,54321\n")
    assert rows[0] == ["id", "Billing City", "Billing Zip", "Shipping City", "Shipping Zip"]
    assert len(rows) == 3


def test_the_user_can_choose_the_header_row(read):
    content = "name,city\nof,members\n\nfoo,bar\nAnn,York\n"
    assert read(content, header_row=4) == [["foo", "bar"], ["Ann", "York"]]
    assert read(content, header_row=0)[:2] == [["column_1", "column_2"], ["name", "city"]]
    for row, cause in ((3, "nothing in line 3"), (9, "nothing in line 9"), (-1, "must be from 1")):
        with pytest.raises(InputError, match=cause):
            read(content, header_row=row)


def test_the_user_can_choose_the_encoding(saved):
    path = saved("name\nMuñoz\n".encode("cp1252"))
    assert "guessed to be Windows-1252, which gives 'Muñoz'" in read_table(path).notes[0]
    table = read_table(path, encoding="windows-1250")
    assert (table.column("name").to_pylist(), table.notes) == (["Muńoz"], ())
    for encoding, cause in (
        ("utf-8", "line 2"),
        ("utf-16", "line 1"),
        ("base64", "not an enc"),
        ("?", "not an enc"),
    ):
        with pytest.raises(InputError, match=cause):
            read_table(path, encoding=encoding)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id:name:city\n1:Ann:York\n2:Bo:Hull\n", "separated by ':'"),
        ("Name: Ann\nCity: York\n\nName: Bo\nCity: Hull\n", "one field to a line"),
        ("@article{lee80,\n  author = {Lee, Ann},\n}\n", "citations"),
        ("dn: cn=Ann,dc=example\ncn: Ann\n", "LDIF"),
        ("-- Dump\nINSERT INTO people VALUES (1,'Ann');\n", "SQL"),
        ("- name: Ann\n  city: York\n- name: Bo\n  city: Hull\n", "YAML"),
        ("<people>\n<person>Ann</person>\n</people>\n", "XML"),
        (b"SQLite format 3\0" + bytes(100), "SQLite"),
    ],
)
def test_another_format_is_not_read_line_by_line(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "name,town,amount\nAnn,Ely,5\nBob,Ely,7\nSubtotal,,12\nTotal,Paris,3\nSubtotal,,3\nGrand Total,,15\n",
        "town,name,amount\nEly,Ann,£5.00\nEly,Bob,£7\nEly Total,,£12.00\nParis,Total,£3\nParis Total,,£3\n",
        "name;amount\nAnn;1.005,5\nBob;-7\nTotal;3\nTOTAL;1.001,50\n",
    ],
)
def test_subtotals_and_totals_are_no_rows_and_a_firm_called_total_is(saved, content):
    table = read_table(saved(content))
    assert table.column("name").to_pylist() == ["Ann", "Bob", "Total"]
    assert any(note.startswith("Rows of totals skipped") for note in table.notes)


@pytest.mark.parametrize("units", [",kg,cm,dd/mm/yyyy", ",(kg),,", "Units,kg,m,"])
def test_a_row_of_units_is_no_row(saved, units):
    table = read_table(
        saved(f"name,weight,height,born\n{units}\nAnn,61,170,01/02/1980\nBob,80,181,03/04/1975\n")
    )
    assert table.column("name").to_pylist() == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("first", "is_data"), [("Ann Lee,Ely", True), ("Acme Widgets Ltd,Ely", True), ("Guest,Seat", False)]
)
def test_a_file_of_words_alone_keeps_a_first_row_that_is_a_name(saved, first, is_data):
    assert (
        len(read_table(saved(f"{first}\nBob Day,Hull\nCyril Dunn,York\nDiana Marsh,Bath\n"))) == 3 + is_data
    )


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8-sig")])
def test_accents_survive_two_exports_that_were_joined(saved, encodings):
    halves = "name,town\nJosé García,Málaga\nZoë Müller,Köln\n", "René Noël,Besançon\nBjörn Åberg,Malmö\n"
    table = read_table(
        saved(b"".join(half.encode(each) for half, each in zip(halves, encodings, strict=True)))
    )
    assert table.column("name").to_pylist() == ["José García", "Zoë Müller", "René Noël", "Björn Åberg"]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_a_short_list_from_a_mac_or_dos_keeps_its_accents(saved, encoding):
    names = ["Jürgen Köhler", "Björn Weiß", "Käthe Müller"]
    assert read_table(saved("\n".join(["name", *names]).encode(encoding))).column("name").to_pylist() == names
