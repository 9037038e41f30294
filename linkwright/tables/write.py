"""Writing tables as CSV, JSON, XLSX and Parquet."""

import codecs
import json
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkwright.core.threads import in_turn
from linkwright.errors import InputError
from linkwright.tables import xlsx
from linkwright.tables.cells import TEXT, as_text, concatenated, holds_any, raw, text
from linkwright.tables.formulas import make_inert

File = str | os.PathLike[str] | IO[bytes]
Batches: TypeAlias = pa.Table | Iterable[pa.RecordBatch | pa.Table]

ROW_GROUP_ROWS = 8_192  # A page that shows one row decodes its whole group: a few milliseconds at this size.
_CHUNK_ROWS = 32_768
_QUOTED = ',"\r\n;\t|'  # Other separators too, because a spreadsheet may be set to split on them.
_JSON_ESCAPED = '\\"' + "".join(map(chr, range(32)))  # The backslash must be the first to be escaped.
_MAX_SHEET_ROWS, _MAX_SHEET_COLUMNS, _MAX_SHEET_CELL = 1_048_576, 16_384, 32_767  # Excel's own limits.


def _pieces(batches: Batches, rows: int = _CHUNK_ROWS) -> Iterator[pa.RecordBatch | pa.Table]:
    """Yield pieces of a bounded size. An empty table gives one, so that its column names are seen."""
    for batch in [batches] if isinstance(batches, pa.Table) else batches:
        for start in range(0, max(len(batch), 1), rows):
            yield batch.slice(start, rows)


def csv_chunks(batches: Batches, *, bom: bool = False) -> Iterator[bytes]:
    """Yield UTF-8 CSV whose cells no spreadsheet runs. Excel shows accents rightly only with `bom`."""
    pieces = _pieces(batches)
    if (first := next(pieces, None)) is not None:
        header = _csv_lines([pa.array([name], TEXT) for name in first.schema.names])
        yield codecs.BOM_UTF8 + header if bom else header
        yield _csv_lines(first.columns)
    if isinstance(batches, pa.Table):
        yield from in_turn(lambda piece: _csv_lines(piece.columns), list(pieces))
    else:
        yield from (_csv_lines(piece.columns) for piece in pieces)


def _csv_lines(columns: list[pa.Array]) -> bytes:
    cells = [make_inert(as_text(column)) for column in columns]
    needs_quotes = [holds_any(each, _QUOTED.encode()) for each in cells]
    if len(cells) > 1 and not any(needs_quotes):
        # Arrow's writer is twice as fast, but would quote every text if it quoted any.
        lines, options = pa.BufferOutputStream(), csv.WriteOptions(include_header=False, quoting_style="none")
        csv.write_csv(pa.table(cells, [""] * len(cells)), lines, options)
        return lines.getvalue().to_pybytes()
    cells = [_quoted(each) if needed else each for each, needed in zip(cells, needs_quotes, strict=True)]
    if len(cells) == 1:  # An empty line would not count as a row.
        cells = [pc.if_else(pc.equal(cells[0], ""), text('""'), cells[0])]
    cells[-1] = concatenated(cells[-1], "\n")
    return raw(concatenated(*cells, between=","))[0].tobytes()


def _quoted(cells: pa.Array) -> pa.Array:
    chosen = pc.match_substring_regex(cells, f"[{_QUOTED}]")
    doubled = pc.replace_substring(cells.filter(chosen), '"', '""')
    return pc.replace_with_mask(cells, chosen, concatenated('"', doubled, '"'))


def write_csv(table: Batches, path: str | os.PathLike[str], *, bom: bool = False) -> None:
    with open(path, "wb") as file:
        file.writelines(csv_chunks(table, bom=bom))


def json_chunks(batches: Batches) -> Iterator[bytes]:
    """Yield one JSON array with an object per row. Numbers stay numbers, or are null if not finite."""
    yield b"["
    first = True
    for piece in _pieces(batches):
        if not len(piece):
            continue
        parts: list[str | pa.Array] = []
        for index, (name, column) in enumerate(zip(piece.schema.names, piece.columns, strict=True)):
            key = json.dumps(name, ensure_ascii=False)
            parts += [f", {key}: " if index else f",\n{{{key}: ", _json_values(column)]
        rows = raw(concatenated(*parts, "}"))[0]
        yield (rows[1:] if first else rows).tobytes()  # No comma comes before the first row.
        first = False
    yield b"\n]\n"


