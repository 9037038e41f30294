"""One invented list, saved in forty ways. `samples/expect.json` is model-labelled."""

import json
from pathlib import Path

import pytest

from linkwright.errors import InputError

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expect.json").read_text("utf-8"))
REFUSED = {
    "dbase.dbf": "dBase",
    "fixed-width.prn": "fixed-width",
    "html-div-table.xls": "web page",
    "html-saved-as.xls": "web page",
    "html-style-first.xls": "web page",
    "json-comment-line.json": "line 1:",
    "references.ris": "citations",
    "short-rows-trailing-blanks-dropped.csv": "line 8:",
    "xml-spreadsheet-2003.xls": "is XML",
}


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in REFUSED])
def test_every_row_is_read_and_nothing_else(read, name):
    _, *rows = read(SAMPLES / name)
    assert len(rows) == EXPECTED[name]["rows"]
    assert set(EXPECTED[name]["cells"]) <= {cell for row in rows for cell in row}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_read_is_refused_with_its_cause(read, name):
    with pytest.raises(InputError, match=REFUSED[name]):
        read(SAMPLES / name)
