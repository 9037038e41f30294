"""One entity in full: its records, its merged values, why those records are together, and its history."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
from sqlalchemy import bindparam

from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.answers import Entity, Link, MergedValue, Reason, RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.decisions import Decisions
from linkwright.lists.history import history_of
from linkwright.lists.records import Records
from linkwright.lists.redirects import current_id, former_ids
from linkwright.lists.result import as_edits, result_of
from linkwright.lists.state import State
from linkwright.models.mixture.explain import explain_outcomes

_MAX_EXPLAINED = 50  # Of a larger entity, only so many records are explained.
# How the merged list is laid out depends on what each source's columns hold, which so many rows show.
_SAMPLE_ROWS = 200
_FIRST_RECORDS = (
    sql.records.select()
    .where(sql.records.c.source == bindparam("source"))
    .order_by(sql.records.c.id)
    .limit(_SAMPLE_ROWS)
)
EDITS_OF = sql.edits.select().where(sql.among(sql.edits.c.entity))


def entity_in_full(state: State, entity_id: str) -> Entity:
    entity_id = current_id(state, entity_id)
    records = stored.of_entities(state.connection, [entity_id]).in_order(state.settings)
    former = former_ids(state, entity_id)
    links = _strongest_links(state, records[np.arange(min(len(records), _MAX_EXPLAINED))])
    values, history = merged_values(state, records), history_of(state, [entity_id, *former])
    return Entity(entity_id, records.shown(state.settings), former, values, links, history)


def merged_values(state: State, records: Records) -> list[MergedValue]:
    """Return the merged row of one entity's records."""
    entity_id, connection = records.column("entity")[0].as_py(), state.connection
    ids = [entity_id, *former_ids(state, entity_id)]
    edits = as_edits(for_each(connection, EDITS_OF, ids), dict.fromkeys(ids, entity_id))
    for name in state.settings.names:
        records += Records.of_rows(connection.execute(_FIRST_RECORDS, {"source": name}).all())
    records = records.in_order(state.settings)
    result = result_of(state, records, Decisions(()), edits)
    at, names = pc.index(result.entity_ids, entity_id).as_py(), records.names
    editors = {edit.column: edit.by for edit in edits}
    values = []
    for filled in result.filled:
        column, value = filled.column.name, filled.cells[at].as_py()
        is_edited = filled.is_edited is not None and filled.is_edited[at]
        source, own_id = names[filled.source[at]] if value and not is_edited else ("", "")
        values.append(MergedValue(column, value, source, own_id, editors[column] if is_edited else None))
    return values


def explained_pair(state: State, one: RecordName, other: RecordName) -> Link:
    return _links(state, stored.required(state.connection, [one, other]), [(0, 1)])[0]


def _strongest_links(state: State, records: Records) -> list[Link]:
    """Return the likeliest pairs that connect all the records. Those that a reviewer joined come first."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    count = len(records)
    if count == 1:
        return []
    left, right = np.triu_indices(count, 1)
    odds = state.model.scorer(records.column("standard")).odds(left, right)
    same = Decisions.about(state, records).reviews(records, state.settings).having("same")
    costs = np.zeros((count, count))
    best_first = np.lexsort((-odds, ~same.contains(left, right)))
    costs[left[best_first], right[best_first]] = 1 + np.arange(len(odds))
    return _links(state, records, np.transpose(minimum_spanning_tree(costs).nonzero()).tolist())


def _links(state: State, records: Records, pairs: Sequence[Sequence[int]]) -> list[Link]:
    scorer = state.model.scorer(records.column("standard"))
    left, right = np.array(pairs, np.int32).T.copy()
    outcomes, names = scorer.comparer.outcomes(left, right), records.names
    decisions, links = Decisions.about(state, records), []
    for at, (one, other) in enumerate(pairs):
        own = slice(at, at + 1)
        told = explain_outcomes(scorer, state.settings.spec.columns, left[own], right[own], outcomes[own])
        reasons = [Reason(name, words, float(weight)) for name, words, weight in told.steps]
        line = decisions.holding_for(names[one], names[other])
        answer = (line.by, line.verdict) if line else (None, None)
        links.append(Link(names[one], names[other], float(told.probability), told.sentence, reasons, *answer))
    return links
