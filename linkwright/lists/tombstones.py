"""Keyed hashes of erased records, which keep those from being loaded again."""

import hmac
from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc
from sqlalchemy import select

from linkwright.lists import sql
from linkwright.lists.answers import RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.records import Records
from linkwright.lists.settings import Settings
from linkwright.lists.state import State
from linkwright.sources.fingerprints import hash_cells
from linkwright.tables.cells import whole

_MIN_WORDS = 6
_mark = sql.tombstones.c.mark
_ANY, _AMONG = select(_mark).limit(1), select(_mark).where(sql.among(_mark))


def bury(state: State, names: set[RecordName], versions: Iterable[Records]) -> None:
    """Keep out these ids, and any row with just the cells or the compared words of one of these records."""
    marks = set(_of_names(state, list(names)))
    for records in versions:
        marks.update(_of_hashes(state, records.contents), _of_words(state, state.settings, records))
    marks.discard("")
    marks -= {row.mark for row in for_each(state.connection, _AMONG, marks)}
    if marks:
        state.connection.execute(sql.tombstones.insert(), [{"mark": mark} for mark in sorted(marks)])


def are_buried(state: State, settings: Settings, records: Records) -> np.ndarray:
    """Return which records of one source are kept out. The `settings` have that source."""
    if not len(records) or state.connection.scalar(_ANY) is None:
        return np.zeros(len(records), bool)
    kinds = (
        _of_names(state, records.names),
        _of_hashes(state, records.contents),
        _of_words(state, settings, records),
    )
    found = {row.mark for row in for_each(state.connection, _AMONG, set().union(*kinds))}
    return np.array([not found.isdisjoint(marks) for marks in zip(*kinds, strict=True)])


def _of_names(state: State, names: list[RecordName]) -> list[str]:
    return [_keyed(state, f"{source}\0{own_id}") for source, own_id in names]


def _of_words(state: State, settings: Settings, records: Records) -> list[str]:
    """Mark the words of the compared cells, whatever their case, order and headers.

    A few words with no number among them, such as a name and a town, may be a namesake's, and get no mark.
    """
    hashes = []
    for at, table in enumerate(records.tables(settings)):
        total, count = np.zeros(len(table), np.uint64), np.zeros(len(table), np.int64)
        has_number = np.zeros(len(table), bool)
        for name in {name for column in settings.spec.columns for name in column.names_in(at)}:
            cells = whole(table.column(name))
            lists = pc.split_pattern_regex(pc.utf8_lower(cells), r"[^\pL\pN]+")
            words, rows = hash_cells(lists.flatten(), "#word"), pc.list_parent_indices(lists).to_numpy()
            np.add.at(total, rows, words)
            np.add.at(count, rows, words != 0)
            has_number |= pc.match_substring_regex(cells, r"\d").to_numpy(False)
        hashes.append(total * (has_number & (count >= _MIN_WORDS)))
    return _of_hashes(state, np.concatenate(hashes))


def _of_hashes(state: State, hashes: np.ndarray) -> list[str]:
    """A blank row is nobody's, and has no mark."""
    return [_keyed(state, str(content)) if content else "" for content in hashes.tolist()]


def _keyed(state: State, message: str) -> str:
    return hmac.digest(state.counters.secret.encode(), message.encode(), "sha256")[:16].hex()
