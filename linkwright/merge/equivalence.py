"""Telling another spelling of a value from another value.

The standard forms that rows are matched by drop real differences too, such as Miss and Mrs, Ltd and plc, or
A+ and A-. So only some kinds take theirs here, and the rest ignore just capitals and spacing.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.merge import opt_outs
from linkwright.merge.columns import MergedColumn
from linkwright.schema import COLUMN_TYPES
from linkwright.tables.cells import text
from linkwright.text import dates
from linkwright.text.folding import fold_all


def value_codes(column: MergedColumn, written: pa.ChunkedArray, rows: np.ndarray, scope: Scope) -> np.ndarray:
    """Return a number for each of these rows of a column, equal where their cells spell one value."""
    kind, cells = column.kind, written.take(rows).combine_chunks()
    forms = _standard(kind, cells, written, scope.source[rows], scope) if len(rows) else cells
    plain = pc.equal(forms, "")
    if kind and (says_more := COLUMN_TYPES[kind].says_more):
        plain = pc.or_(plain, pc.match_substring_regex(cells, says_more))
    words_of = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.utf8_lower(cells.filter(plain))))
    forms = pc.replace_with_mask(forms, plain, pc.binary_join(words_of, text(" ")))
    if column.rule.rule in opt_outs.CAUTIOUS_RULES and len(rows):
        answers = opt_outs.plain_answers(cells)
        forms = pc.if_else(answers == opt_outs.YES, text("yes"), forms)
        forms = pc.if_else(answers == opt_outs.NO, text("no"), forms)
    return forms.dictionary_encode().indices.to_numpy()


def _standard(
    kind: str | None, cells: pa.Array, written: pa.ChunkedArray, source: np.ndarray, scope: Scope
) -> pa.Array:
    """Empty where a cell has no standard form."""
    column_type = COLUMN_TYPES[kind or "category"]
    if column_type.order == "date_order":
        # Each file has its own order of day and month.
        orders = [dates.tell_order(written[scope.rows_of(each)])[0] for each in range(len(scope.sizes))]
        by_order = {order: dates.standardise(cells, order) for order in set(orders)}
        return pc.choose(source, *(by_order[order] for order in orders))
    if column_type.names_person:
        return fold_all(cells)
    return column_type.standardise(cells) if column_type.keeps_meaning else pa.repeat(text(""), len(cells))


def lost_zeros(cells: pa.Array, owner: np.ndarray) -> np.ndarray:
    """Which cells another cell of the same owner repeats with more leading zeros."""
    bare = pc.utf8_ltrim(cells, "0").dictionary_encode().indices.to_numpy()
    alike = np.unique(owner << 32 | bare, return_inverse=True)[1]
    length, longest = pc.binary_length(cells).to_numpy(), np.zeros(len(cells), np.int64)
    np.maximum.at(longest, alike, length)
    return (length > 0) & (length < longest[alike])
