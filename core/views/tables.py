"""Tables that can be searched, filtered and sorted by the page's address.

`?q=words` searches, `?f.NAME=condition` filters a column, and `?sort=NAME` sorts, with `&desc=1` for last to
first. `parts/table.html` shows what `table_context` returns.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.http import HttpRequest

from core.views.paging import page_of, search_text
from linkwright.results.selection import SortedRows, as_row_array, passing, without
from linkwright.tables import slices
from linkwright.tables.cells import as_text
from linkwright.text.search import rows_holding, search_file


@dataclass(frozen=True)
class Heading:
    """One column of `parts/table_head.html`."""

    name: str
    label: str
    order: str  # "ascending" or "descending" if the table is sorted by this column, and otherwise empty.
    condition: str

    @property
    def field(self) -> str:
        return f"f.{self.name}"


@dataclass(frozen=True)
class TableQuery:
    """What the address asks of a table. A view that has a database table turns this into its own query."""

    labels: Mapping[str, str]  # By the columns' names.
    text: str
    filters: dict[str, str]
    sort: str | None
    descending: bool

    @classmethod
    def of(cls, request: HttpRequest, columns: Sequence[str] | Mapping[str, str]) -> "TableQuery":
        """`columns` are names, or labels by name. Any other name in the address is ignored."""
        labels = columns if isinstance(columns, Mapping) else {name: name for name in columns}
        filters = {name: text for name in labels if (text := search_text(request, f"f.{name}"))}
        sort = request.GET["sort"] if request.GET.get("sort") in labels else None
        return cls(labels, search_text(request), filters, sort, "desc" in request.GET)

    @property
    def context(self) -> dict[str, Any]:
        """What `parts/table_head.html` and `parts/table_tools.html` need."""
        order = "descending" if self.descending else "ascending"
        headings = [
            Heading(name, label, order if name == self.sort else "", self.filters.get(name, ""))
            for name, label in self.labels.items()
        ]
        return {"headings": headings, "q": self.text, "filtered": bool(self.filters)}

    def select(
        self, rows: Sequence[int] | np.ndarray, column: Callable[[str], pa.Array | pa.ChunkedArray]
    ) -> Sequence[int]:
        """Return those of `rows` that pass the filters, in order. `column` gives a whole column by name."""
        if not self.filters and self.sort is None:
            return rows.tolist() if isinstance(rows, np.ndarray) else rows
        kept = as_row_array(rows)
        for name, condition in self.filters.items():
            kept = kept[passing(column(name).take(kept), condition)]
        if self.sort is None:
            return kept.tolist()
        return SortedRows(kept, column(self.sort).take(kept), self.descending)


def table_context(
    request: HttpRequest,
    source: pa.Table | IO[bytes],
    columns: Sequence[str] | Mapping[str, str] | None = None,
    find: Callable[[str], Sequence[int]] | None = None,
    hidden: Sequence[int] = (),
) -> dict[str, Any]:
    """Return the page of a table, or of an open Parquet file, that the address asks for.

    Columns whose names start with `#` are left out unless named. `rows` has each row's shown cells as text,
    and `records` all its values by column. `find` searches a file that has a quicker way than reading it.
    A file's `hidden` rows are on no page.
    """
    if isinstance(source, pa.Table):
        names, count = source.column_names, len(source)
    else:
        parquet = pq.ParquetFile(source)
        names, count = parquet.schema_arrow.names, parquet.metadata.num_rows
    query = TableQuery.of(request, columns or [name for name in names if not name.startswith("#")])
    shown = list(query.labels)
    if isinstance(source, pa.Table):
        found = rows_holding([as_text(source[name]) for name in shown], query.text)
        page = page_of(request, query.select(found, source.column))
        taken = source.take(np.array(list(page), int))
    else:
        among: Sequence[int] | np.ndarray = range(count)
        if query.text:
            among = find(query.text) if find else search_file(source, query.text, shown)
        among = without(among, hidden)
        page = page_of(request, query.select(among, lambda name: slices.read_column(source, name)))
        taken = slices.take_rows(source, list(page))
    rows = [list(row) for row in zip(*(as_text(taken[name]).to_pylist() for name in shown), strict=True)]
    return query.context | {"page": page, "rows": rows, "records": taken.to_pylist()}
