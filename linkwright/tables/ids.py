"""The ids by which rows are known in results."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.strings import Strings
from linkwright.core.wording import in_prose
from linkwright.errors import InputError
from linkwright.tables.cells import TEXT, whole
from linkwright.tables.table import Table

_MAX_ROWS_NAMED = 5


def row_ids(table: Table, column: str | None) -> pa.Array:
    """Each row's id exactly as written, or its number from 1 if there is no id column."""
    if column is None:
        return pa.array(np.arange(1, len(table) + 1)).cast(TEXT)
    ids = whole(table.column(column))
    bare = pc.utf8_trim_whitespace(ids)
    cure = "Give every row an id of its own, or choose no id column to have the rows numbered."
    if (empty := pc.equal(bare, "")).true_count:
        raise InputError(f"{table.name}, {_rows(empty)}: the id in column {column!r} is empty. {cure}")
    if len(repeated := _repeated(bare)):
        others = f", and so are {len(repeated) - 1:,} more" if len(repeated) > 1 else ""
        raise InputError(
            f"{table.name}, {_rows(pc.equal(bare, repeated[0]))}: the id {repeated[0].as_py()[:60]!r} in "
            f"column {column!r} is repeated{others}. {cure}"
        )
    return ids


def _repeated(ids: pa.Array) -> pa.Array:
    """The ids that occur more than once. Only those whose hashes do are counted."""
    hashes = Strings.of(ids).hashes()
    ordered = np.sort(hashes)
    counts = pc.value_counts(ids.filter(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])))
    return counts.field("values").filter(pc.greater(counts.field("counts"), 1))


def _rows(chosen: pa.Array) -> str:
    rows = pc.indices_nonzero(chosen)
    named = [str(row + 1) for row in rows[:_MAX_ROWS_NAMED].to_pylist()]
    if len(rows) > _MAX_ROWS_NAMED:
        named.append(f"{len(rows) - _MAX_ROWS_NAMED:,} more")
    return f"{'rows' if len(named) > 1 else 'row'} {in_prose(named)} (not counting the header)"
