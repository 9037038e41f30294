"""The merge rule `keep-all`: every distinct value of an entity, each with the row that it came from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each, packed
from linkwright.core.scope import Scope
from linkwright.decide.classify import Decided
from linkwright.merge.columns import MergedColumn
from linkwright.merge.equivalence import lost_zeros, value_codes
from linkwright.tables.cells import is_filled, lists_by_group, text

SEPARATOR = " | "
_BETWEEN_VALUES = r" \| | ::: "  # The second is that of Google's contacts.


class DistinctValues(NamedTuple):
    cells: pa.Array  # For each entity.
    sources: pa.LargeListArray  # For each entity, the row of each value in its cell.
    lost: np.ndarray  # The rows whose value was left out.


def distinct_values(
    column: MergedColumn, slots: list[pa.ChunkedArray], decided: Decided, scope: Scope
) -> list[DistinctValues]:
    """Fill one column, or several that are `slots` of one list, as "Phone 1" and "Phone 2" are.

    A value is listed once however it is spelt, and a placeholder only where there is nothing else. A cell
    that an earlier merge joined counts as its values. Those of earlier sources come first, so an update only
    ever adds to the end.
    """
    rows, slot = np.tile(decided.members, len(slots)), np.repeat(np.arange(len(slots)), scope.rows)
    by_source = np.argsort(scope.source[rows], kind="stable")
    written = pa.chunked_array([chunk for each in slots for chunk in each.chunks])
    cells = written.take((slot * scope.rows + rows)[by_source]).combine_chunks()
    lists = pc.split_pattern_regex(cells, _BETWEEN_VALUES)
    # From here on each array has an item for each value in a cell. An empty cell holds one empty value.
    values, of_cell = lists.flatten(), by_source[pc.list_parent_indices(lists).to_numpy()]
    row, slot = rows[of_cell], slot[of_cell]
    entity = decided.entity[row].astype(np.int64)
    encoded = values.dictionary_encode()
    spelling = encoded.indices.to_numpy()
    filled, real = is_filled(pc.utf8_trim_whitespace(values)), column.is_real(encoded)
    value = spelling
    if not column.holds_ids:
        of_values = replace(scope, sizes=tuple(np.bincount(scope.source[row]).tolist()))
        value = value_codes(column, pa.chunked_array([values]), np.arange(len(values)), of_values)

    # An entity's placeholders and empty values all compete for one place, which it needs if none is real.
    kept = first_of_each(packed(entity, np.where(real, value + 1, 0)), filled, ~lost_zeros(values, entity))
    has_real_value = np.bincount(entity, real) > 0
    kept = kept[real[kept] | ~has_real_value[entity[kept]]]
    kept = kept[np.lexsort((kept, entity[kept]))]

    spelt = packed(entity, spelling)
    is_lost = filled & ~np.isin(spelt, spelt[kept])

    placed, found = _spread(entity[kept], slot[kept], len(slots)), []
    for number in range(len(slots)):
        own = kept[placed == number]
        sources = lists_by_group(row[own], entity[own], len(decided.sizes))
        joined = pc.binary_join(lists_by_group(values.take(own), entity[own], len(sources)), text(SEPARATOR))
        found.append(DistinctValues(joined, sources, np.unique(row[is_lost & (slot == number)])))
    return found


def _spread(entity: np.ndarray, slot: np.ndarray, slots: int) -> np.ndarray:
    """Return each value's slot. One whose own is taken moves to a free one, while its entity has any.

    `entity` is in ascending order.
    """
    cells, firsts = np.unique(entity * slots + slot, return_index=True)
    crowded = np.delete(np.arange(len(entity)), firsts)
    free = np.setdiff1d((np.unique(entity[crowded])[:, None] * slots + np.arange(slots)).ravel(), cells)
    own = entity[crowded]
    # An entity's nth crowded value takes its nth free slot.
    at = np.searchsorted(free, own * slots) + np.arange(len(own)) - np.searchsorted(own, own)
    moves = at < np.searchsorted(free, (own + 1) * slots)
    placed = slot.copy()
    placed[crowded[moves]] = free[at[moves]] % slots
    return placed
