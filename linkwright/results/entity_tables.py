"""Tables with a line per entity, or per cell of the merged list."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.spill import taken
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import LINK
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.merge.survivorship import FilledColumn
from linkwright.results.pair_tables import review_columns
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import concatenated, text

EDITED = "edited by hand"  # In place of the rows that a cell came from.


def latest_reviews(decided: Decided) -> np.ndarray:
    """Return, for each row, the position of the latest decision that holds about it, or -1."""
    latest = np.full(len(decided.entity), -1)
    reviewed = np.flatnonzero(decided.review >= 0)
    for rows in (decided.left, decided.right):
        np.maximum.at(latest, rows[reviewed], decided.review[reviewed])
    return latest


def entities_table(inputs: Inputs, decided: Decided, entity_ids: pa.Array) -> pa.Table:
    columns = {
        "source": inputs.letters(),
        "id": inputs.ids,
        "entity_id": taken(entity_ids, decided.entity),
    }
    reviewed = review_columns(inputs.reviews, latest_reviews(decided))
    return pa.table(columns | reviewed | {"#entity": decided.entity, "#key": decided.keys})


def members_table(inputs: Inputs, decided: Decided, entity_ids: pa.Array) -> pa.Table:
    """Return each entity's size, rows and weakest link. A link that a reviewer confirmed is certain."""
    inside = (decided.decision == LINK) & (decided.entity[decided.left] == decided.entity[decided.right])
    left, right = decided.left[inside], decided.right[inside]
    score = np.where(inputs.same.contains(left, right), 1, decided.score[inside])
    weakest = np.ones(len(entity_ids))
    np.fmin.at(weakest, decided.entity[left], score)
    rows = np.argsort(decided.entity, kind="stable").astype(np.int32)
    columns = {
        "entity_id": entity_ids,
        "entity": np.arange(len(entity_ids), dtype=np.int32),
        "size": decided.sizes,
        "weakest": pa.array(weakest, mask=decided.sizes == 1),
        "rows": pa.ListArray.from_arrays(np.append(decided.starts, len(rows)).astype(np.int32), rows),
    }
    return pa.table(columns)


def browsing_order(members: pa.Table, *, shakiest: bool) -> pa.Table:
    """Return the entities of several rows, with the largest first, or those with the weakest link."""
    keys = [("size", "descending"), ("weakest", "ascending")]
    return members.filter(members["size"].to_numpy() > 1).sort_by(keys[::-1] if shakiest else keys)


def merged_table(
    inputs: Inputs, decided: Decided, entity_ids: pa.Array, filled: list[FilledColumn]
) -> pa.Table:
    columns = {"entity_id": entity_ids} | {each.column.name: each.cells for each in filled}
    if inputs.reviews.decisions:
        latest = np.maximum.reduceat(latest_reviews(decided)[decided.members], decided.starts)
        suffix = _review_suffix(columns)
        for name, cells in review_columns(inputs.reviews, latest).items():
            columns[name + suffix] = pc.if_else(latest >= 0, cells, columns.get(name + suffix, cells))
    return pa.table(columns)


def _review_suffix(columns: dict[str, pa.Array]) -> str:
    """Return the suffix that keeps the review columns off a user's own. An earlier job's are reused."""
    suffix = ""
    while True:
        by, at = (columns.get(name + suffix) for name in ("reviewed_by", "reviewed_at"))
        if by is None and at is None:
            return suffix
        if by is not None and at is not None:
            stamped = pc.match_substring_regex(at, r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
            if pc.all(pc.or_(stamped, pc.and_(pc.equal(at, ""), pc.equal(by, "")))).as_py():
                return suffix
        suffix += "_linked"


def sources_table(inputs: Inputs, entity_ids: pa.Array, filled: list[FilledColumn]) -> pa.Table:
    """Return the merged list with each filled cell replaced by its rows, written as in `a:ID`."""
    names = concatenated(inputs.letters(), ":", inputs.ids)

    def named(each: FilledColumn) -> pa.Array:
        if (rows := each.all_sources) is None:
            found = names.take(each.source)
        else:
            lists = pa.LargeListArray.from_arrays(rows.offsets, names.take(rows.values))
            found = pc.binary_join(lists, text(SEPARATOR))
        found = pc.if_else(pc.equal(each.cells, ""), "", found)
        return found if each.is_edited is None else pc.if_else(each.is_edited, EDITED, found)

    return pa.table({"entity_id": entity_ids} | {each.column.name: named(each) for each in filled})


def lost_table(
    inputs: Inputs, decided: Decided, entity_ids: pa.Array, filled: list[FilledColumn]
) -> pa.Table:
    """Return the values that the merged list left out, in its order."""
    parts = []
    for each in filled:
        entity = decided.entity[each.lost]
        columns = {
            "entity_id": entity_ids.take(entity),
            "column": pa.repeat(text(each.column.name), len(entity)),
            "kept": each.cells.take(entity),
            "lost": each.written.take(each.lost),
            "source": inputs.letters(each.lost),
            "id": inputs.ids.take(each.lost),
        }
        parts.append(pa.table(columns | {"#entity": entity}))
    return pa.concat_tables(parts).sort_by("#entity")
