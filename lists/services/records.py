"""Small changes to a list, which are made within the request. Each checks the user's role and is audited.

The store keeps its own writers apart, so no lock is held on the site's database while one waits. An id or a
cell may name a person, so the audit trail gets neither.
"""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User

from core.models import Role, audit
from linkwright.errors import InputError
from linkwright.lists import KeptList
from linkwright.sources.decisions import Verdict
from lists.models import List
from lists.services.commands import source_name
from lists.services.stores import store_of

RecordKey = tuple[str, str]  # A source's name, and its own id of the record.


def store_for(user: User, kept: List, role: Role) -> KeptList:
    return store_of(List.get_for(user, kept.pk, role))


def put(user: User, kept: List, key: RecordKey, cells: Mapping[str, str]) -> str:
    """Add or replace one record, and return its entity's id."""
    source, record = source_name(key[0]), key[1]
    entity_id = store_for(user, kept, Role.EDITOR).put(source, record, cells, by=user.get_username())
    audit(user, "put record", kept, source)
    return entity_id


def delete(user: User, kept: List, key: RecordKey) -> None:
    """Delete one record, if it is there."""
    if store_for(user, kept, Role.EDITOR).delete(*key, by=user.get_username()):
        audit(user, "delete record", kept, key[0])


def decide(user: User, kept: List, one: RecordKey, other: RecordKey, verdict: Verdict) -> None:
    store_for(user, kept, Role.REVIEWER).decide(one, other, verdict, by=user.get_username())
    audit(user, "decide", kept, "pairs: 1")


def split(user: User, kept: List, keys: Sequence[RecordKey]) -> str:
    """Take these records out of their entity, and return the id that they now have."""
    store = store_for(user, kept, Role.REVIEWER)
    if not keys:
        raise InputError("Choose the rows to split off.")
    entity_id = store.split(keys, by=user.get_username())
    audit(user, "split", kept, f"rows: {len(keys)}")
    return entity_id


def join(user: User, kept: List, entity_id: str, other_id: str) -> str:
    """Make one entity of two, and return the id that survives."""
    survivor = store_for(user, kept, Role.REVIEWER).join(entity_id, other_id, by=user.get_username())
    audit(user, "join", kept)
    return survivor


def edit_cell(user: User, kept: List, entity_id: str, column: str, value: str | None) -> None:
    """Overrule one cell of an entity's merged row, or with None take that back."""
    store_for(user, kept, Role.REVIEWER).edit(entity_id, column, value, by=user.get_username())
    audit(user, "edit cell", kept, column)
