"""Reading formats that name their own columns: JSON Lines, JSON and Parquet."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import as_text, from_values
from linkwright.tables.header import column_names
from linkwright.tables.reading import Block, Reading, Source

_CELLS_PER_BLOCK = 500_000
# Numbers stay as written: 1.10 and twenty-digit ids would not survive a float.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def open_parquet(path: Path, name: str) -> Source:
    import pyarrow.parquet as pq

    damaged = InputError(f"{name} is a damaged Parquet file. Export it again.")
    try:
        file = pq.ParquetFile(path, pre_buffer=False)  # Which would hold the whole file in memory.
        written = _flat(file.schema_arrow.empty_table()).column_names
    except (pa.ArrowException, OSError):
        raise damaged from None
    limits.check_columns(name, len(written))
    names, notes = column_names(written)

    def blocks() -> Iterator[Block]:
        rows = size = 0
        try:
            with file:
                for batch in file.iter_batches(_CELLS_PER_BLOCK // max(len(names), 1)):
                    columns = [as_text(column) for column in _flat(pa.table(batch)).columns]
                    rows, size = rows + len(batch), size + sum(cells.nbytes for cells in columns)
                    if size > 2 * limits.MAX_FILE_BYTES:
                        raise InputError(f"{name} expands past the limit on a file's size. Split it.")
                    yield Block(columns, rows / file.metadata.num_rows)
        except (pa.ArrowException, OSError):
            raise damaged from None

    return Source(Reading("Parquet", columns=names, notes=tuple(notes)), blocks())


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def open_json(path: Path, name: str, encoding: str, *, array: bool) -> Source:
    """One object per line, or one array of objects. A nested object's fields become columns of their own."""
    parsed = list(_array(path, name, encoding)) if array else None

    def objects() -> Iterator[dict[str, Any]]:
        return _lines(path, name, encoding) if parsed is None else iter(parsed)

    keys: dict[str, Any] = {}
    total = 0
    for row in objects():  # The last row may bring a new column, so the columns take a pass of their own.
        keys.update(row)
        total += 1
        limits.check_columns(name, len(keys))
    names, notes = column_names(list(keys))

    def blocks() -> Iterator[Block]:
        rows, done = objects(), 0
        while keys and (block := list(islice(rows, _CELLS_PER_BLOCK // len(keys)))):
            try:
                columns = [from_values(row.get(key) for row in block) for key in keys]
            except UnicodeError:
                raise InputError(
                    f"{name}, rows {done + 1:,} to {done + len(block):,}: a \\u escape is only half of a "
                    "character. Export the file again."
                ) from None
            done += len(block)
            yield Block(columns, done / total)

    reading = Reading("JSON" if array else "JSON Lines", encoding, columns=names, notes=tuple(notes))
    return Source(reading, blocks())


def _lines(path: Path, name: str, encoding: str) -> Iterator[dict[str, Any]]:
    with path.open(encoding=encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.MAX_ROW_BYTES), ""), 1):
            if len(line) == limits.MAX_ROW_BYTES:
                raise limits.long_row(name, number)
            if line := line.lstrip("\ufeff").strip():
                yield _fields(_parse(line, name, number), name, "line", number)


def _array(path: Path, name: str, encoding: str) -> Iterator[dict[str, Any]]:
    if path.stat().st_size > limits.MAX_JSON_ARRAY_BYTES:
        raise InputError(
            f"{name} is a JSON array larger than the limit of {limits.MAX_JSON_ARRAY_BYTES // 10**6} MB. "
            "Save it as JSON Lines or CSV."
        )
    for number, item in enumerate(_parse(path.read_text(encoding).lstrip("\ufeff"), name, 1), 1):
        yield _fields(item, name, "item", number)


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno - 1:,}: this is not valid JSON ({error.msg}). "
            "Write one whole object on each line, or one array of objects."
        ) from None
    except RecursionError:
        raise InputError(f"{name}, line {line:,}: the JSON is nested too deeply to be a row.") from None


def _fields(item: Any, name: str, unit: str, number: int) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise InputError(f'{name}, {unit} {number:,}: a row must be an object, such as {{"name": "Ann"}}.')
    while dict in map(type, item.values()):
        flat = {}
        for key, value in item.items():
            flat.update({f"{key}.{k}": v for k, v in value.items()} if type(value) is dict else {key: value})
        item = flat
    return item
