"""Columns of text cells: making them from typed values, and looking at their bytes."""

import datetime
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.spill import TextSpool, taken
from linkwright.core.threads import in_parallel

TEXT = pa.large_string()


def text(value: str) -> pa.Scalar:
    return pa.scalar(value, TEXT)


def blanks(count: int) -> pa.Array:
    """So many empty cells. Their offsets are zeros that take no memory until they are read."""
    return pa.LargeStringArray.from_buffers(
        count, pa.py_buffer(np.zeros(count + 1, np.int64)), pa.py_buffer(b"")
    )


def is_filled(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.not_equal(cells, "").to_numpy(zero_copy_only=False)


def concatenated(*parts: pa.Array | pa.ChunkedArray | str, between: str = "") -> pa.Array:
    """Each row's parts as one text. A part that is a `str` is the same in every row."""
    operands = (text(part) if isinstance(part, str) else part for part in (*parts, between))
    return pc.binary_join_element_wise(*operands)


def words_at(words: Sequence[str], codes: np.ndarray) -> pa.Array:
    """Return `words[code]` for each code, as cells."""
    return taken(pa.array(words, TEXT), codes)


def lists_by_group(values: pa.Array | np.ndarray, group: np.ndarray, groups: int) -> pa.LargeListArray:
    """Return a list of values for each of so many `groups`. `group` has each value's, in ascending order."""
    return pa.LargeListArray.from_arrays(np.searchsorted(group, np.arange(groups + 1)), values)


def whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()  # Which copies even one.


def gathered(batches: Iterable[pa.RecordBatch], names: list[str]) -> pa.Table:
    """One table of these batches of text. Each column is a single array, which spills if it must."""
    spools = [TextSpool() for _ in names]
    for batch in batches:
        for spool, cells in zip(spools, batch.columns, strict=True):
            spool.append(cells)
    return pa.table(in_parallel(TextSpool.array, spools), names)


def raw(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 bytes of `large_string` cells, and where in them each cell starts and the last one ends."""
    if not len(cells):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int64, len(cells) + 1, cells.offset * 8)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def holds_any(cells: pa.Array, characters: bytes) -> bool:
    """Whether any cell holds one of these ASCII characters. Far quicker than asking cell by cell."""
    data = raw(cells)[0].tobytes()
    return any(character in data for character in characters)


def value_text(value: Any) -> str:
    """A typed value as a person would write it: 7 and not 7.0, a date with no midnight after it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, dict):
        return value_text(list(value.values()))
    if isinstance(value, list | tuple | np.ndarray):
        return "; ".join(filter(None, map(value_text, value)))
    return str(value)


def from_values(values: Iterable[Any]) -> pa.Array:
    return pa.array([value if type(value) is str else value_text(value) for value in values], TEXT)


def as_text(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any Arrow column as `large_string` cells with no nulls."""
    values = whole(values)
    if values.type == TEXT and not values.null_count:
        return values
    if pa.types.is_dictionary(values.type):
        return as_text(values.dictionary).take(values.indices).fill_null("")
    if pa.types.is_floating(values.type):
        return _floats(values)
    if pa.types.is_timestamp(values.type):
        written = pc.local_timestamp(values).cast(TEXT)
        return pc.replace_substring_regex(written, r"( 00:00:00)?(\.0+)?$", "").fill_null("")
    if isinstance(values.type, pa.BaseExtensionType):
        return from_values(values.to_pylist())
    try:
        return values.cast(TEXT).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records, and bytes that aren't text.
        return from_values(values.to_pylist())


def _floats(values: pa.Array) -> pa.Array:
    # Arrow writes 1e+10 and up with an exponent, which would spoil phone numbers held as floats.
    numbers = values.cast(pa.float64()).fill_null(math.nan).to_numpy()
    exact = np.abs(numbers) < (2**53 if values.type == pa.float64() else 2**24)
    integral = (numbers == np.floor(numbers)) & exact
    integers = pa.array(np.where(integral, numbers, 0).astype(np.int64)).cast(TEXT)
    written = pc.if_else(pa.array(integral), integers, values.cast(TEXT))
    # Larger ones get the digits that the float holds, and then zeros.
    if (large := ~exact & (np.abs(numbers) < 1e30)).any():
        shortest = written.filter(pa.array(large)).to_pylist()
        in_full = pa.array([f"{Decimal(number):f}" for number in shortest], TEXT)
        written = pc.replace_with_mask(written, pa.array(large), in_full)
    return pc.if_else(pa.array(np.isnan(numbers)), text(""), written)
