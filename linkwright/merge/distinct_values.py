"""The merge rule `keep-all`: every distinct value of an entity, each with the row that it came from."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each, packed
from linkwright.core.scope import Scope
from linkwright.decide.classify import Decided
from linkwright.merge.columns import MergedColumn
from linkwright.merge.equivalence import lost_zeros, value_codes
from linkwright.tables.cells import is_filled, text

SEPARATOR = " | "


def distinct_values(
    column: MergedColumn, written: pa.ChunkedArray, decided: Decided, scope: Scope
) -> tuple[pa.Array, pa.LargeListArray, np.ndarray]:
    """Return each entity's cell, the row of each value in it, and the rows whose value was left out.

    A value is listed once however it is spelt, and a placeholder only where there is nothing else. A cell
    that an earlier merge joined counts as its values. Those of earlier sources come first, so an update only
    ever adds to the end.
    """
    members = decided.members
    rows = members[np.argsort(scope.source[members], kind="stable")]
    lists = pc.split_pattern(written.take(rows).combine_chunks(), SEPARATOR)
    # From here on each array has an item for each value in a cell. An empty cell holds one empty value.
    values, row = lists.flatten(), rows[pc.list_parent_indices(lists).to_numpy()]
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

    offsets = np.searchsorted(entity[kept], np.arange(len(decided.sizes) + 1))
    cells = pc.binary_join(pa.LargeListArray.from_arrays(offsets, values.take(kept)), text(SEPARATOR))
    spelt = packed(entity, spelling)
    lost = np.unique(row[filled & ~np.isin(spelt, spelt[kept])])
    return cells, pa.LargeListArray.from_arrays(offsets, row[kept]), lost
