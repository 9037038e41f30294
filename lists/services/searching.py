"""Finding entities in a list's store. Each is given as its records."""

from linkwright.lists import Entity, KeptList, Record

_RECORDS_SEARCHED = 500
_RECORDS_MATCHED = 3


def entities(store: KeptList, text: str, after: str, limit: int) -> list[list[Record]]:
    """Return those that hold every word of `text`, or with no text those whose ids come `after` one."""
    if not text:
        return store.entities(after, limit)
    # A search also finds deleted records that are kept for an undo. Their entities no longer hold them.
    found: dict[str, list[Record]] = {}
    for record in store.search(text, _RECORDS_SEARCHED):
        if record.entity_id not in found and store.resolve(record.entity_id) == record.entity_id:
            records = store.entity(record.entity_id).records
            if record in records:
                found[record.entity_id] = sorted(records, key=lambda each: each != record)
        if len(found) == limit:
            break
    return list(found.values())


def look_alikes(store: KeptList, entity: Entity) -> list[list[Record]]:
    """Return the entities that its first few records match best."""
    matches = [match for record in entity.records[:_RECORDS_MATCHED] for match in store.match(record.cells)]
    best_first = sorted(matches, key=lambda match: -match.probability)
    return [store.entity(each).records for each in dict.fromkeys(match.entity_id for match in best_first)]
