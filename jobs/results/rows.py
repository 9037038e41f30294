"""A job's input rows, numbered through both datasets from 0: A's and then B's."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow.compute as pc
from django.utils.safestring import SafeString

from datasets import preview, store
from datasets.models import Dataset
from jobs.models import Job
from jobs.results.differences import marked
from linkwright.tables.slices import read_batches


@dataclass(frozen=True)
class Row:
    number: int
    source: str  # "A" or "B".
    id: str
    compared: list[str]  # By the job's compared columns.
    rest: dict[str, str]  # Its dataset's other columns, without the id.

    def against(self, other: "Row", longest: int = 300) -> list[SafeString]:
        """The compared values, with their differences from another row's marked."""
        return [marked(one, two, longest) for one, two in zip(self.compared, other.compared, strict=True)]


@dataclass(frozen=True)
class _Side:
    source: str
    dataset: Dataset
    start: int
    id_column: str | None
    compared: list[tuple[str, ...]]


class Rows:
    """For a job that has been planned."""

    def __init__(self, job: Job) -> None:
        spec, a, b = job.settled, job.dataset_a, job.dataset_b
        assert a is not None
        self.columns = spec.columns
        self.count = a.rows + (b.rows if b else 0)
        self._sides = [_Side("A", a, 0, spec.id_a, [column.a for column in spec.columns])]
        if b is not None:
            self._sides.append(_Side("B", b, a.rows, spec.id_b, [c.b or c.a for c in spec.columns]))

    def take(self, numbers: Iterable[int]) -> dict[int, Row]:
        found, wanted = {}, set(numbers)
        for side in self._sides:
            used = {side.id_column, *(name for names in side.compared for name in names)}
            here = [n for n in wanted if 0 <= n - side.start < side.dataset.rows]
            for n, cells in zip(
                here, preview.take(side.dataset, [n - side.start for n in here]), strict=True
            ):
                name = cells[side.id_column] if side.id_column else str(n - side.start + 1)
                compared = [" ".join(filter(None, map(cells.get, names))) for names in side.compared]
                rest = {column: cell for column, cell in cells.items() if column not in used}
                found[n] = Row(n, side.source, name, compared, rest)
        return found

    def find(self, text: str, limit: int, source: str | None = None) -> list[int]:
        """The rows with this id or, if there are none, the first that hold every word of `text`."""
        if named := self.with_id(text, source):
            return named
        sides = self._of(source)
        return [side.start + n for side in sides for n in preview.find(side.dataset, text, limit)][:limit]

    def with_id(self, text: str, source: str | None = None) -> list[int]:
        return [side.start + n for side in self._of(source) for n in _with_id(side, text)]

    def _of(self, source: str | None) -> list[_Side]:
        return [side for side in self._sides if source in (None, side.source)]


def _with_id(side: _Side, text: str) -> list[int]:
    if not side.id_column:
        return [int(text) - 1] if text.isdecimal() and 1 <= int(text) <= side.dataset.rows else []
    start = 0
    with store.open_rows(side.dataset) as file:
        for piece in read_batches(file, [side.id_column]):
            if (line := pc.index(piece.column(0), text).as_py()) >= 0:
                return [start + line]
            start += len(piece)
    return []
