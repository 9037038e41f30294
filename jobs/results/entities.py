"""Entities with their rows, ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from django.utils.safestring import SafeString

from datasets.services.preview import MAX_FOUND
from jobs.models import Job
from jobs.results.amendment import amendment_of
from jobs.results.lines import take_lines, whole_column
from jobs.results.rows import Row, Rows
from linkwright.results.entity_tables import browsing_order
from linkwright.text.search import rows_holding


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
    entities = []
    for line in found:
        rows = [taken[number] for number in line["rows"][shown]]
        entities.append(Entity(line["entity"], line["entity_id"], line["size"], line["weakest"], rows))
    return entities


def entities_in_order(job: Job, *, shakiest: bool) -> np.ndarray:
    """The lines in `members` of the entities with several rows: the largest first, or the weakest link."""
    table, amendment = "shakiest" if shakiest else "largest", amendment_of(job)
    if not amendment:
        return whole_column(job, table, "entity").to_numpy()
    stored = pa.table({name: whole_column(job, table, name) for name in ("entity", "size", "weakest")})
    patch = amendment.tables["members"]
    untouched = stored.filter(~np.isin(stored["entity"].to_numpy(), [*patch.lines, *patch.gone]))
    redone = pa.Table.from_pylist(list(patch.lines.values()), stored.schema)
    return browsing_order(pa.concat_tables([redone, untouched]), shakiest=shakiest)["entity"].to_numpy()


def entities_of(job: Job, rows: Sequence[int]) -> list[int]:
    """Each row's line in `members`."""
    return [line["#entity"] for line in take_lines(job, "entities", rows, ["#entity"])]


def find_entities(job: Job, text: str) -> list[int]:
    """The lines in `members` of the entities whose rows hold `text` or, failing that, whose ids do."""
    if rows := Rows(job).find(text, MAX_FOUND):
        return list(dict.fromkeys(entities_of(job, rows)))
    found = rows_holding([whole_column(job, "entities", "entity_id")], text)
    return list(dict.fromkeys(entities_of(job, found[:MAX_FOUND].tolist())))
