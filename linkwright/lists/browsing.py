"""Looking through a list: its figures, its entities page by page, a search, and the review queue."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from sqlalchemy import ColumnElement, Table, and_, func, or_, select

from linkwright.lists import history, sql
from linkwright.lists import records as stored
from linkwright.lists.answers import Doubt, ListInfo, Record, SourceInfo
from linkwright.lists.errors import NotInList
from linkwright.lists.history import bounded
from linkwright.lists.records import NO_RECORDS, Records, storable
from linkwright.lists.redirects import last_id
from linkwright.lists.settings import LastLoad
from linkwright.lists.state import State
from linkwright.text.folding import fold

_MAX_WORDS = 20


def info(state: State) -> ListInfo:
    settings, counters = state.settings, state.counters
    sources = [
        SourceInfo(
            each.name, each.id_column, list(each.columns), counters.records.get(each.name, 0), is_unique
        )
        for each, is_unique in zip(settings.sources, settings.unique, strict=False)
    ]
    last = LastLoad.model_validate_json(counters.last_load) if counters.last_load else None
    return ListInfo(
        records=sum(counters.records.values()),
        entities=counters.entities,
        revision=counters.revision,
        cursor=counters.cursor,
        doubts=state.connection.execute(select(func.count()).select_from(sql.doubts)).scalar_one(),
        sources=sources,
        fields=[column.label for column in settings.spec.columns],
        undoable=history.revision(state, last.revision) if last else None,
    )


def entities(state: State, after: str, limit: int) -> list[list[Record]]:
    entity = sql.records.c.entity
    query = select(entity).distinct().where(entity > storable(after)).order_by(entity).limit(bounded(limit))
    return records_of(state, state.connection.scalars(query).all())


def records_of(state: State, entity_ids: Sequence[str]) -> list[list[Record]]:
    ids = [storable(each) for each in entity_ids]
    by_entity = defaultdict(list)
    for record in stored.of_entities(state.connection, ids).in_order(state.settings).shown(state.settings):
        by_entity[record.entity_id].append(record)
    return [by_entity[each] for each in ids]


def search(state: State, text: str, limit: int) -> list[Record]:
    """Return the records of the entity with this id, and those that hold every word.

    They include the records that were deleted or changed by the last load, and are kept to undo it.
    """
    words, found = storable(text).split()[:_MAX_WORDS], NO_RECORDS
    if not words:
        return []
    with suppress(NotInList):
        found = stored.of_entities(state.connection, [last_id(state, " ".join(words))[0]])
    for table in (sql.records, sql.replaced):
        query = table.select().where(and_(*(_holds(table, word) for word in words)))
        rows = state.connection.execute(query.order_by(table.c.number).limit(bounded(limit))).all()
        found += Records.of_rows(rows).without(found)
    return found[np.arange(min(len(found), bounded(limit)))].shown(state.settings)


def _holds(table: Table, word: str) -> ColumnElement[bool]:
    # SQLite knows the cases of ASCII letters only.
    spellings = [word] if word.isascii() else sorted({word, word.lower(), word.upper(), word.title()})
    found = [table.c.cells.icontains(each, autoescape=True) for each in spellings]
    if folded := fold(word):
        found.append(table.c.standard.contains(folded, autoescape=True))
    return or_(table.c.id == word, *found)


def doubts(state: State, limit: int, offset: int) -> list[Doubt]:
    """Return the pairs that need a look, the likeliest first."""
    c = sql.doubts.c
    query = sql.doubts.select().order_by(c.probability.desc(), c.one, c.other)
    lines = state.connection.execute(query.limit(bounded(limit)).offset(bounded(offset))).all()
    records = stored.numbered(state.connection, np.array([line[:2] for line in lines], np.int64).ravel())
    shown = dict(zip(records.numbers.tolist(), records.shown(state.settings), strict=True))
    return [Doubt(shown[line.one], shown[line.other], line.probability) for line in lines]
