"""Filtering and sorting a table by its columns, for a page that shows a few of its rows."""

import re
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.accents import without_accents
from linkwright.tables.cells import as_text, whole
from linkwright.tables.slices import rows_holding

_CONDITION = re.compile(r"(<=|>=|!=|<|>|=)\s*(.*)", re.DOTALL)
_COMPARE = {
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
    "=": pc.equal,
    "!=": pc.not_equal,
}
_NUMBER = r"^-?[£$€]?(\d{1,15}|\d{1,3}(,\d{3})+)(\.\d+)?$"
_SAMPLE_CELLS = 1000  # Enough to rule most columns of text out as numbers without reading all their cells.


def passing(column: pa.Array | pa.ChunkedArray, condition: str) -> np.ndarray:
    """Return the rows that meet a condition: words that the cell holds, or a comparison such as `>100`.

    `=` alone finds the empty cells, and `!=` alone the others.
    """
    comparison = _CONDITION.fullmatch(condition)
    if not comparison:
        return rows_holding([as_text(column)], without_accents(condition).split())
    sign, value = comparison.groups()
    keys = sort_keys(column)
    if not value:
        meets = keys.is_null() if sign == "=" else keys.is_valid()
    else:
        bound = sort_keys(pa.array([value]))
        if keys.type != bound.type:
            keys, bound = _text_keys(as_text(column)), _text_keys(as_text(pa.array([value])))
        meets = _COMPARE[sign](keys, bound[0]).fill_null(sign == "!=")
    return np.flatnonzero(meets.to_numpy(zero_copy_only=False))


def sort_keys(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return numbers if every cell is one, and otherwise text in lower case. An empty cell is null."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return whole(column).cast(pa.float64())
    keys = _text_keys(as_text(column))
    if all(_are_numbers(cells) for cells in (keys[:_SAMPLE_CELLS], keys)):
        return pc.replace_substring_regex(keys, "[£$€,]", "").cast(pa.float64())
    return keys


def _text_keys(cells: pa.Array) -> pa.Array:
    keys = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    return pc.if_else(pc.equal(keys, ""), None, keys)


def _are_numbers(cells: pa.Array) -> bool:
    return pc.all(pc.match_substring_regex(cells, _NUMBER), min_count=0).as_py()


class SortedRows(Sequence[int]):
    """Row numbers in the order of a column, with empty cells last. Only those asked for are sorted."""

    def __init__(self, rows: np.ndarray, column: pa.Array | pa.ChunkedArray, descending: bool) -> None:
        """`column` has a cell for each of `rows`."""
        keys = sort_keys(column)
        empty = keys.is_null().to_numpy(zero_copy_only=False)
        self._filled = pa.table({"key": keys, "row": rows}).filter(~empty)
        self._empty = rows[empty]
        self._order = [("key", "descending" if descending else "ascending"), ("row", "ascending")]

    def __len__(self) -> int:
        return len(self._filled) + len(self._empty)

    @overload
    def __getitem__(self, at: int) -> int: ...
    @overload
    def __getitem__(self, at: slice) -> list[int]: ...
    def __getitem__(self, at: Any) -> Any:
        wanted = range(len(self))[at]
        if isinstance(wanted, int):
            return int(self._first(wanted + 1)[wanted])
        return self._first(max(wanted, default=-1) + 1)[list(wanted)].tolist()

    def _first(self, count: int) -> np.ndarray:
        if 0 < count < len(self._filled) // 10:
            order = pc.select_k_unstable(self._filled, count, self._order)
        else:
            order = pc.sort_indices(self._filled, self._order)
        return np.concatenate([self._filled["row"].take(order).to_numpy(), self._empty])
