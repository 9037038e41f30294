"""A birth or baptism in one source against a marriage, death or burial in another.

Such dates are never the same, so they are compared by the age that they imply.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.levels.comparison import (
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    PART,
    SWAPPED,
    VARIANT,
    CompareCodes,
    ComparedValues,
    Comparison,
    outcomes_of,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.schema.column_type import ColumnType, no_parts
from linkwright.schema.sample import Sample, header_words
from linkwright.schema.types.date import BIRTH_DATE, DATE
from linkwright.spec import SourceColumn
from linkwright.tables.cells import text
from linkwright.text import dates
from linkwright.text.patterns import matching

_FIRST_EVENT = BIRTH_DATE.header + r"|\bbapt|christen|\b(ge)?(tauf|doop)"
_LATER_EVENT = r"\b(died|death|dod|deceased|buri(ed|al)|marri(ed|age)|wedding|deces)\b|sterbe|begra|heirat"
_MARKS = {"+": _LATER_EVENT, "-": _FIRST_EVENT}  # One ends each standard form, if the header tells which.
_AGES = (0, 1, 5, 15, 45, 110)  # In years. These part the levels.
_LEVEL_OF_AGE = np.array([DIFFERENT, PART, INITIAL, VARIANT, CLOSE, SWAPPED, DIFFERENT], np.uint8)


def _spans_life(kind: ColumnType, samples: list[Sample]) -> bool:
    """Return whether one source's dates are of births or baptisms, and another's of a later event."""
    first = {each.header for each in samples if each.is_headed(_FIRST_EVENT)}
    later = {each.header for each in samples if each.is_headed(_LATER_EVENT)}
    return kind.is_date and bool(first - later) and bool(later - first)


def _parse(cells: pa.Array, column: SourceColumn) -> pa.Array:
    digits = dates.standardise(cells, column.date_order)
    header = header_words(" ".join(column.names))
    mark = next((mark for mark, event in _MARKS.items() if re.search(event, header)), "")
    is_usable = matching(digits, r"^[12]\d{7}$") & ~DATE.is_placeholder(digits)
    return pc.if_else(is_usable, pc.binary_join_element_wise(digits, text(mark), text("")), text(""))


def _prepare(values: ComparedValues) -> CompareCodes:
    written = values.strings.arrow()
    is_later, is_first = (pc.ends_with(written, mark).to_numpy(zero_copy_only=False) for mark in _MARKS)
    event = is_later.astype(np.int8) - is_first
    digits = pc.utf8_lpad(pc.utf8_slice_codeunits(written, 0, 6), 1, "0")
    year, month = np.divmod(digits.cast(pa.int64()).to_numpy(), 100)
    # A year alone allows any month, so the later event is put at its end.
    months = 12 * year + np.where(is_later & (month == 0), 12, month)

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        years, order = (months[y] - months[x]) / 12, np.sign(event[y] - event[x])
        levels = _LEVEL_OF_AGE[np.searchsorted(_AGES, np.where(order, order * years, abs(years)), "right")]
        # Two baptisms are two children, as when a dead child's name is given again.
        levels[(event[x] * event[y] > 0) & (years != 0)] = DIFFERENT
        return outcomes_of(levels, x, y)

    return compare


LIFESPAN = ColumnType(
    name="lifespan",
    title="Birth against a later event",
    role="birth",
    form="date",
    rank=95,
    relates=_spans_life,
    parse=_parse,
    standardise=lambda digits: digits,
    blocking_parts=no_parts,
    comparison=Comparison(
        {
            EXACT: Level("same", 0.01, 1e-4, 2),
            PART: Level("within a year", 0.2, 0.015),
            INITIAL: Level("1 to 5 years later", 0.15, 0.05),
            VARIANT: Level("5 to 15 years later", 0.1, 0.1),
            CLOSE: Level("15 to 45 years later", 0.3, 0.2),
            SWAPPED: Level("over 45 years later", 0.24, 0.1),
            DIFFERENT: Level("not within one life", 0.002, 0.5),
        },
        _prepare,
        term_frequencies=False,
    ),
)
