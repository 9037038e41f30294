"""Cells of the merged list that someone has typed over."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.merge import opt_outs
from linkwright.merge.survivorship import Filled
from linkwright.tables.cells import TEXT, is_filled, whole


def with_edits(filled: Filled, values: Mapping[int, str]) -> Filled:
    """Return the column with these entities' cells replaced. No edit lifts an opt-out that a row holds."""
    entities = np.array(sorted(values), np.int64)
    new = pa.array([values[entity] for entity in entities.tolist()], TEXT)
    old = whole(filled.cells.take(entities))
    allowed = ~opt_outs.lifts_opt_out(old, new, filled.column.rule.rule)
    entities, new, old = entities[allowed], new.filter(allowed), old.filter(allowed)
    is_edited = np.zeros(len(filled.cells), bool)
    is_edited[entities] = True
    cells = pc.replace_with_mask(whole(filled.cells), is_edited, new)
    is_replaced = is_filled(old) & pc.not_equal(old, new).to_numpy(False)
    lost = filled.lost
    if filled.all_sources is None:
        lost = np.union1d(lost, filled.source[entities[is_replaced]])
    return replace(filled, cells=pa.chunked_array([cells]), lost=lost, is_edited=is_edited)
