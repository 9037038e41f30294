"""Keyed hashes of erased records, which keep those from being loaded again."""

import hmac
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection, select

from linkwright.lists import sql
from linkwright.lists.answers import RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.personal_keys import personal_keys
from linkwright.lists.records import Records
from linkwright.lists.settings import Settings
from linkwright.lists.state import State
from linkwright.sources.fingerprints import hash_cells
from linkwright.tables.cells import TEXT, whole

_MIN_WORDS = 6
# A mark starts with so many of its hash's bits. Of many rows, only those that fit one need their keyed hash.
_PLAIN_BITS, _MANY_ROWS = 24, 1000
_mark = sql.tombstones.c.mark
_ANY, _AMONG = select(_mark).limit(1), select(_mark).where(sql.among(_mark))


def marks_for(state: State, names: set[RecordName], versions: Iterable[Records]) -> set[str]:
    """Return the marks that keep out these ids, these records' cells and compared words, and their person."""
    settings, hashes = state.settings, [_of_names(list(names))]
    for records in filter(len, versions):
        hashes += [records.contents, _of_words(settings, records)]
        hashes += [
            each for key in personal_keys(records.inputs(settings), settings.spec) for each in key.leaves
        ]
    return {mark_of(state.counters.secret, each) for each in np.concatenate(hashes).tolist() if each}


def store_marks(connection: Connection, marks: Iterable[str]) -> None:
    new = set(marks)
    new -= {row.mark for row in for_each(connection, _AMONG, new)}
    if new:
        connection.execute(sql.tombstones.insert(), [{"mark": mark} for mark in sorted(new)])


def all_marks(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_mark)))


def have_tombstones(state: State, settings: Settings, records: Records, *, are_new: bool) -> np.ndarray:
    """Return which records of one source are kept out. The `settings` have that source.

    Only those that `are_new` go by their personal keys. The others were in the list, as someone else.
    """
    if not len(records) or state.connection.scalar(_ANY) is None:
        return np.zeros(len(records), bool)
    hashes = [_of_names(records.names), records.contents, _of_words(settings, records)]
    if are_new:
        hashes += [
            each for key in personal_keys(records.inputs(settings), settings.spec) for each in key.seeks
        ]
    return np.any([_are_marked(state, each) for each in hashes], axis=0)


def are_erased(state: State, names: list[RecordName]) -> np.ndarray:
    """Return which of these sources' ids have a tombstone."""
    return _are_marked(state, _of_names(names))


def _are_marked(state: State, hashes: np.ndarray) -> np.ndarray:
    possible = hashes[hashes > 0]  # A blank is nobody's, and has no mark.
    if len(possible) > _MANY_ROWS:
        possible = possible[may_be_marked(possible, all_marks(state.connection))]
    by_mark = {mark_of(state.counters.secret, each): each for each in possible.tolist()}
    found = [by_mark[row.mark] for row in for_each(state.connection, _AMONG, by_mark)]
    return np.isin(hashes, np.array(found, np.uint64))


def _of_names(names: list[RecordName]) -> np.ndarray:
    return hash_cells(pa.array([f"{source}\0{own_id}" for source, own_id in names], TEXT), "#name")


def _of_words(settings: Settings, records: Records) -> np.ndarray:
    """Hash the words of the compared cells, whatever their case, order and headers.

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
    return np.concatenate(hashes)


def mark_of(secret: str, value: int) -> str:
    """Return the mark of a 64-bit hash: its first bits, and its HMAC under the `secret`."""
    keyed = hmac.digest(secret.encode(), value.to_bytes(8), "sha256")
    return f"{value >> (64 - _PLAIN_BITS):x}:{keyed[:16].hex()}"


def may_be_marked(hashes: np.ndarray, marks: Iterable[str]) -> np.ndarray:
    """Return which hashes start as one of the marks does."""
    starts = [int(mark.partition(":")[0], 16) for mark in marks]
    return np.isin(hashes >> np.uint64(64 - _PLAIN_BITS), np.array(starts, np.uint64))
