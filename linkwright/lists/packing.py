"""A row of cells as one text, which either database can store and search."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT, holds_any, text, whole

SEPARATOR = "\x1f"
# PostgreSQL's text can't hold a NUL. The escape character itself must be the first to be replaced.
_ESCAPES = (("\x1b", "\x1b0"), (SEPARATOR, "\x1b1"), ("\x00", "\x1b2"))


def pack(columns: Sequence[pa.Array | pa.ChunkedArray], rows: int) -> pa.Array:
    if not columns:
        return pa.repeat(text(""), rows)
    escaped = []
    for cells in map(whole, columns):
        if holds_any(cells, b"\x1b\x1f\x00"):
            for character, escape in _ESCAPES:
                cells = pc.replace_substring(cells, character, escape)
        escaped.append(cells)
    return pc.binary_join_element_wise(*escaped, text(SEPARATOR))


def unpack(packed: pa.Array | pa.ChunkedArray, width: int) -> list[pa.Array]:
    """Return so many columns. A row that was packed when there were fewer is filled up with blanks."""
    lists = pc.split_pattern(whole(packed), SEPARATOR)
    cells, offsets = lists.values, lists.offsets.to_numpy()
    if holds_any(cells, b"\x1b"):
        for character, escape in reversed(_ESCAPES):
            cells = pc.replace_substring(cells, escape, character)
    cells = pa.concat_arrays([cells, pa.array([""], TEXT)])
    starts, ends = offsets[:-1], offsets[1:]
    return [cells.take(np.where(starts + at < ends, starts + at, len(cells) - 1)) for at in range(width)]


def cells_of(packed: str) -> list[str]:
    cells = packed.split(SEPARATOR)
    if "\x1b" in packed:
        for character, escape in reversed(_ESCAPES):
            cells = [cell.replace(escape, character) for cell in cells]
    return cells


def unpack_one(packed: str, names: Sequence[str]) -> dict[str, str]:
    return dict.fromkeys(names, "") | dict(zip(names, cells_of(packed), strict=False))
