"""Hand edits: finding the merged cells that they are about, and typing over those."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import SOURCE_NAMES
from linkwright.merge.columns import MergedColumn
from linkwright.merge.opt_outs import lifts_opt_out
from linkwright.merge.survivorship import FilledColumn
from linkwright.review.row_finder import RowFinder
from linkwright.sources.decisions import RowName
from linkwright.sources.edits import Edit
from linkwright.sources.ids import ANY_SOURCE, find_rows
from linkwright.sources.inputs import Inputs
from linkwright.spec import TOTAL_RULES, Spec
from linkwright.tables.cells import TEXT, is_filled, whole
from linkwright.tables.table import name_key


def edited_entities(inputs: Inputs, spec: Spec, entity: np.ndarray, entity_ids: pa.Array) -> np.ndarray:
    """Return the entity that each of the job's edits is about, or -1. `entity` has that of each row."""
    edits = inputs.edits
    wanted = pa.array([edit.id for edit in edits], TEXT)
    named = np.array([SOURCE_NAMES.index(edit.source) if edit.source else ANY_SOURCE for edit in edits], int)
    rows = find_rows(inputs.ids, inputs.scope, wanted, named, range(len(inputs.tables)))
    names = {
        at: RowName(key=edit.key, source=edit.source, id=edit.id, entity=edit.entity_id)
        for at, edit in enumerate(edits)
        if edit.key and edit.source
    }
    if names:
        finder = RowFinder(inputs, spec, list(names.values()))
        for at, name in names.items():
            row = finder.masters.get(name.entity, finder.rows(name, name)[0])
            rows[at] = -1 if row is None else row
    by_id = pc.index_in(pa.array([edit.entity_id for edit in edits], TEXT), entity_ids).fill_null(-1)
    return np.where(rows >= 0, entity[np.maximum(rows, 0)], by_id.to_numpy())


def are_in_totals(edits: Sequence[Edit], columns: list[MergedColumn], own_keys: np.ndarray) -> np.ndarray:
    """Return which of an update's edits were made to an earlier list's totals, and so are in its master's.

    To make them again would drop what has been added since. An edit of this job's has one of its `own_keys`.
    """
    totals = {
        name_key(each.name) for each in columns if each.follows_master and each.rule.rule in TOTAL_RULES
    }
    is_total = np.array([bool(edit.key) and name_key(edit.column) in totals for edit in edits], bool)
    keys = np.array([int(edit.key[1:] or "0", 16) for edit in edits], np.uint64)
    return is_total & ~np.isin(keys, own_keys)


def edited(filled: list[FilledColumn], edits: Sequence[Edit], entities: np.ndarray) -> list[FilledColumn]:
    """Return the merged list's columns with the latest edit of each cell. `entities` are the edits'."""
    values: dict[str, dict[int, str]] = defaultdict(dict)
    for edit, entity in sorted(zip(edits, entities.tolist(), strict=True), key=lambda pair: pair[0].at):
        if entity >= 0:
            values[name_key(edit.column)][entity] = edit.value
    return [
        _typed_over(each, own) if (own := values.get(name_key(each.column.name))) else each for each in filled
    ]


def _typed_over(filled: FilledColumn, values: Mapping[int, str]) -> FilledColumn:
    """Return the column with these entities' cells replaced. No edit lifts an opt-out that a row holds."""
    entities = np.array(sorted(values), np.int64)
    new = pa.array([values[entity] for entity in entities.tolist()], TEXT)
    old = whole(filled.cells.take(entities))
    allowed = ~lifts_opt_out(old, new, filled.column.rule.rule)
    entities, new, old = entities[allowed], new.filter(allowed), old.filter(allowed)
    is_edited = np.zeros(len(filled.cells), bool)
    is_edited[entities] = True
    cells = pc.replace_with_mask(whole(filled.cells), is_edited, new)
    is_replaced = is_filled(old) & pc.not_equal(old, new).to_numpy(False)
    lost = filled.lost
    if filled.all_sources is None:
        lost = np.union1d(lost, filled.source[entities[is_replaced]])
    return replace(filled, cells=pa.chunked_array([cells]), lost=lost, is_edited=is_edited)


def edit_warnings(filled: list[FilledColumn], edits: Sequence[Edit], entities: np.ndarray) -> list[str]:
    """Say how many edits have no effect, given the columns that `edited` made."""
    by_name = {name_key(each.column.name): each for each in filled}
    absent = refused = 0
    for edit, entity in zip(edits, entities.tolist(), strict=True):
        column = by_name.get(name_key(edit.column))
        if column is None or column.is_edited is None or entity < 0:
            absent += 1
        elif not column.is_edited[entity]:
            refused += 1
    counted = {
        "Hand edits of rows or columns that are not in these files": absent,
        "Hand edits set aside because they would lift an opt-out": refused,
    }
    return [f"{what}: {count:,}." for what, count in counted.items() if count]
