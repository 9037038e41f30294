"""Making a list of a finished job, with its entity ids, its settings and its decisions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import pyarrow as pa

from linkwright import pipeline
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.lists import decisions as stored_decisions
from linkwright.lists import sql
from linkwright.lists.answers import Revision
from linkwright.lists.records import NO_RECORDS, Records, checked_ids, checked_name, storable
from linkwright.lists.settings import FIXED_SETTINGS, MAX_LIST_SOURCES, Settings, Source
from linkwright.lists.state import State
from linkwright.lists.writing import RecordChanges, Writer
from linkwright.outputs.edits import edited_entities
from linkwright.progress import SILENT, Progress
from linkwright.schema.schema import choose_columns
from linkwright.sources.decisions import Decision
from linkwright.sources.edits import Edit
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT, whole
from linkwright.tables.column_names import distinct_names
from linkwright.tables.table import Table, name_key

_OF_OTHER_METHODS = ("level", "review_from", "costs", "actions", "error_bounds", "penalty", "reward", "learn")


def keep_job(
    state: State,
    spec: Spec,
    tables: Sequence[Table],
    entity_ids: pa.Array | pa.ChunkedArray,
    decisions: Sequence[Decision] = (),
    names: Sequence[str] | None = None,
    by: str = "",
    progress: Progress = SILENT,
    edits: Sequence[Edit] = (),
) -> Revision:
    """Fill an empty list from a stored job's parts. `entity_ids` has one for each of its rows."""
    if state.settings.sources:
        raise InputError("This list has records already. Keep the job as a new list.")
    if len(tables) > MAX_LIST_SOURCES:
        raise InputError(f"A list has at most {MAX_LIST_SOURCES} sources.")
    inputs = pipeline.load(spec, *tables, decisions=decisions)
    if len(entity_ids) != inputs.scope.rows:
        raise InputError("Give one entity id for each of the job's rows.")
    state.settings = _settings(inputs, spec, _source_names(tables, names))
    writer, records = Writer(state, "keep", by), NO_RECORDS
    for source, table in zip(state.settings.sources, tables, strict=True):
        own = Table(table.name, table.cells.select(source.columns))
        records += Records.of_table(source, own, checked_ids(table, source.id_column))
        if not source.id_column:
            state.counters.last_ids[source.name] = len(table)
    records = writer.numbered(records)
    reviews = inputs.reviews
    named = (
        stored_decisions.row_names(records[rows], state.settings)
        for rows in (reviews.pairs.left, reviews.pairs.right)
    )
    holding = sorted(zip(reviews.holding.tolist(), *named, strict=True), key=lambda each: each[0])
    stored_decisions.store(state, [reviews.decisions[at].replace(a=a, b=b) for at, a, b in holding])
    placed = records.having(entity=whole(entity_ids).cast(TEXT))
    writer.apply(RecordChanges(after=records, placed=placed), refit=True, progress=progress)
    _store_edits(writer, replace(inputs, edits=tuple(edits)), spec, placed.column("entity"))
    return writer.finish()


def _store_edits(writer: Writer, inputs: Inputs, job: Spec, entity_ids: pa.Array) -> None:
    """Store the latest edit of each of the job's merged cells."""
    encoded = entity_ids.dictionary_encode()
    entities = edited_entities(inputs, job, encoded.indices.to_numpy(), encoded.dictionary).tolist()
    latest = {}
    for edit, entity in sorted(zip(inputs.edits, entities, strict=True), key=lambda pair: pair[0].at):
        if entity >= 0:
            texts = {name: storable(getattr(edit, name)) for name in ("column", "value", "by")}
            place = {"entity": encoded.dictionary[entity].as_py(), "revision": writer.number}
            latest[entity, name_key(edit.column)] = texts | place | {"at": edit.at.isoformat()}
    if latest:
        writer.state.connection.execute(sql.edits.insert(), list(latest.values()))


def _source_names(tables: Sequence[Table], names: Sequence[str] | None) -> list[str]:
    if names is None:
        stems = (PurePath(table.name).stem.strip() for table in tables)
        names = distinct_names([stem or SOURCE_NAMES[at] for at, stem in enumerate(stems)], (), "_")
    checked = [checked_name(name, "A source's name") for name in names]
    if len(set(checked)) != len(tables) or len(checked) != len(tables):
        raise InputError(f"Give each of the job's {len(tables)} files a source name of its own.")
    return checked


def _settings(inputs: Inputs, job: Spec, names: list[str]) -> Settings:
    """Return the list's settings. It links by the automatic method, on the columns that a user chose."""
    is_automatic = job.method.name == "auto"
    dropped = {*FIXED_SETTINGS, "columns", *(() if is_automatic else _OF_OTHER_METHODS)}
    settings = Settings(spec=Spec.parse({name: value for name, value in job if name not in dropped}))
    for at, (name, table) in enumerate(zip(names, inputs.tables, strict=True)):
        truth = job.truth_column and table.find(job.truth_column)
        kept = tuple(column for column in table.columns if column != truth)
        settings = settings.with_source(Source(name=name, id_column=job.id_of(at) or None, columns=kept))
    if job.keeps_masters_apart:
        settings = settings.with_unique(names[0], True)
    if _chose_columns_itself(inputs, job):
        return settings
    columns = [
        column.with_sources(settings.padded(settings.places_of(column))).replace(
            metric=column.metric if is_automatic else None
        )
        for column in job.columns
    ]
    return settings.replace(spec=settings.spec.replace(columns=columns), chooses_columns=False)


def _chose_columns_itself(inputs: Inputs, job: Spec) -> bool:
    try:
        return job.columns == choose_columns(inputs, job.replace(columns=()))
    except InputError:  # It found nothing to compare.
        return False