def _json_values(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    cells = as_text(column)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or column.type == pa.bool_():
        return pc.if_else(pc.is_in(cells, pa.array(["", "inf", "-inf"], TEXT)), text("null"), cells)
    for character in _JSON_ESCAPED if holds_any(cells, _JSON_ESCAPED.encode()) else "":
        if holds_any(cells, character.encode()):
            cells = pc.replace_substring(cells, character, json.dumps(character)[1:-1])
    return concatenated('"', cells, '"')


def fits_workbook(rows: int, columns: int = 1) -> bool:
    """Whether a table of this size, with its header, fits on one sheet."""
    return rows < _MAX_SHEET_ROWS and columns <= _MAX_SHEET_COLUMNS


def xlsx_chunks(tables: Mapping[str, Callable[[], Batches]]) -> Iterator[bytes]:
    """Return a workbook of text cells. A table that is too long for its sheet goes on in `name (2)`.

    Each table is read twice. The first time is within this call, which refuses a cell that is too long.
    """
    sheets = {title: sheet for name, read in tables.items() for title, sheet in _sheets(name, read).items()}
    parts = [(path, len(xml), iter([xml.encode()])) for path, xml in xlsx.other_parts(list(sheets)).items()]
    return _zipped(parts + [(xlsx.sheet_path(index), *sheet) for index, sheet in enumerate(sheets.values())])


def _sheets(name: str, read: Callable[[], Batches]) -> dict[str, tuple[int, Iterator[bytes]]]:
    """Return each of the table's sheets by its title, as the most bytes that it can have and its XML."""
    longest, rows, most_bytes = [], 0, 0
    for piece in _pieces(read()):
        titles, columns = piece.schema.names, [as_text(column) for column in piece.columns]
        longest.append([pc.max(pc.utf8_length(cells)).as_py() or 0 for cells in columns])
        rows += len(piece)
        most_bytes += sum(map(xlsx.most_bytes, columns))
        if len(titles) > _MAX_SHEET_COLUMNS or max(longest[-1]) > _MAX_SHEET_CELL:
            raise InputError(f"The table {name} is too large for a workbook. Download it as CSV.")
    widths = [min(max(*lengths) + 2, 50) for lengths in zip(map(len, titles), *longest, strict=True)]
    sheets, per_sheet = {}, _MAX_SHEET_ROWS - 1
    for number, start in enumerate(range(0, max(rows, 1), per_sheet), 1):
        stop = min(start + per_sheet, rows)
        xml = xlsx.sheet(titles, widths, stop - start, _blocks_between(read, start, stop))
        sheets[name if number == 1 else f"{name} ({number})"] = most_bytes, xml
    return sheets


def _blocks_between(read: Callable[[], Batches], start: int, stop: int) -> Iterator[list[pa.Array]]:
    """Yield the table's rows from `start` up to `stop`, as columns of text."""
    seen = 0
    for piece in _pieces(read(), ROW_GROUP_ROWS):
        if len(wanted := piece[max(start - seen, 0) : stop - seen]):
            yield [as_text(column) for column in wanted.columns]
        seen += len(piece)
        if seen >= stop:
            return


class _Unseekable(list[bytes]):
    """A file that `zipfile` can't seek in, so that what it has written is final."""

    def write(self, data: bytes) -> int:
        self.append(data)
        return len(data)

    def flush(self) -> None:
        pass


def _zipped(parts: Iterable[tuple[str, int, Iterator[bytes]]]) -> Iterator[bytes]:
    written = _Unseekable()
    with zipfile.ZipFile(cast(IO[bytes], written), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, most_bytes, chunks in parts:
            # Not every spreadsheet opens Zip64, so it is kept for parts that may need it.
            with archive.open(path, "w", force_zip64=most_bytes > zipfile.ZIP64_LIMIT * 0.95) as part:
                for chunk in chunks:
                    part.write(chunk)
                    yield from written
                    written.clear()
    yield from written


def write_xlsx(tables: Mapping[str, pa.Table], path: str | os.PathLike[str]) -> None:
    chunks = xlsx_chunks({name: table.slice for name, table in tables.items()})
    with open(path, "wb") as file:
        file.writelines(chunks)


@contextmanager
def parquet_writer(file: File, schema: pa.Schema) -> Iterator[Callable[[pa.RecordBatch | pa.Table], None]]:
    """Yield a function that appends rows to a new Parquet file, in groups small enough for pages to read."""
    import pyarrow.parquet as pq

    # In groups this small a dictionary of text costs more time than it saves space.
    coded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    numeric = [field.name for field in schema if pa.types.is_primitive(field.type)]
    # LZ4 is as small as the default, Snappy, and is read twice as fast. A search reads the whole file.
    with pq.ParquetWriter(
        file, schema, compression="lz4", use_dictionary=coded, write_statistics=numeric
    ) as writer:
        yield lambda rows: writer.write(rows, row_group_size=ROW_GROUP_ROWS)


def write_parquet(table: pa.Table, file: File) -> None:
    with parquet_writer(file, table.schema) as write:
        write(table)


def write_table(name: str, table: pa.Table, file: IO[bytes], file_format: str) -> None:
    """Write one table for other programs, as csv, json, parquet or xlsx. The file may be a pipe."""
    if file_format == "parquet":
        import pyarrow.parquet as pq

        pq.write_table(table, file)  # With the default compression, which every reader knows.
    elif file_format == "xlsx":
        file.writelines(xlsx_chunks({name: table.slice}))
    else:
        file.writelines(csv_chunks(table) if file_format == "csv" else json_chunks(table))
