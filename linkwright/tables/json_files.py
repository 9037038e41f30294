"""Reading JSON Lines and JSON."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from linkwright.core.threads import stop_if_cancelled
from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import from_values, value_text
from linkwright.tables.decoding import Chunks, as_text_file
from linkwright.tables.grid import open_grid
from linkwright.tables.header import column_names
from linkwright.tables.json_shapes import find_rows
from linkwright.tables.reader import Block, Choices, OpenTable, Reading

Objects = Callable[[], Iterator[dict[str, Any]]]

_OPENING = re.compile(
    rb"""\s*+(?:
        (?:\[\s*+)?\{\s*+["}] | \[\s*+\]\s*+$ | \[\s*+\[\s*+["\d\]n-] | \[\s*+"[^"\n]*+"\s*+[,\]]
        # JSON below a comment is JSON too: its commas would split it like CSV.
        | (?:[^"\n]*+\n){1,5}\{\s*+"[^\n]*\}[ \t\r]*+(?:\n|$)
        | (?://|\#|/\*|```)(?:[^\n]*+\n){1,5}?[\s\[]*+\{\s*+"
    )""",
    re.VERBOSE,
)
_CELLS_PER_BLOCK = 500_000
_ROWS_BETWEEN_CHECKS = 20_000
# Numbers stay as written: 1.10 and twenty-digit ids would not survive a float.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def is_json(start: bytes) -> bool:
    return bool(_OPENING.match(start))


def open_json(
    read: Callable[[], Chunks], file_bytes: int, name: str, encoding: str, choices: Choices
) -> OpenTable:
    """Open JSON Lines, or one document that holds rows. A nested object's fields become columns."""
    if _has_object_per_line(read()):
        return open_objects(lambda: _lines(read(), name), name, Reading("JSON Lines", encoding))
    limits.check_parsed_whole(name, file_bytes, "a JSON document", "Save it as JSON Lines or CSV.")
    document = _parse(as_text_file(read()).read().lstrip("\ufeff"), name, 1)
    items, field = find_rows(document, name, choices.sheet)
    reading = Reading("JSON", encoding)
    try:
        if items and all(isinstance(item, list) for item in items):
            source = open_grid([_padded(items, name, file_bytes)], name, choices, reading)
        else:
            objects = [_fields(item, name, "item", number) for number, item in enumerate(items, 1)]
            source = open_objects(lambda: iter(objects), name, reading)
    except UnicodeError:
        raise _half_a_character(name) from None
    return source.with_notes(f"The rows are those in the field {field!r}.") if field else source


def _padded(arrays: list[list[Any]], name: str, file_bytes: int) -> list[list[str]]:
    """Return arrays as equally wide rows of text."""
    width = max(map(len, arrays))
    limits.check_columns(name, width)
    if width * len(arrays) > max(file_bytes, _CELLS_PER_BLOCK):  # A cell in the file takes a byte or more.
        raise InputError(f"{name}: its arrays differ too much in length to be the rows of a table.")
    return [[*map(value_text, array), *[""] * (width - len(array))] for array in arrays]


def _has_object_per_line(chunks: Chunks) -> bool:
    """Whether the first line is a whole value, and more follows it."""
    first_two = [line for _, line in islice(_filled_lines(chunks), 2)]
    try:
        _JSON.decode(first_two[0].lstrip("\ufeff").strip())
    except (json.JSONDecodeError, RecursionError):
        return False
    return len(first_two) == 2


def open_objects(objects: Objects, name: str, reading: Reading) -> OpenTable:
    """Make a row of each flat object, and a column of each key that any has. `objects` is called twice."""
    keys: dict[str, Any] = {}
    total = 0
    for row in objects():  # The last row may bring a new column, so the columns take a pass of their own.
        total += 1
        if not row.keys() <= keys.keys():
            keys.update(row)
            limits.check_columns(name, len(keys))
        if not total % _ROWS_BETWEEN_CHECKS:
            stop_if_cancelled()
    names, notes = column_names(list(keys))

    def blocks() -> Iterator[Block]:
        rows, done = objects(), 0
        while keys and (block := list(islice(rows, _CELLS_PER_BLOCK // len(keys)))):
            try:
                columns = [from_values([row.get(key) for row in block]) for key in keys]
            except UnicodeError:
                raise _half_a_character(f"{name}, rows {done + 1:,} to {done + len(block):,}") from None
            done += len(block)
            yield Block(columns, done / total)

    return OpenTable(replace(reading, columns=names, notes=tuple(notes)), blocks())


def _half_a_character(place: str) -> InputError:
    return InputError(f"{place}: a \\u escape is only half of a character. Export the file again.")


def _filled_lines(chunks: Chunks) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers. One longer than any row comes in parts."""
    with as_text_file(chunks) as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.MAX_ROW_BYTES), ""), 1):
            if line.lstrip("\ufeff").strip():
                yield number, line


def _lines(chunks: Chunks, name: str) -> Iterator[dict[str, Any]]:
    for number, line in _filled_lines(chunks):
        if len(line) == limits.MAX_ROW_BYTES:
            raise limits.long_row(name, number)
        yield _fields(_parse(line.lstrip("\ufeff").strip(), name, number), name, "line", number)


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
    """Return an object with its nested objects' fields as its own, under names such as `address.city`."""
    if not isinstance(item, dict):
        raise InputError(f'{name}, {unit} {number:,}: a row must be an object, such as {{"name": "Ann"}}.')
    while dict in map(type, item.values()):
        flat = {}
        for key, value in item.items():
            flat.update({f"{key}.{k}": v for k, v in value.items()} if type(value) is dict else {key: value})
        item = flat
    return item
