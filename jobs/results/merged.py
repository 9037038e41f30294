"""Rows of the merged list, with where each cell came from and the values that it beat."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jobs.models import Job
from jobs.results.amendment import amendment_of
from jobs.results.lines import lines_where, take_lines
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.results.entity_tables import EDITED
from linkwright.schema.schema import lists_counted_rows

_MAX_LOST = 2000  # Read for one page. One huge entity could otherwise have a million.


@dataclass(frozen=True)
class Cell:
    column: str
    value: str
    sources: list[dict[str, str]]  # The `source` and `id` of the row that gave each of its values.
    lost: list[dict[str, Any]]  # Lines of the table `lost`.
    # Just after a decision: the values that the worker is choosing between. None once `value` is chosen.
    undecided: list[str] | None = None
    is_edited: bool = False


@dataclass(frozen=True)
class MergedRow:
    number: int  # Its line in `merged` and `members`.
    id: str
    size: int
    first_row: int
    cells: list[Cell]


def merged_at(job: Job, numbers: Sequence[int]) -> list[MergedRow]:
    lost = defaultdict(list)
    for line in take_lines(job, "lost", lines_where(job, "lost", {"#entity": numbers})[:_MAX_LOST]):
        lost[line["#entity"], line["column"]].append(line)
    values, sources = (take_lines(job, table, numbers) for table in ("merged", "sources"))
    members = take_lines(job, "members", numbers, ["size", "rows"])
    amendment = amendment_of(job)
    undecided = defaultdict(dict, amendment.tables["merged"].undecided if amendment else {})
    merged = []
    for number, row, source, member in zip(numbers, values, sources, members, strict=True):
        entity_id, cells = row.pop("entity_id"), []
        for name, value in row.items():
            if not lists_counted_rows(name):
                origin, among = source.get(name), undecided[number].get(name)
                cells.append(Cell(name, value, _sources(origin), lost[number, name], among, origin == EDITED))
        merged.append(MergedRow(number, entity_id, member["size"], member["rows"][0], cells))
    return merged


def _sources(cell: str | None) -> list[dict[str, str]]:
    names = re.split(f"{re.escape(SEPARATOR)}(?=[a-z]:)", cell) if cell and cell != EDITED else []
    return [{"source": name[0], "id": name[2:]} for name in names]
