"""Finding entities in a list's store. Each is given as its records."""

from linkwright.lists import Entity, KeptList, Record

_RECORDS_PER_ENTITY = 20  # How many hits are fetched for each entity that is wanted.
_RECORDS_MATCHED = 3


def entities(store: KeptList, text: str, after: str, limit: int) -> list[list[Record]]:
    """Return those that hold every word of `text`, or with no text those whose ids come `after` one."""
    if not text:
        return store.entities(after, limit)
    found = store.search(text, _RECORDS_PER_ENTITY * limit)
    ids = list(dict.fromkeys(record.entity_id for record in found))
    # A search also finds records as they were before the last load, which no entity holds now.
    as_found = {(record.source, record.id): record for record in found}

    def is_other(record: Record) -> bool:
        return as_found.get((record.source, record.id)) != record

    holding = [records for records in store.records_of(ids) if not all(map(is_other, records))]
    return [sorted(records, key=is_other) for records in holding[:limit]]


def look_alikes(store: KeptList, entity: Entity) -> list[list[Record]]:
    """Return the entities that its first few records match best."""
    matches = [match for record in entity.records[:_RECORDS_MATCHED] for match in store.match(record.cells)]
    best_first = sorted(matches, key=lambda match: -match.probability)
    return store.records_of(list(dict.fromkeys(match.entity_id for match in best_first)))
