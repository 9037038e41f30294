"""All that a list holds of one entity, and erasing it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import select

from linkwright.lists import browsing, correcting, decisions, sql, tombstones
from linkwright.lists import records as stored
from linkwright.lists.answers import Change, Receipt, RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.entities import EDITS_OF, merged_values
from linkwright.lists.errors import NotInList
from linkwright.lists.history import history_of
from linkwright.lists.records import NO_RECORDS, Records, record_name
from linkwright.lists.redirects import former_ids, last_id
from linkwright.lists.settings import LastLoad, Settings
from linkwright.lists.state import State
from linkwright.lists.writing import Writer, now
from linkwright.tables.cells import TEXT
from linkwright.text.redaction import Redactor

UNREACHED = ("Backups of the list.", "The files and databases that were loaded, and any earlier exports.")
_QUOTING = {"always_link", "never_link", "vocabulary", "left_out"}  # The settings that can hold a value.
_replaced, _changes = sql.replaced.c, sql.changes.c
_REPLACED_BY_ID = sql.replaced.select().where(sql.among(_replaced.id))
_REPLACED_BY_ENTITY = sql.replaced.select().where(sql.among(_replaced.entity))


@dataclass(frozen=True)
class Holdings:
    entity_ids: list[str]  # Its last id, then those that redirect to it.
    records: Records
    replaced: Records  # Earlier versions of its records, and deleted ones, that are kept to undo a load.
    names: set[RecordName]  # Of its records, now or when they were deleted.
    history: list[Change]

    @classmethod
    def of(cls, state: State, entity_id: str) -> "Holdings":
        connection, last = state.connection, last_id(state, entity_id)[0]
        ids = [last, *former_ids(state, last)]
        records = stored.of_entities(connection, [last]).in_order(state.settings)
        history = history_of(state, ids)
        deleted = {(line.source, line.id) for line in history if line.kind == "deleted"}
        names = {*records.names, *(deleted - set(stored.named(connection, deleted).names))}
        by_id = Records.of_rows(for_each(connection, _REPLACED_BY_ID, {own_id for _, own_id in names}))
        by_entity = Records.of_rows(for_each(connection, _REPLACED_BY_ENTITY, ids))
        replaced = by_id[np.array([name in names for name in by_id.names], bool)] + by_entity
        return cls(ids, records, replaced.in_order(state.settings), names, history)

    def tombstones(self, state: State) -> set[str]:
        return tombstones.marks_for(state, self.names, (self.records, self.replaced))


def entity_id_of(state: State, source: str, id: str | int) -> str:
    """Return the entity of a record, or the one that it was in when it was deleted."""
    name = record_name((source, id))
    if len(found := stored.named(state.connection, [name])):
        return found.column("entity")[0].as_py()
    is_deletion = (_changes.source == name[0]) & (_changes.id == name[1]) & (_changes.kind == "deleted")
    latest_first = select(_changes.previous).where(is_deletion).order_by(_changes.cursor.desc())
    last = state.connection.scalar(latest_first)
    if last is None:
        raise NotInList(f"This list has no record {name[1][:60]!r} in the source {name[0][:60]!r}.")
    return last


def held(state: State, entity_id: str) -> dict[str, Any]:
    found = Holdings.of(state, entity_id)
    values = merged_values(state, found.records) if len(found.records) else []
    return {
        "entity_id": found.entity_ids[0],
        "former_ids": found.entity_ids[1:],
        "records": [asdict(each) for each in found.records.shown(state.settings)],
        "earlier_records": [asdict(each) for each in found.replaced.shown(state.settings)],
        "merged": [asdict(each) for each in values],
        "edits": [line._asdict() for line in for_each(state.connection, EDITS_OF, found.entity_ids)],
        "decisions": [line._asdict() for line in decisions.naming(state, found.names)],
        "history": [asdict(each) for each in found.history],
    }


def tombstones_of(state: State, entity_id: str) -> set[str]:
    """Return the keyed hashes that erasing this entity would leave."""
    return Holdings.of(state, entity_id).tombstones(state)


def add_tombstones(state: State, marks: Iterable[str], by: str = "") -> list[str]:
    """Keep out whom a later state of this list erased. Return their entities, yet to be erased.

    A record with no tombstone was someone else's by the time of the erasure, so it is first split off.
    """
    tombstones.store_marks(state.connection, marks)
    marked = NO_RECORDS
    for records, _ in browsing.scan(state):
        marked += records[tombstones.are_erased(state, records.names)]
    current = stored.named(state.connection, marked.names)
    entity_ids = set()
    for entity_id in sorted(marked.entity_ids | current.entity_ids):
        names = stored.of_entities(state.connection, [last_id(state, entity_id)[0]]).names
        theirs = [name for name in names if name in current.names]
        if not names:  # Only the versions that are kept for undo are left of it.
            entity_ids.add(entity_id)
        elif 0 < len(theirs) < len(names):
            correcting.split(state, theirs, by)
    return sorted(entity_ids | stored.named(state.connection, marked.names).entity_ids)


def erase_record(state: State, source: str, id: str | int, by: str) -> Receipt:
    """Erase a record's entity. If that was done already, the receipt is empty."""
    if tombstones.are_erased(state, [record_name((source, id))])[0]:
        return Receipt("", {}, 0, 0, now(), list(UNREACHED))
    return erase(state, entity_id_of(state, source, id), by)


