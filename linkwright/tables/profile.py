"""A summary of each column of a stored dataset."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linkwright.tables.write import File

_MAX_VALUES_SHOWN = 5
_MAX_CHARACTERS_SHOWN = 200


@dataclass(frozen=True)
class ColumnProfile:
    """One column's counts, as plain JSON values. A cell that has only spaces is not filled."""

    name: str
    rows: int
    filled: int
    distinct: int  # Among the filled cells.
    commonest: tuple[tuple[str, int], ...]  # Values with their counts, the commonest first.


def profile(file: File) -> list[ColumnProfile]:
    """Summarise each column of a Parquet file that `convert` wrote, with one in memory at a time."""
    parquet = pq.ParquetFile(file)
    return [_column(name, parquet.read([name])[name]) for name in parquet.schema_arrow.names]


def _column(name: str, cells: pa.ChunkedArray) -> ColumnProfile:
    counted = pc.value_counts(pc.utf8_trim_whitespace(cells))
    counts = pa.table({"value": counted.field("values"), "count": counted.field("counts")})
    counts = counts.filter(pc.not_equal(counts["value"], ""))
    order = [("count", "descending"), ("value", "ascending")]
    top = (
        counts.take(pc.select_k_unstable(counts, _MAX_VALUES_SHOWN, order)).to_pylist() if len(counts) else []
    )
    commonest = tuple((row["value"][:_MAX_CHARACTERS_SHOWN], row["count"]) for row in top)
    return ColumnProfile(name, len(cells), pc.sum(counts["count"]).as_py() or 0, len(counts), commonest)
