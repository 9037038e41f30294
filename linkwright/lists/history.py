"""Reading a list's log: its revisions, the feed of changes, and one entity's history."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Row, func, select

from linkwright.lists import sql
from linkwright.lists.answers import Change, Feed, Revision
from linkwright.lists.bulk import for_each
from linkwright.lists.state import State

_MAX_NUMBER = 2**62
_changes, _revisions = sql.changes.c, sql.revisions.c
_CHANGES = select(
    _changes.cursor,
    _changes.revision,
    _revisions.at,
    _revisions.by,
    _changes.kind,
    _changes.source,
    _changes.id,
    func.coalesce(_changes.entity, ""),
    func.coalesce(_changes.previous, ""),
).join(sql.revisions, _revisions.number == _changes.revision)


def bounded(number: int) -> int:
    """Return a caller's limit, offset or cursor as one that a database takes."""
    return min(max(int(number), 0), _MAX_NUMBER)


def feed(state: State, cursor: int = 0, limit: int = 1000) -> Feed:
    later = _CHANGES.where(_changes.cursor > bounded(cursor)).order_by(_changes.cursor)
    query = later.limit(bounded(limit) + 1)
    lines = [Change(*row) for row in state.connection.execute(query)]
    given = lines[: bounded(limit)]
    return Feed(given, given[-1].cursor if given else bounded(cursor), len(lines) > len(given))


def history_of(state: State, entity_ids: Iterable[str]) -> list[Change]:
    ids = list(entity_ids)
    queries = (_CHANGES.where(sql.among(column)) for column in (_changes.entity, _changes.previous))
    lines = {Change(*row) for query in queries for row in for_each(state.connection, query, ids)}
    return sorted(lines, key=lambda change: change.cursor)


def revisions(state: State, limit: int = 50, offset: int = 0) -> list[Revision]:
    newest_first = sql.revisions.select().order_by(_revisions.number.desc())
    query = newest_first.limit(bounded(limit)).offset(bounded(offset))
    return [_revision(row) for row in state.connection.execute(query)]


def revision(state: State, number: int) -> Revision:
    query = sql.revisions.select().where(_revisions.number == number)
    return _revision(state.connection.execute(query).one())


def _revision(row: Row[Any]) -> Revision:
    return Revision(**row._asdict() | {"counts": json.loads(row.counts)})
