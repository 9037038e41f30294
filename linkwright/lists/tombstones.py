"""Keyed hashes of erased records, which keep those from being loaded again."""

import hmac

import numpy as np
from sqlalchemy import select

from linkwright.lists import sql
from linkwright.lists.answers import RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.records import Records
from linkwright.lists.state import State

_mark = sql.tombstones.c.mark
_ANY, _AMONG = select(_mark).limit(1), select(_mark).where(sql.among(_mark))


def bury(state: State, names: set[RecordName], records: Records) -> None:
    """Keep out these ids, and any row with just the cells of one of these records."""
    marks = {*_of_names(state, list(names)), *_of_contents(state, records)} - {""}
    marks -= {row.mark for row in for_each(state.connection, _AMONG, marks)}
    if marks:
        state.connection.execute(sql.tombstones.insert(), [{"mark": mark} for mark in sorted(marks)])


def are_buried(state: State, records: Records) -> np.ndarray:
    if not len(records) or state.connection.scalar(_ANY) is None:
        return np.zeros(len(records), bool)
    by_name, by_content = _of_names(state, records.names), _of_contents(state, records)
    found = {row.mark for row in for_each(state.connection, _AMONG, {*by_name, *by_content})}
    return np.array([not found.isdisjoint(marks) for marks in zip(by_name, by_content, strict=True)])


def _of_names(state: State, names: list[RecordName]) -> list[str]:
    return [_keyed(state, f"{source}\0{own_id}") for source, own_id in names]


def _of_contents(state: State, records: Records) -> list[str]:
    """A blank row is nobody's, and has no mark."""
    return [_keyed(state, str(content)) if content else "" for content in records.contents.tolist()]


def _keyed(state: State, message: str) -> str:
    return hmac.digest(state.counters.secret.encode(), message.encode(), "sha256")[:16].hex()
