"""A job's input rows, numbered from 0 through all its sources in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.utils.safestring import SafeString

from datasets.models import Dataset
from datasets.services import preview, store
from jobs.models import Job
from jobs.results.differences import marked
from linkwright.core.scope import SOURCE_NAMES
from linkwright.merge.equivalence import meanings
from linkwright.sources.sources import joined
from linkwright.spec import SourceColumn
from linkwright.tables.ids import row_ids
from linkwright.tables.slices import numbered_batches
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Row:
    number: int
    dataset: str  # Its name.
    source: str  # "a", "b" and so on.
    id: str
    compared: list[str]  # By the job's compared columns.
    meant: list[str]  # The `meanings` of those.
    rest: dict[str, str]  # Its dataset's other columns, without the id.

    def against(self, other: "Row", longest: int = 300) -> list[SafeString]:
        """The compared values, with their differences from another row's marked."""
        cells = zip(self.compared, other.compared, self.meant, other.meant, strict=True)
        return [
            marked(one, one if meant and meant == same else two, longest) for one, two, meant, same in cells
        ]


@dataclass(frozen=True)
class _Source:
    name: str
    dataset: Dataset
    start: int
    id_column: str | None
    compared: list[SourceColumn]


class Rows:
    """For a job that has been planned."""

    def __init__(self, job: Job) -> None:
        spec = job.resolved_spec
        self.columns = spec.columns
        self.count = 0
        self._sources: list[_Source] = []
        for source, dataset in enumerate(job.sources):
            compared = [column.in_source(source) for column in spec.columns]
            side = _Source(SOURCE_NAMES[source], dataset, self.count, spec.id_of(source), compared)
            self._sources.append(side)
            self.count += dataset.rows

    @property
    def labels(self) -> dict[str, str]:
        """The ids and the compared columns, by the names that `column` takes."""
        return {"id": "Row id", **{str(at): column.label for at, column in enumerate(self.columns)}}

    def column(self, name: str) -> pa.ChunkedArray:
        """Every row's cell in one of `labels`."""
        chunks: list[pa.Array] = []
        for side in self._sources:
            names = side.compared[int(name)].names if name != "id" else tuple(filter(None, [side.id_column]))
            with store.open_rows(side.dataset) as file:
                table = Table(side.dataset.name, pq.ParquetFile(file).read(list(names)))
            chunks += joined(table, names).chunks if names or name != "id" else [row_ids(table, None)]
        return pa.chunked_array(chunks, pa.large_string())

    def take(self, numbers: Iterable[int]) -> dict[int, Row]:
        wanted = set(numbers)
        return {row.number: row for side in self._sources for row in self._take(side, wanted)}

    def _take(self, side: _Source, wanted: set[int]) -> Iterator[Row]:
        here = [n - side.start for n in wanted if 0 <= n - side.start < side.dataset.rows]
        if not here:
            return
        lines = preview.take(side.dataset, here)
        compared = [
            [" ".join(filter(None, map(cells.get, place.names))) for cells in lines]
            for place in side.compared
        ]
        meant = [
            meanings(pa.array(cells, pa.large_string()), column.kind, place.date_order).to_pylist()
            for cells, column, place in zip(compared, self.columns, side.compared, strict=True)
        ]
        used = {side.id_column, *(name for place in side.compared for name in place.names)}
        for at, (n, cells) in enumerate(zip(here, lines, strict=True)):
            yield Row(
                side.start + n,
                side.dataset.name,
                side.name,
                cells[side.id_column] if side.id_column else str(n + 1),
                [column[at] for column in compared],
                [column[at] for column in meant],
                {column: cell for column, cell in cells.items() if column not in used},
            )

    def find(self, text: str, limit: int, source: str | None = None) -> list[int]:
        """The rows with this id or, if there are none, the first that hold every word of `text`."""
        if named := self.with_id(text, source):
            return named
        found = []
        for side in self._of(source):
            found += [side.start + n for n in preview.find_quickly(side.dataset, text, limit)]
        return found[:limit]

    def with_id(self, text: str, source: str | None = None) -> list[int]:
        return [side.start + n for side in self._of(source) for n in _with_id(side, text)]

    def _of(self, source: str | None) -> list[_Source]:
        return [side for side in self._sources if source in (None, side.name)]


def _with_id(side: _Source, text: str) -> list[int]:
    if not side.id_column:
        return [int(text) - 1] if text.isdecimal() and 1 <= int(text) <= side.dataset.rows else []
    with store.open_rows(side.dataset) as file:
        for start, piece in numbered_batches(file, [side.id_column]):
            if (line := pc.index(piece.column(0), text).as_py()) >= 0:
                return [start + line]
    return []
