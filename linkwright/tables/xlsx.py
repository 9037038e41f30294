"""The parts of an XLSX workbook of text cells, as XML (ECMA-376).

Arrow writes a block of rows at a time. Libraries take a Python call for each cell, which is minutes for a
million rows, and give out no byte before the last.
"""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT, concatenated, holds_any, raw, text

_OPENING = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
MEDIA_TYPE = f"{_TYPE}.sheet"
_PLAIN, _BOLD = 1, 2  # Positions in `cellXfs`. Number format 49 is Text, so an edited cell stays text.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
    '<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
# XML can't hold most control characters, and would read a carriage return as a line feed.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"
}
_AROUND_A_CELL = 105  # Bytes of tags, with those of its row.
_FIRST_BYTES = bytes({character.encode()[0] for character in _ESCAPES})


def sheet_path(index: int) -> str:
    return f"xl/worksheets/sheet{index + 1}.xml"


def other_parts(names: Sequence[str]) -> dict[str, str]:
    """Return every part but the sheets themselves, by its path."""
    linked = [("worksheet", sheet_path(index)) for index in range(len(names))] + [("styles", "xl/styles.xml")]
    types = "".join(
        f'<Override PartName="/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "xl/workbook.xml"), *linked]
    )
    sheets = "".join(
        f'<sheet name="{escape(name)}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(names, 1)
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations((kind, path.removeprefix("xl/")) for kind, path in linked),
        "xl/styles.xml": _STYLES,
    }
    return {path: _OPENING + xml for path, xml in parts.items()}


def _relations(targets: Iterable[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATION}/{kind}" Target="{path}"/>'
        for n, (kind, path) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def sheet(
    titles: Sequence[str], widths: Sequence[int], rows: int, blocks: Iterable[list[pa.Array]]
) -> Iterator[bytes]:
    """Yield the XML of a sheet with a frozen header. `blocks` hold its `rows` as columns of text."""
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>' for n, width in enumerate(widths, 1)
    )
    yield (
        f'{_OPENING}<worksheet {_MAIN}><dimension ref="A1:{_letters(len(titles) - 1)}{rows + 1}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>"
    ).encode()
    yield _rows([pa.array([title], TEXT) for title in titles], 1, _BOLD)
    first = 2
    for block in blocks:
        yield _rows(block, first, _PLAIN)
        first += len(block[0])
    yield b"</sheetData></worksheet>"


def most_bytes(cells: pa.Array) -> int:
    """Return the most bytes that the XML for these cells can have."""
    return len(raw(_escaped(cells))[0]) + _AROUND_A_CELL * len(cells)


def _rows(columns: list[pa.Array], first: int, style: int) -> bytes:
    numbers = pa.array(np.arange(first, first + len(columns[0]))).cast(TEXT)
    opening = f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">'
    written = [
        pc.if_else(
            pc.equal(cells, ""),
            text(""),
            concatenated(f'<c r="{_letters(index)}', numbers, opening, _escaped(cells), "</t></is></c>"),
        )
        for index, cells in enumerate(columns)
    ]
    return raw(concatenated('<row r="', numbers, '">', *written, "</row>"))[0].tobytes()


def _letters(index: int) -> str:
    """Return a column's name: A for 0, and AA for 26."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _escaped(cells: pa.Array) -> pa.Array:
    if holds_any(cells, b"_"):  # Text that reads like an escape must not be taken for one.
        cells = pc.replace_substring_regex(cells, "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    for character, written in _ESCAPES.items() if holds_any(cells, _FIRST_BYTES) else []:
        if holds_any(cells, character.encode()[:1]):
            cells = pc.replace_substring(cells, character, written)
    return cells
