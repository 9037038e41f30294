"""Entity ids that follow from content, so that neither row order nor other entities change them.

An update keeps the master's ids, and salts the new ones with them. A counter would hand out again the id of
an entity that was merged away or deleted from the master, and avoiding that would need a record of past ids.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from linkwright.core.hashing import mixed
from linkwright.core.spill import stacked_text, taken
from linkwright.decide.classify import Decided
from linkwright.sources.fingerprints import hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# No vowels, so no words. Ten of these give 8 × 10¹⁴ ids.
_SYMBOLS = np.frombuffer(b"0123456789BCDFGHJKLMNPQRSTVWXYZ", np.uint8)
_FIRST_LETTER, _LENGTH, _BASE = ord("E"), 10, np.uint64(len(_SYMBOLS))


def entity_ids(inputs: Inputs, spec: Spec, decided: Decided) -> pa.Array:
    """Return each entity's id. Where master rows were merged, the id that sorts first is kept."""
    has_master_ids = spec.kind == "update" and spec.id_a
    masters = inputs.ids[inputs.scope.rows_of(0)] if has_master_ids else inputs.ids[:0]
    # Entities are numbered by their first row, so those with a master row come first.
    known = int(decided.entity[: len(masters)].max(initial=-1)) + 1
    keeper = np.arange(known)
    if known < len(masters):
        by_id = pc.sort_indices(masters).to_numpy()
        keeper = by_id[np.unique(decided.entity[by_id], return_index=True)[1]]
    founders = decided.members[decided.starts[known:]]
    # Sorting one key that packs rank and place is several times as quick as `np.argsort`.
    order = np.sort(decided.rank[founders].astype(np.int64) << 32 | np.arange(len(founders))).astype(np.int32)
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    fresh = taken(fresh_ids(decided.keys[founders[order]], masters), place)
    return stacked_text([masters.take(keeper), fresh]) if known else fresh


def fresh_ids(keys: np.ndarray, in_use: pa.Array) -> pa.Array:
    """Return an id for each of the ascending keys. Equal keys are told apart by their place."""
    salt, repeats = hash_cells(in_use, "master").sum(), np.flatnonzero(keys[1:] == keys[:-1]) + 1
    hashes = mixed(keys + (mixed(np.zeros(1, np.uint64)) + salt))
    turn = (repeats - np.searchsorted(keys, keys[repeats])).astype(np.uint64)
    hashes[repeats] = mixed(keys[repeats] + mixed(turn) + salt)
    while True:
        numbers = hashes % _BASE**_LENGTH
        ids, ascending = _spelt(numbers), np.sort(numbers)
        clash = np.zeros(len(keys), bool)
        for number in ascending[1:][np.diff(ascending) == 0]:
            clash[np.flatnonzero(numbers == number)[1:]] = True
        if len(in_use):
            clash[pc.index_in(in_use, ids).drop_null().to_numpy()] = True
        if not clash.any():
            return ids
        hashes[clash] = mixed(hashes[clash])


def _spelt(numbers: np.ndarray) -> pa.Array:
    """Write each number in base 31, after the letter E."""
    text = _digits(numbers, _LENGTH)
    offsets = np.arange(len(text) + 1, dtype=np.int64) * (_LENGTH + 1)
    return pa.LargeStringArray.from_buffers(len(text), pa.py_buffer(offsets), pa.py_buffer(text))


@njit(cache=True, nogil=True)
def _digits(numbers: np.ndarray, length: int) -> np.ndarray:
    text = np.full((len(numbers), length + 1), _FIRST_LETTER, np.uint8)
    for at, number in enumerate(numbers):
        for place in range(length, 0, -1):
            text[at, place] = _SYMBOLS[number % _BASE]
            number //= _BASE
    return text
