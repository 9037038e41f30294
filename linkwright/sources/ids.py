"""Finding the rows that a truth, a file of decisions or a caller names by their ids."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import SOURCE_NAMES, Scope
from linkwright.tables.table import Table

NOT_FOUND, AMBIGUOUS = -1, -2
ANY_SOURCE = -1
AMBIGUITY = "is an id in several files. Add the columns source_a and source_b, or write it as in c:17."


def named_sources(table: Table, column: str, scope: Scope) -> np.ndarray:
    """Return the source that each line of a table gives under `column`, or `ANY_SOURCE`."""
    if not table.find(column):
        return np.full(len(table), ANY_SOURCE)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(table.column(column)))
    letters = pa.array(SOURCE_NAMES[: len(scope.sizes)], cells.type)
    return pc.index_in(cells, letters).fill_null(ANY_SOURCE).to_numpy()


def find_rows(
    ids: pa.Array, scope: Scope, wanted: pa.Array, named: np.ndarray, usual: Sequence[int]
) -> np.ndarray:
    """Return the row with each wanted id, or `NOT_FOUND`. `ids` has the id of every row.

    An id is looked up in its `named` source, or in the one that it starts with, as in `c:17`. Other ids are
    looked up in the `usual` sources in turn. With three sources or more, none is usual: all are searched,
    and an id that several have is `AMBIGUOUS`.
    """
    count = len(scope.sizes)
    is_many = count > 2
    rows = np.full(len(wanted), NOT_FOUND)
    for source in range(count):
        lines = np.flatnonzero(named == source)
        rows[lines] = _rows_in(ids, scope, source, wanted.take(lines))
    searched = range(count) if is_many else usual
    for source in searched:
        lines = np.flatnonzero((named == ANY_SOURCE) & (is_many | (rows == NOT_FOUND)))
        found = _rows_in(ids, scope, source, wanted.take(lines))
        lines, found = lines[found >= 0], found[found >= 0]
        rows[lines] = np.where(rows[lines] == NOT_FOUND, found, AMBIGUOUS)
    for source in range(count):
        is_prefixed = pc.starts_with(wanted, f"{SOURCE_NAMES[source]}:").to_numpy(zero_copy_only=False)
        lines = np.flatnonzero(is_prefixed & (rows == NOT_FOUND))
        rows[lines] = _rows_in(ids, scope, source, pc.utf8_slice_codeunits(wanted.take(lines), 2))
    return rows


def _rows_in(ids: pa.Array, scope: Scope, source: int, wanted: pa.Array) -> np.ndarray:
    """Look ids up in one source as they are written, and then without outer spaces."""
    if not len(wanted):
        return np.empty(0, np.int64)
    own = ids[scope.rows_of(source)]
    places = pc.index_in(wanted, own)
    if places.null_count:
        trimmed = pc.index_in(pc.utf8_trim_whitespace(wanted), pc.utf8_trim_whitespace(own))
        places = pc.coalesce(places, trimmed)
    return pc.add(places, int(scope.starts[source])).fill_null(NOT_FOUND).to_numpy()
