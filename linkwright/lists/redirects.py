"""Retired entity ids, and the ids that they lead to."""

from sqlalchemy import bindparam, select

from linkwright.lists import sql
from linkwright.lists.bulk import for_each
from linkwright.lists.errors import NotInList
from linkwright.lists.records import storable
from linkwright.lists.state import State

_retired = sql.retired.c
_SUCCESSOR = select(_retired.successor).where(_retired.entity == bindparam("entity"))
_PREDECESSORS = select(_retired.entity).where(sql.among(_retired.successor))
_IN_USE = select(sql.records.c.number).where(sql.records.c.entity == bindparam("entity")).limit(1)


def last_id(state: State, entity_id: str) -> tuple[str, bool]:
    """Return the id that redirects end at, and whether that is in use. Refuse one that was never issued."""
    entity_id = storable(str(entity_id))
    if state.connection.scalar(_IN_USE, {"entity": entity_id}) is not None:
        return entity_id, True
    line = state.connection.execute(_SUCCESSOR, {"entity": entity_id}).first()
    if line is None:
        raise NotInList(f"This list has no entity {entity_id[:60]!r}.")
    while line is not None:
        if line.successor is None:
            return entity_id, False
        entity_id = line.successor
        line = state.connection.execute(_SUCCESSOR, {"entity": entity_id}).first()
    return entity_id, True


def resolve(state: State, entity_id: str) -> str | None:
    """Return the id that an entity has now, or None if it is gone."""
    found, is_in_use = last_id(state, entity_id)
    return found if is_in_use else None


def current_id(state: State, entity_id: str) -> str:
    found = resolve(state, entity_id)
    if found is None:
        raise NotInList(f"The entity {entity_id} has been deleted from this list.")
    return found


def former_ids(state: State, entity_id: str) -> list[str]:
    found, frontier = [], [entity_id]
    while frontier := sorted(row.entity for row in for_each(state.connection, _PREDECESSORS, frontier)):
        found += frontier
    return found


def all_redirects(state: State) -> dict[str, str | None]:
    """Return, for each retired id, the one in use that it leads to, if any."""
    successors = {line.entity: line.successor for line in state.connection.execute(sql.retired.select())}
    for entity, successor in successors.items():
        while successor in successors:
            successor = successors[successor]
        successors[entity] = successor
    return successors
