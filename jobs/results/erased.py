"""Leaving erased rows out of pages and downloads. Stored tables keep an empty line, for the row numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datasets.models import Dataset
from datasets.services import preview
from jobs.models import Job
from jobs.results.amendment import show_amended_counts
from jobs.results.lines import take_lines
from linkwright.core.scope import SOURCE_NAMES
from linkwright.tables.cells import TEXT
from linkwright.tables.slices import read_column


@dataclass(frozen=True)
class Erased:
    lines: list[int]  # In `merged` and `members`, of the entities that have only erased rows.
    entity_ids: pa.Array  # Theirs.
    unmatched: dict[str, Dataset]  # Each source, by the name of its table of unmatched rows.

    @classmethod
    def of(cls, job: Job) -> "Erased":
        starts = np.cumsum([0, *(each.rows for each in job.sources)]).tolist()
        rows = {
            start + row for start, each in zip(starts, job.sources, strict=False) for row in each.erased_rows
        }
        if not rows:
            return cls([], pa.array([], TEXT), {})
        entities = sorted(
            {line["#entity"] for line in take_lines(job, "entities", sorted(rows), ["#entity"])}
        )
        members = zip(entities, take_lines(job, "members", entities, ["entity_id", "rows"]), strict=True)
        ids = {line: member["entity_id"] for line, member in members if rows.issuperset(member["rows"])}
        unmatched = {f"unmatched_{SOURCE_NAMES[at]}": each for at, each in enumerate(job.sources)}
        return cls(list(ids), pa.array(ids.values(), TEXT), unmatched)

    def lines_in(self, file: IO[bytes]) -> list[int]:
        """Return the lines of a stored table that are those of the erased entities."""
        if not self.lines or "entity_id" not in pq.read_schema(file).names:
            return []
        is_erased = pc.is_in(read_column(file, "entity_id").cast(TEXT), self.entity_ids)
        return np.flatnonzero(is_erased).tolist()

    def left_out_of(self, table: str, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Unmatched rows have no entity id, so the erased ones are known by what is left in their cells."""
        dataset = self.unmatched.get(table)
        emptied = preview.take(dataset, dataset.erased_rows) if dataset and dataset.erased_rows else []
        for batch in batches:
            if emptied:
                left = {name: pa.array([row[name] for row in emptied], TEXT) for name in batch.schema.names}
                is_erased = reduce(pc.and_, (pc.is_in(batch[name], cells) for name, cells in left.items()))
                batch = batch.filter(pc.invert(is_erased))
            for name in batch.schema.names if len(self.entity_ids) else ():
                if name.startswith("entity_id"):  # It is longer where a file has an `entity_id` of its own.
                    batch = batch.filter(pc.invert(pc.is_in(batch[name].cast(TEXT), self.entity_ids)))
            yield batch


def show_current_counts(job: Job) -> None:
    """Do as `show_amended_counts` does, and count no erased row."""
    show_amended_counts(job)
    erased, counts = Erased.of(job), job.summary["counts"]
    fewer = {"entities": len(erased.lines)}
    fewer |= {name: len(dataset.erased_rows) for name, dataset in erased.unmatched.items()}
    job.summary["counts"] = counts | {name: max(counts[name] - count, 0) for name, count in fewer.items()}
