"""The erasure log: a stored file for each erasure, with keyed hashes of what it erased and no cell's value.

It lies outside the database, so that it outlasts the restoring of an earlier backup.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Literal
from uuid import UUID

import numpy as np
import pyarrow as pa
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from core import storage
from linkwright.errors import InputError
from linkwright.lists.tombstones import mark_of
from linkwright.sources.fingerprints import hash_cells
from linkwright.tables.cells import TEXT
from lists.models import List
from lists.services import stores
from privacy.models import PersonRequest
from privacy.services.findings import Held, Place

FOLDER = "erasures"


class Entry(BaseModel):
    version: Literal[1] = 1
    request: UUID
    by: str  # The name of the account that erased.
    at: datetime
    secret: str  # The key of the `marks`.
    marks: set[str]  # One for each erased row or record, of its `row_hashes`.
    erased_from: set[str]  # The ids of datasets and lists.
    spared: set[Place]  # What the search found, and was not erased.
    tombstones: dict[str, set[str]]  # What it added to each list, by the list's id.


def row_hashes(rows: pa.Table) -> np.ndarray:
    """Return a uint64 for each row, of its cells whatever their columns. An entity id makes no difference."""
    hashes = (hash_cells(rows[name], "#cell") for name in rows.column_names if name != "entity_id")
    return sum(hashes, np.zeros(len(rows), np.uint64))


def entry_for(request: PersonRequest, erased: list[Held]) -> Entry:
    """Return the entry of an erasure that is about to be made."""
    secret, numbers = secrets.token_hex(32), {each.number for each in erased}
    hashes = set()
    tombstones: dict[str, set[str]] = defaultdict(set)
    for each in erased:
        for cells in each.records:
            row = pa.table({name: pa.array([cell], TEXT) for name, cell in cells.items()})
            hashes.add(row_hashes(row).item())
        if isinstance(each.subject, List):
            tombstones[each.finding.subject] |= stores.store_of(each.subject).tombstones_of(each.place)
    return Entry(
        request=request.pk,
        by=request.owner.get_username(),
        at=timezone.now(),
        secret=secret,
        marks={mark_of(secret, each) for each in hashes if each},
        erased_from={each.finding.subject for each in erased},
        spared={
            (each["subject"], each["key"]) for at, each in enumerate(request.findings) if at not in numbers
        },
        tombstones=tombstones,
    )


def write(entry: Entry) -> None:
    """Store an entry, unless its request has a whole one. The first was made from the latest rows."""
    name = f"{FOLDER}/{entry.request}.json"
    if default_storage.exists(name):
        with suppress(InputError):
            _read(name)
            return
        default_storage.delete(name)
    try:
        storage.save(name, ContentFile(entry.model_dump_json().encode()))
    except OSError:
        default_storage.delete(name)  # Half an entry would stop every restore.
        raise


def file_names() -> list[str]:
    with suppress(FileNotFoundError):
        return [f"{FOLDER}/{name}" for name in sorted(default_storage.listdir(FOLDER)[1])]
    return []


def entries() -> Iterator[Entry]:
    return map(_read, file_names())


def _read(name: str) -> Entry:
    with storage.open_file(name) as file:
        return parse(file.read(), name)


def parse(content: bytes, name: str) -> Entry:
    try:
        return Entry.model_validate_json(content)
    except ValidationError:
        raise InputError(f"The erasure log's file {name} is damaged, or is from a later release.") from None
