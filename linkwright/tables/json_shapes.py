"""Finding the rows in a JSON document, in the shapes that APIs and data frame libraries write."""

from collections.abc import Iterator
from typing import Any

from linkwright.errors import InputError
from linkwright.tables.header_words import is_label
from linkwright.tables.reader import SheetChoiceNeeded

_MAX_DEPTH = 5
_ABOUT_THE_DATA = {"links", "_links", "errors", "warnings", "meta", "metadata", "schema", "included"}
_USUAL_WRAPPERS = {"data", "results", "result", "items", "records", "rows", "value", "values", "hits"}


def find_rows(document: Any, name: str, chosen: str | None) -> tuple[list[Any], str | None]:
    """The document's rows, and the path of the field that holds them if one does.

    The rows are objects, or arrays of which the first may name the columns. `chosen` picks among several.
    """
    if isinstance(document, list):
        return document, None
    if not isinstance(document, dict):
        raise InputError(f"{name} holds no list of rows.")
    if (rows := _as_rows(document)) is not None:
        return rows, None
    lists = dict(_nested_lists(document, "", _MAX_DEPTH))
    if not lists:
        return [document], None
    if chosen not in lists and len(lists) > 1:
        raise SheetChoiceNeeded(f"{name} holds several lists. Choose one of: {', '.join(lists)}.", [*lists])
    path = chosen if chosen in lists else next(iter(lists))
    return lists[path], path


def _nested_lists(parent: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, value in parent.items():
        if key.lower() in _ABOUT_THE_DATA:
            continue
        if isinstance(value, list):
            if all(isinstance(item, dict | list) for item in value) and (value or key in _USUAL_WRAPPERS):
                yield prefix + key, value
        elif isinstance(value, dict) and depth:
            if (rows := _as_rows(value)) is not None:
                yield prefix + key, rows
            else:
                yield from _nested_lists(value, f"{prefix}{key}.", depth - 1)


def _as_rows(table: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that is a table in itself, or None if it isn't one."""
    values = list(table.values())
    names, rows = table.get("columns"), table.get("data", table.get("rows"))
    if _is_flat_list(names) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [names, *rows]
    if len(values) < 2:
        return None
    if all(map(_is_flat_list, values)) and len(set(map(len, values))) == 1:  # An array for each column.
        return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    if not all(isinstance(value, dict) for value in values) or not values[0].keys() & values[1].keys():
        return None
    inner = list(values[0])
    if all(map(str.isdigit, inner)) or _share_of_labels(list(table)) > _share_of_labels(inner):
        row_keys = dict.fromkeys(key for column in values for key in column)  # An object for each column.
        return [{name: column.get(key) for name, column in table.items()} for key in row_keys]
    if all(key in row.values() for key, row in table.items()):  # An object for each row, under its id.
        return values
    return [{"key": key} | row for key, row in table.items()]


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not any(isinstance(x, dict | list) for x in value)


def _share_of_labels(keys: list[str]) -> float:
    """Keys such as `rec1` and `rec2` are ids, although each could name a column."""
    return sum(is_label(key) and key[-1].isalpha() for key in keys[:100]) / len(keys[:100])