def erase(state: State, entity_id: str, by: str) -> Receipt:
    """Delete an entity with every trace of its records. No other entity is regrouped."""
    connection, counters, found = state.connection, state.counters, Holdings.of(state, entity_id)
    writer, records, ids = Writer(state, "erase", by), found.records, found.entity_ids
    tombstones.store_marks(connection, found.tombstones(state))
    shown = (records + found.replaced).shown(state.settings)
    writer.replace_records(records, NO_RECORDS)
    writer.drop_doubts(records.numbers)
    decided = decisions.naming(state, found.names)
    edits = for_each(connection, EDITS_OF, ids)
    by_id = select(_changes.cursor, _changes.source, _changes.id).where(sql.among(_changes.id))
    logged = for_each(connection, by_id, {own_id for _, own_id in found.names})
    for column, values in (
        (_replaced.number, found.replaced.numbers.tolist()),
        (sql.decisions.c.number, [line.number for line in decided]),
        (sql.edits.c.entity, ids),
        (_changes.cursor, [line.cursor for line in logged if (line.source, line.id) in found.names]),
        (sql.retired.c.entity, ids),
    ):
        for_each(connection, column.table.delete().where(sql.among(column)), values)
    _redact(state, [cell for each in shown for cell in each.cells.values()] + [line.value for line in edits])
    writer.retire(ids, [None] * len(ids), "erased")
    writer.log("erased", None, None, pa.array(ids, TEXT))
    for source, count in records.by_source.items():
        counters.records[source] -= count
    counters.entities -= bool(len(records))
    writer.counts.update(deleted=len(records), retired_entities=bool(len(records)))
    writer.finish()
    return Receipt(ids[0], records.by_source, len(decided), len(edits), writer.at, list(UNREACHED))


def _redact(state: State, cells: list[str]) -> None:
    """Hide the values that no remaining record has in notes, hand edits, rules and the vocabulary.

    No record meets a rule's value or an entry that goes, so the entities stay as they are.
    """
    connection, counters = state.connection, state.counters
    headers = " ".join(name for source in state.settings.sources for name in source.columns).lower()

    def is_common(value: str) -> bool:
        return value in headers or bool(browsing.search(state, value, 1, in_edits=False))

    redactor = Redactor(cells, is_common)
    for column in (sql.decisions.c.note, sql.edits.c.value):
        for written in connection.scalars(select(column).distinct()).all():
            if (redacted := redactor.text(written)) != written:
                connection.execute(column.table.update().where(column == written).values({column: redacted}))

    def without_them(settings: Settings) -> Settings:
        quoting = settings.spec.model_dump(mode="json", include=_QUOTING)
        return settings.replace(spec=settings.spec.replace(**redactor.json(quoting)))

    state.settings = without_them(state.settings)
    if counters.last_load:
        last = LastLoad.model_validate_json(counters.last_load)
        counters.last_load = last.replace(settings=without_them(last.settings)).model_dump_json()
