"""Telling another spelling of a value from another value.

The standard forms that rows are matched by drop real differences too, such as Miss and Mrs, Ltd and plc, or
A+ and A-. So only the column types that keep the meaning take theirs here. The rest ignore just capitals and
spacing.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import packed
from linkwright.core.scope import Scope
from linkwright.merge import opt_outs
from linkwright.merge.columns import MergedColumn
from linkwright.schema import COLUMN_TYPES
from linkwright.tables.cells import blanks, text
from linkwright.text import dates
from linkwright.text.folding import fold_all


def meanings(cells: pa.Array, kind: str | None, date_order: dates.Order | None = None) -> pa.Array:
    """Return, for each `large_string` cell, a text that all spellings of its value share.

    `kind` is the name of the cells' column type, where that is known.
    """
    column_type = COLUMN_TYPES[kind] if kind else None
    if column_type and column_type.is_date:
        forms = dates.standardise(cells, date_order)
    elif column_type and column_type.names_person:
        forms = fold_all(cells)
    elif column_type and column_type.is_lossless:
        forms = column_type.standardise(cells)
    else:
        forms = blanks(len(cells))
    has_no_form = pc.equal(forms, "")
    if column_type and column_type.lossy_pattern:
        has_no_form = pc.or_(has_no_form, pc.match_substring_regex(cells, column_type.lossy_pattern))
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.utf8_lower(cells.filter(has_no_form))))
    return pc.replace_with_mask(forms, has_no_form, pc.binary_join(words, text(" ")))


def value_codes(column: MergedColumn, written: pa.ChunkedArray, rows: np.ndarray, scope: Scope) -> np.ndarray:
    """Return a number for each of these rows of a column, equal where their cells spell one value."""
    if not len(rows):
        return np.empty(0, np.int32)
    cells = written.take(rows).combine_chunks()
    if column.type and column.type.is_date:
        # Each source has its own order of day and month.
        orders = [dates.tell_order(own)[0] for own in scope.split(written)]
        by_order = {order: meanings(cells, column.kind, order) for order in set(orders)}
        forms = pc.choose(scope.source[rows], *(by_order[order] for order in orders))
    else:
        forms = meanings(cells, column.kind)
    if column.rule.rule in opt_outs.CAUTIOUS_RULES:
        answers = opt_outs.plain_answers(cells)
        forms = pc.if_else(answers == opt_outs.YES, text("yes"), forms)
        forms = pc.if_else(answers == opt_outs.NO, text("no"), forms)
    return forms.dictionary_encode().indices.to_numpy()


def lost_zeros(cells: pa.Array, entity: np.ndarray) -> np.ndarray:
    """Return which cells another cell of the same entity repeats with more leading zeros."""
    without_zeros = pc.utf8_ltrim(cells, "0").dictionary_encode().indices.to_numpy()
    group = np.unique(packed(entity, without_zeros), return_inverse=True)[1]
    length, longest = pc.binary_length(cells).to_numpy(), np.zeros(len(cells), np.int64)
    np.maximum.at(longest, group, length)
    return (length > 0) & (length < longest[group])
