"""From some rows to the others that Linkwright knows to be the same person, or to be made from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datasets.models import Dataset
from datasets.services import preview, store
from datasets.services.inference import likely_id
from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.lines import take_lines
from linkwright.tables.cells import TEXT
from linkwright.tables.slices import numbered_batches
from linkwright.text.redaction import ENTITY_ID
from privacy.services import in_lists
from privacy.services.findings import Cells, Place, Visible, dataset_row, job_rows

Link = tuple[Place, Place, str]  # From, to, and why.

MAX_GROUP_ROWS = 50  # A larger group comes from too low a cut-off more often than from one person.


def links_from(
    visible: Visible, records: dict[Place, list[Cells]], in_large_groups: set[str]
) -> Iterator[Link]:
    """Yield the links from these places. The datasets of groups too large to follow go `in_large_groups`."""
    rows: dict[str, list[int]] = defaultdict(list)
    entity_ids: dict[str, Place] = {}
    for place, held in records.items():
        pk, key = place
        if isinstance(key, int):
            rows[pk].append(key)
        for each in (key, *(cells.get("entity_id") for cells in held)):
            if isinstance(each, str) and ENTITY_ID.fullmatch(each):
                entity_ids[each] = place
    # An experiment tries settings out, bad ones too, so its groups are no evidence.
    jobs = [job for job in visible.jobs if job.experiment_id is None]
    for job in jobs:
        for origin, entity_id, members in _groups_in(job, rows):
            if len(members) > MAX_GROUP_ROWS:
                in_large_groups.add(origin[0])
                continue
            entity_ids.setdefault(entity_id, origin)
            yield from ((origin, dataset_row(job, row), "Linked by a job") for row in members)
    if entity_ids:
        yield from _with_entity_ids(visible, jobs, entity_ids, in_large_groups)
    yield from _made_from_each_other(visible, rows)


def _groups_in(job: Job, rows: dict[str, list[int]]) -> Iterator[tuple[Place, str, list[int]]]:
    """Yield each of the datasets' rows that the job has, with its entity's id and rows there."""
    numbered = job_rows(job, rows)
    if not numbered:
        return
    entities = [line["#entity"] for line in take_lines(job, "entities", list(numbered), ["#entity"])]
    members = take_lines(job, "members", entities, ["entity_id", "rows"])
    for place, line in zip(numbered.values(), members, strict=True):
        yield place, line["entity_id"], line["rows"]


def _with_entity_ids(
    visible: Visible, jobs: list[Job], origins: dict[str, Place], in_large_groups: set[str]
) -> Iterator[Link]:
    """Yield the rows with these entity ids, which stay with an entity in saved results, updates and lists."""
    why = "Has the same entity id"
    for pk, dataset in visible.readable.items():
        if "entity_id" in dataset.columns:
            with store.open_rows(dataset) as file:
                yield from (
                    (origins[cell], (pk, row), why) for row, cell in rows_with(file, "entity_id", origins)
                )
    for job in jobs:
        with open_result(job, "entities.parquet") as file:
            found = list(rows_with(file, "entity_id", origins))
        sizes = Counter(entity_id for _, entity_id in found)
        for row, entity_id in found:
            place = dataset_row(job, row)
            if sizes[entity_id] > MAX_GROUP_ROWS:
                in_large_groups.add(place[0])
            else:
                yield origins[entity_id], place, why
    for pk, kept in visible.lists.items():
        for entity_id, origin in origins.items():
            if current := in_lists.current_id(kept, entity_id):
                yield origin, (pk, current), why


def rows_with(file: IO[bytes], column: str, values: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the number and the cell of each row whose cell in this column is one of the values."""
    wanted = pa.array(list(values), TEXT)
    for start, piece in numbered_batches(file, [column]):
        cells = pc.utf8_trim_whitespace(piece.column(0))
        rows = np.flatnonzero(pc.is_in(cells, wanted))
        yield from zip((start + rows).tolist(), cells.take(rows).to_pylist(), strict=True)


def _made_from_each_other(visible: Visible, rows: dict[str, list[int]]) -> Iterator[Link]:
    """Yield the rows that were prepared, geocoded or mutated from these, and those that they came from."""
    for pk, made in visible.readable.items():
        kind = made.recipe["how"]["kind"] if made.recipe else None
        source = made.sources.first() if kind in ("preparation", "mutation") else None
        if kind == "geocoding":
            source = made.sources.filter(pk=made.recipe["how"]["source"]).first()
        if source is None or (source_pk := str(source.pk)) not in visible.readable:
            continue
        if kind != "mutation":  # It keeps the rows and their order.
            for row in {*rows.get(pk, ()), *rows.get(source_pk, ())}:
                yield (source_pk, row), (pk, row), "Prepared from the same row"
                yield (pk, row), (source_pk, row), "Prepared from the same row"
        elif source_pk in rows:
            yield from _mutated_copies(source, rows[source_pk], made)


def _mutated_copies(source: Dataset, rows: list[int], made: Dataset) -> Iterator[Link]:
    """Yield the test data made from these rows, which is still about their person. Its truth names it."""
    how, made_ids = made.recipe["how"], likely_id(made)
    if not (made.truth and made.truth.is_ready and made_ids):
        return
    id_column, has_originals = how["id_column"], how["together"]
    lines = zip(rows, preview.take(source, rows), strict=True)
    origins = {cells[id_column].strip() if id_column else str(row + 1): row for row, cells in lines}
    copies = dict(origins) if has_originals else {}
    sides = [("id_a", "id_b"), ("id_b", "id_a")] if has_originals else [("id_a", "id_b")]
    for original_side, copy_side in sides:
        with store.open_rows(made.truth) as file:
            named = dict(rows_with(file, original_side, origins))
        for original, pair in zip(named.values(), preview.take(made.truth, list(named)), strict=True):
            if pair.get("match") != "unknown":
                copies[pair[copy_side]] = origins[original]
    with store.open_rows(made) as file:
        for row, cell in rows_with(file, id_column or made_ids, copies):
            yield (str(source.pk), copies[cell]), (str(made.pk), row), "Test data made from their row"
