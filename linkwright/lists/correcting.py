"""A reviewer's corrections of a list: verdicts, splits, joins and hand-edited cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.pairs import Pairs
from linkwright.errors import InputError
from linkwright.lists import decisions as stored_decisions
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.answers import RecordName, Revision
from linkwright.lists.decisions import Decisions
from linkwright.lists.entities import merged_values
from linkwright.lists.records import Records, storable
from linkwright.lists.redirects import current_id, former_ids
from linkwright.lists.state import State
from linkwright.lists.writing import RecordChanges, Writer
from linkwright.review import corrections
from linkwright.sources.decisions import Decision, RowName, Verdict
from linkwright.sources.edits import Edit
from linkwright.tables.cells import TEXT
from linkwright.tables.table import name_key


@dataclass(frozen=True)
class Entities:
    """Some whole entities, and all records that decisions about them name, as `corrections` needs them."""

    state: State
    records: Records
    decisions: Decisions

    @classmethod
    def of(cls, state: State, entity_ids: Iterable[str]) -> "Entities":
        records = stored.of_entities(state.connection, entity_ids)
        decisions = Decisions.about(state, records)
        records += stored.named(state.connection, decisions.names)
        return cls(state, records.in_order(state.settings), decisions)

    def names(self, rows: Sequence[int]) -> list[RowName]:
        return stored_decisions.row_names(self.records[np.array(rows, np.int64)], self.state.settings)

    def members(self, row: int) -> list[int]:
        entity = self.records.column("entity")
        return np.flatnonzero(pc.equal(entity, entity[row])).tolist()

    def decided_pairs(self) -> tuple[Pairs, Pairs]:
        reviews = self.decisions.reviews(self.records, self.state.settings)
        return reviews.having("same"), reviews.having("different")


def decide(
    state: State, one: RecordName, other: RecordName, verdict: Verdict, by: str = "", note: str = ""
) -> Revision:
    return decide_many(state, [(one, other, verdict)], by, note)


def decide_many(
    state: State, answers: Iterable[tuple[RecordName, RecordName, Verdict]], by: str = "", note: str = ""
) -> Revision:
    answers = list(answers)
    records = stored.required(state.connection, [name for answer in answers for name in answer[:2]])
    if (records.numbers[::2] == records.numbers[1::2]).any():
        raise InputError("Those are the same record. Choose two different ones.")
    names = stored_decisions.row_names(records, state.settings)
    decisions = [
        Decision.parse({"a": a, "b": b, "verdict": answer[2], "by": by, "note": note})
        for a, b, answer in zip(names[::2], names[1::2], answers, strict=True)
    ]
    return recorded(state, decisions, records, by)


def split(state: State, records: Iterable[RecordName], by: str = "") -> str:
    """Take these records out of their entity, and return the id that they then have."""
    part = stored.required(state.connection, records)
    entities = Entities.of(state, part.entity_ids)
    rows = entities.records.rows_of(part.numbers).tolist()
    recorded(state, corrections.split_entity(entities, rows, by), part, by)
    return stored.numbered(state.connection, part.numbers[:1]).column("entity")[0].as_py()


def join(state: State, entity_id: str, other_entity_id: str, by: str = "") -> str:
    """Make two entities one, and return the id that survives."""
    entity_ids = [current_id(state, entity_id), current_id(state, other_entity_id)]
    entities = Entities.of(state, set(entity_ids))
    rows = [pc.index(entities.records.column("entity"), each).as_py() for each in entity_ids]
    first = entities.records[np.array(rows)]
    recorded(state, corrections.join_entities(entities, rows[0], rows[1], by), first, by)
    return current_id(state, entity_ids[0])


def recorded(state: State, decisions: list[Decision], reconsidered: Records, by: str) -> Revision:
    """Store decisions as one revision, and cluster the entities of the `reconsidered` records again."""
    writer = Writer(state, "decide", by)
    stored_decisions.store(state, decisions)
    writer.apply(RecordChanges(reconsidered=reconsidered.in_order(state.settings)))
    return writer.finish()


def edit(state: State, entity_id: str, column: str, value: str | None, by: str = "") -> Revision:
    """Type over one merged cell, or take that back. The edit follows the entity's id through merges."""
    entity_id = current_id(state, entity_id)
    records = stored.of_entities(state.connection, [entity_id]).in_order(state.settings)
    columns = [each.column for each in merged_values(state, records)]
    spelt = column if column in columns else {name_key(each): each for each in columns}.get(name_key(column))
    if spelt is None:
        raise InputError(
            f"The merged list has no column {column[:60]!r}. Its columns are: {', '.join(columns)}."
        )
    writer, edits = Writer(state, "edit", by), sql.edits.c
    is_own = edits.entity.in_([entity_id, *former_ids(state, entity_id)])
    state.connection.execute(sql.edits.delete().where(is_own, edits.column == spelt))
    if value is not None:
        value = Edit.parse({"column": spelt, "value": storable(value)}).value
        line = {"entity": entity_id, "column": spelt, "value": value, "by": writer.by, "at": writer.at}
        state.connection.execute(sql.edits.insert(), line | {"revision": writer.number})
        if next(each.value for each in merged_values(state, records) if each.column == spelt) != value:
            raise InputError(f"{spelt} holds an opt-out, which no edit lifts. Change it in its source.")
    writer.log("edited", None, pa.array([entity_id], TEXT), None)
    return writer.finish()
