"""The input rows again, sorted by what became of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each
from linkwright.core.scope import Scope
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import LINK, REVIEW
from linkwright.merge.equivalence import value_codes
from linkwright.merge.layout import ENTITY_ID
from linkwright.merge.survivorship import FilledColumn
from linkwright.results.entity_tables import latest_reviews
from linkwright.results.pair_tables import review_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import blanks, text
from linkwright.tables.column_names import distinct_names
from linkwright.tables.table import Table

CHANGES = ("added", "matched", "changed", "differs", "review", "merged", "unseen")


def unmatched(inputs: Inputs, decided: Decided) -> np.ndarray:
    """Return whether each row has no partner. With several sources, only one in another source counts."""
    linked = decided.decision == LINK
    if len(inputs.tables) == 1:
        matched = decided.sizes[decided.entity] > 1
    else:
        linked &= _across(inputs, decided)
        counts = inputs.scope.counts(decided.entity, len(decided.sizes))
        matched = (np.count_nonzero(counts, axis=0) > 1)[decided.entity]
    matched[decided.left[linked]] = matched[decided.right[linked]] = True
    return ~matched


def original_table(table: Table, entity_ids: pa.Array) -> pa.Table:
    """Return one source's rows and columns as they were read, and then each row's entity id."""
    [name] = distinct_names([ENTITY_ID], table.columns, "_linked")
    return table.cells.append_column(name, entity_ids)


def attached_table(inputs: Inputs, decided: Decided, entity_ids: pa.Array) -> pa.Table:
    """Return every row of A once, with the columns of its best link in B, so that sums over A stay right."""
    first, second = inputs.tables[:2]
    rows_a = inputs.scope.sizes[0]
    links = np.flatnonzero((decided.decision == LINK) & _across(inputs, decided))
    left, right = decided.left[links], decided.right[links]
    confirmed, together = inputs.same.contains(left, right), decided.entity[left] == decided.entity[right]
    order = np.lexsort((decided.rank[right], -decided.score[links], ~together, ~confirmed))
    best = links[order[first_of_each(left[order])]]
    # A row can share its entity with a row of B that it was never compared with.
    in_entity = np.full(len(entity_ids), -1)
    members_b = decided.members[decided.members >= rows_a]
    in_entity[decided.entity[members_b]] = members_b
    partner, score = in_entity[decided.entity[:rows_a]], np.full(rows_a, np.nan)
    partner[decided.left[best]], score[decided.left[best]] = decided.right[best], decided.score[best]

    from_b = second.cells.take(pa.array(partner - rows_a, mask=partner < 0))
    own = {
        "entity_id": entity_ids.take(decided.entity[:rows_a]),
        "score": pa.array(score.round(6), from_pandas=True),
        "partners": np.maximum(np.bincount(left, minlength=rows_a), partner >= 0),
    } | review_columns(inputs.reviews, latest_reviews(decided)[:rows_a])
    names = first.columns + distinct_names(second.columns, first.columns, "_b")
    names += distinct_names(own, names, "_linked")
    return pa.table([*first.cells.columns, *(c.fill_null("") for c in from_b.columns), *own.values()], names)


def changes_table(
    inputs: Inputs, spec: Spec, decided: Decided, entity_ids: pa.Array, filled: list[FilledColumn]
) -> pa.Table:
    """Return an update's report. A new row is added, matched or held for review, and may change values."""
    entity, rows_a = decided.entity, inputs.scope.sizes[0]
    masters, new = np.arange(rows_a), np.arange(rows_a, inputs.scope.rows)
    retired = np.zeros(rows_a, bool)
    if spec.id_a:
        retired = pc.not_equal(inputs.ids[:rows_a], entity_ids.take(entity[:rows_a])).to_numpy(False)
    master = np.full(len(entity_ids), -1)
    master[entity[masters[~retired]]] = masters[~retired]
    matched = new[master[entity[new]] >= 0]
    held = np.setdiff1d(decided.right[(decided.decision == REVIEW) & _across(inputs, decided)], matched)

    def lines(change: str, rows: np.ndarray, **cells: pa.Array) -> pa.Table:
        kind = pa.repeat(text(change), len(rows))
        start = {"change": kind, "entity_id": entity_ids.take(entity[rows]), "id": inputs.ids.take(rows)}
        values = dict.fromkeys(("column", "old", "new", "kept"), blanks(len(rows))) | cells
        return pa.table(start | values | {"#row": rows.astype(np.int32)})

    parts = [lines("added", np.setdiff1d(new, np.r_[matched, held])), lines("matched", matched)]
    columns = [each for each in filled if each.column.names[0] and each.column.names[1] != (spec.id_b,)]

    def cell_lines(
        change: str, each: FilledColumn, rows: np.ndarray, old: pa.Array, offered: pa.Array
    ) -> pa.Table:
        name = pa.repeat(text(each.column.name), len(rows))
        return lines(change, rows, column=name, old=old, new=offered, kept=each.cells.take(entity[rows]))

    parts += [cell_lines("changed", each, *_changed(each, master)) for each in columns]
    for each in columns:
        not_taken = _not_taken(each, master[entity[matched]], matched, entity, inputs.scope)
        parts.append(cell_lines("differs", each, *not_taken))
    unseen = masters[~np.isin(entity[:rows_a], entity[new]) & ~retired]
    parts += [lines("review", held), lines("merged", masters[retired]), lines("unseen", unseen)]
    return pa.concat_tables(parts)


def _changed(filled: FilledColumn, master: np.ndarray) -> tuple[np.ndarray, pa.Array, pa.Array]:
    """Return the source row, old value and new value of each master cell that now holds something else.

    `master` is each entity's master row, or -1.
    """
    entities = np.flatnonzero(master >= 0)
    old = filled.written.take(master[entities])
    new = filled.cells.take(entities)
    differs = pc.not_equal(pc.utf8_trim_whitespace(old), pc.utf8_trim_whitespace(new)).to_numpy()
    rows = filled.source[entities[differs]]
    return rows, old.filter(differs), filled.written.take(rows)


def _not_taken(
    filled: FilledColumn, masters: np.ndarray, new: np.ndarray, entity: np.ndarray, scope: Scope
) -> tuple[np.ndarray, pa.Array, pa.Array]:
    """Return the new rows whose value is neither their master's nor kept, and those two rows' values.

    An empty cell or another spelling of either value doesn't count.
    """
    lost = np.isin(new, filled.lost)
    masters, new = masters[lost], new[lost]
    compared = np.r_[masters, new, filled.source[entity[new]]]
    old, offered, kept = np.split(value_codes(filled.column, filled.written, compared, scope), 3)
    differs = (offered != old) & (offered != kept)
    return new[differs], filled.written.take(masters[differs]), filled.written.take(new[differs])


def _across(inputs: Inputs, decided: Decided) -> np.ndarray:
    """Return whether each pair's rows are from different sources."""
    return inputs.scope.source[decided.left] != inputs.scope.source[decided.right]
