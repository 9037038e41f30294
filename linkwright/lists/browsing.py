"""Looking through a list: its figures, its entities page by page, a search, and the review queue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import ColumnElement, Table, and_, func, or_, select, true

from linkwright.lists import history, packing, sql
from linkwright.lists import records as stored
from linkwright.lists.answers import Doubt, ListInfo, Record, SourceInfo
from linkwright.lists.errors import NotInList
from linkwright.lists.history import bounded
from linkwright.lists.records import NO_RECORDS, Records, storable
from linkwright.lists.redirects import last_id
from linkwright.lists.settings import LastLoad
from linkwright.lists.state import State
from linkwright.tables.cells import TEXT, whole
from linkwright.text.folding import fold
from linkwright.text.search import terms_of

_MAX_WORDS = 20  # That the database is asked about.
_RECORDS_AT_ONCE = 5000
DOUBTS = sql.doubts.select().order_by(sql.doubts.c.probability.desc(), sql.doubts.c.one, sql.doubts.c.other)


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


def record(state: State, source: str, id: str | int) -> Record:
    return stored.required(state.connection, [(source, id)]).shown(state.settings)[0]


def entities(state: State, after: str = "", limit: int = 50) -> list[list[Record]]:
    """Return the records of a page of entities, in the order of their ids."""
    entity = sql.records.c.entity
    query = select(entity).distinct().where(entity > storable(after)).order_by(entity).limit(bounded(limit))
    return records_of(state, state.connection.scalars(query).all())


def records_of(state: State, entity_ids: Sequence[str]) -> list[list[Record]]:
    ids = [storable(each) for each in entity_ids]
    by_entity = defaultdict(list)
    for record in stored.of_entities(state.connection, ids).in_order(state.settings).shown(state.settings):
        by_entity[record.entity_id].append(record)
    return [by_entity[each] for each in ids]


def search(state: State, text: str, limit: int = 50, *, in_edits: bool = True) -> list[Record]:
    """Return the records of the entity with this id, and those that the row search finds.

    A word is also held by a record's id, by its standard forms and by its entity's hand edits. The records
    include those that were deleted or changed by the last load, and are kept to undo it.
    """
    terms, found = terms_of(storable(text)), NO_RECORDS
    if not terms:
        return []
    with suppress(NotInList):
        found = stored.of_entities(state.connection, [last_id(state, storable(text).strip())[0]])
    edits = _edits_by_column(state) if in_edits else []
    plain_words = [term.word for term in terms if not term.values][:_MAX_WORDS]
    for records, cells in scan(state, plain_words):
        entity_ids = records.column("entity")
        edited = [values.take(pc.index_in(entity_ids, ids)).fill_null("") for ids, values in edits]
        columns = [*map(whole, cells.columns), *edited]
        holds = [term.is_in(columns) | _is_id_or_standard_form(term.word, records) for term in terms]
        found += records[np.all(holds, axis=0)].without(found)
        if len(found) >= limit:
            break
    return found[np.arange(min(len(found), bounded(limit)))].shown(state.settings)


def scan(state: State, words: Sequence[str] = ()) -> Iterator[tuple[Records, pa.Table]]:
    """Yield all records, with those kept for undo, in pieces of one source. Each piece comes with its cells.

    With `words`, the database leaves out most of the records that lack one.
    """
    for table in (sql.records, sql.replaced):
        has_words = and_(true(), *(_may_hold(table, word) for word in words))
        wanted = table.select().where(has_words | table.c.entity.in_(select(sql.edits.c.entity)))
        last = -1
        while rows := state.connection.execute(
            wanted.where(table.c.number > last).order_by(table.c.number).limit(_RECORDS_AT_ONCE)
        ).all():
            piece, last = Records.of_rows(rows), rows[-1].number
            for name in piece.by_source:
                records = piece[np.array(pc.equal(piece.column("source"), name))]
                headers = state.settings.sources[state.settings.place(name)].columns
                yield records, pa.table(packing.unpack(records.column("cells"), len(headers)), headers)


def _may_hold(table: Table, word: str) -> ColumnElement[bool]:
    # SQLite knows the cases of ASCII letters only.
    spellings = [word] if word.isascii() else sorted({word, word.lower(), word.upper(), word.title()})
    found = [table.c.cells.icontains(each, autoescape=True) for each in spellings]
    if folded := fold(word):
        found.append(table.c.standard.contains(folded, autoescape=True))
    return or_(table.c.id == word, *found)


def _is_id_or_standard_form(word: str, records: Records) -> np.ndarray:
    found = pc.equal(records.column("id"), word)
    if folded := fold(word):
        found = pc.or_(found, pc.match_substring(records.column("standard"), folded))
    return np.array(found, bool)


def _edits_by_column(state: State) -> list[tuple[pa.Array, pa.Array]]:
    """Return, for each column that has hand edits, the entity ids and their values."""
    by_column: dict[str, dict[str, str]] = defaultdict(dict)
    for edit in state.connection.execute(sql.edits.select()):
        by_column[edit.column][edit.entity] = edit.value
    return [(pa.array(list(each), TEXT), pa.array(each.values(), TEXT)) for each in by_column.values()]


def doubts(state: State, limit: int = 50, offset: int = 0) -> list[Doubt]:
    """Return the pairs that need a look, the likeliest first."""
    lines = state.connection.execute(DOUBTS.limit(bounded(limit)).offset(bounded(offset))).all()
    records = stored.numbered(state.connection, np.array([line[:2] for line in lines], np.int64).ravel())
    shown = dict(zip(records.numbers.tolist(), records.shown(state.settings), strict=True))
    return [Doubt(shown[line.one], shown[line.other], line.probability) for line in lines]
