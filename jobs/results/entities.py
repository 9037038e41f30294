"""Entities with their rows, ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString

from datasets.services.preview import MAX_FOUND
from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.lines import take_lines
from jobs.results.rows import Row, Rows
from linkwright.tables.slices import search


@dataclass(frozen=True)
class Entity:
    number: int  # Its line in `merged` and `members`.
    id: str
    size: int
    weakest: float | None
    rows: list[Row]  # Some of them.

    @property
    def hidden(self) -> int:
        return self.size - len(self.rows)

    @property
    def lines(self) -> list[tuple[Row, list[SafeString]]]:
        """Each row, with its differences from the first marked."""
        return [(row, row.against(self.rows[0])) for row in self.rows]


def entities_at(job: Job, table: str, lines: Sequence[int], shown: slice) -> list[Entity]:
    """From `members`, `largest` or `shakiest`, each with the `shown` part of its rows."""
    found = take_lines(job, table, lines)
    taken = Rows(job).take(row for line in found for row in line["rows"][shown])
    return [
        Entity(
            line["entity"],
            line["entity_id"],
            line["size"],
            line["weakest"],
            [taken[n] for n in line["rows"][shown]],
        )
        for line in found
    ]


def entities_of(job: Job, rows: Sequence[int]) -> list[int]:
    """Each row's line in `members`."""
    return [line["#entity"] for line in take_lines(job, "entities", rows, ["#entity"])]


def find_entities(job: Job, text: str) -> list[int]:
    """The lines in `members` of the entities whose rows hold `text` or, failing that, whose ids do."""
    if rows := Rows(job).find(text, MAX_FOUND):
        return list(dict.fromkeys(entities_of(job, rows)))
    with open_result(job, "members.parquet") as file:
        return search(file, text, ["entity_id"], MAX_FOUND).tolist()
