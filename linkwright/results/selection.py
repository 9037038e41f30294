"""Filtering and sorting a table by its columns, for a page that shows a few of its rows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.accents import cells_without_accents
from linkwright.tables.cells import TEXT, as_text, whole
from linkwright.text import dates
from linkwright.text.amounts import read_amounts
from linkwright.text.search import rows_holding

_CONDITION = re.compile(r"(<=|>=|!=|<|>|=)\s*(.*)", re.DOTALL)
_COMPARE = {
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
    "=": pc.equal,
    "!=": pc.not_equal,
}
_PLAIN_NUMBER = r"^-?\d{1,15}(\.\d+)?$"
_DATE = r"^\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})$"  # Dates that start with their year sort well as text.
_SAMPLE_CELLS = 1000  # Enough to rule most columns of text out as numbers or dates.


def passing(column: pa.Array | pa.ChunkedArray, condition: str) -> np.ndarray:
    """Return the rows that meet a condition: words that the cell holds, or a comparison such as `>100`.

    `=` alone finds the empty cells, and `!=` alone the others.
    """
    comparison = _CONDITION.fullmatch(condition)
    if not comparison:
        return rows_holding([as_text(column)], condition)
    sign, value = comparison.groups()
    if not value:
        is_empty = pc.equal(pc.utf8_trim_whitespace(as_text(column)), "")
        return np.flatnonzero(is_empty.to_numpy(zero_copy_only=False) == (sign == "="))
    keys, bound = _keys(column, value)
    meets = _COMPARE[sign](keys, bound).fill_null(sign == "!=")
    return np.flatnonzero(meets.to_numpy(zero_copy_only=False))


def _keys(column: pa.Array | pa.ChunkedArray, value: str = "") -> tuple[pa.Array, pa.Scalar]:
    """Return what a column is sorted by, and a value in the same form. An empty cell is null.

    That is numbers if every cell is a number or an amount, dates if every cell is one, and otherwise text.
    """
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return whole(column).cast(pa.float64()), _amounts([value])[0]
    cells, asked = pc.utf8_trim_whitespace(as_text(column)), pa.array([value], TEXT)
    filled = _or_null(cells)
    sample = filled[:_SAMPLE_CELLS].drop_null()
    if _all_match(sample, _PLAIN_NUMBER) and _all_match(filled, _PLAIN_NUMBER):
        return filled.cast(pa.float64()), _amounts([value])[0]
    if _all_match(sample, _DATE) and _all_match(filled, _DATE):
        encoded = filled.dictionary_encode()
        order = dates.tell_order(encoded.dictionary)[0]
        days = _or_null(dates.standardise(encoded.dictionary, order))
        return days.take(encoded.indices), _or_null(dates.standardise(asked, order))[0]
    if not _amounts(sample.to_pylist()).null_count:
        encoded = filled.dictionary_encode()
        if not (amounts := _amounts(encoded.dictionary.to_pylist())).null_count:
            return amounts.take(encoded.indices), _amounts([value])[0]
    return _or_null(cells_without_accents(cells)), cells_without_accents(asked)[0]


def _amounts(texts: list[str]) -> pa.Array:
    """Return the texts as numbers. ABC1 and XYZ1 are taken for codes, and not for amounts."""
    amounts = read_amounts(texts)
    is_code = len({each.currency for each in amounts if each and each.currency.isalpha()}) > 1
    return pa.array([float(each.number) if each and not is_code else None for each in amounts], pa.float64())


def _or_null(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py()


class SortedRows(Sequence[int]):
    """Row numbers in the order of a column, with empty cells last. Only those asked for are sorted."""

    def __init__(self, rows: np.ndarray, column: pa.Array | pa.ChunkedArray, descending: bool) -> None:
        """`column` has a cell for each of `rows`."""
        keys, _ = _keys(column)
        empty = keys.is_null().to_numpy(zero_copy_only=False)
        self._filled = pa.table({"key": keys, "row": rows}).filter(~empty)
        self._empty = rows[empty]
        self._order = [("key", "descending" if descending else "ascending"), ("row", "ascending")]

    def __len__(self) -> int:
        return len(self._filled) + len(self._empty)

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


def without(rows: Sequence[int] | np.ndarray, hidden: Sequence[int]) -> Sequence[int] | np.ndarray:
    """Return the rows that are not hidden, in their order."""
    return np.setdiff1d(as_row_array(rows), hidden, assume_unique=True) if hidden else rows


def as_row_array(rows: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else np.array(rows, int)
