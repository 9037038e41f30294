"""Telling another spelling of a value from another value.

The standard forms that rows are matched by drop real differences too, such as Miss and Mrs, Ltd and plc, or
A+ and A-. So only some kinds take theirs here, and the rest ignore just capitals and spacing.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.prepare import dates
from linkwright.prepare.kinds import DATES, KINDS, PERSON_NAMES
from linkwright.prepare.standardise import words

_STANDARDISED = ("address", "place", "region", "postcode", "phone", "identifier")
# What a standard form would lose: a time of day, or an extension.
_SAYS_MORE = {"date": ":", "phone": r"\pL"}


def value_codes(kind: str | None, written: pa.ChunkedArray, rows: np.ndarray, rows_a: int) -> np.ndarray:
    """A number for each of these rows of a column, equal where their cells spell one value."""
    cells = written.take(rows).combine_chunks()
    forms = pc.replace_substring_regex(pc.utf8_trim_whitespace(pc.utf8_lower(cells)), r"\s+", " ")
    if len(rows) and (standard := _standard(kind, cells, written, rows >= rows_a, rows_a)) is not None:
        usable = pc.not_equal(standard, "")
        if kind in _SAYS_MORE:
            usable = pc.and_not(usable, pc.match_substring_regex(cells, _SAYS_MORE[kind]))
        forms = pc.if_else(usable, standard, forms)
    return forms.dictionary_encode().indices.to_numpy()


def _standard(
    kind: str | None, cells: pa.Array, written: pa.ChunkedArray, in_b: np.ndarray, rows_a: int
) -> pa.Array | None:
    if kind in DATES:
        # Each file has its own order of day and month.
        as_a, as_b = (
            dates.standardise(cells, dates.tell_order(side)[0])
            for side in (written[:rows_a], written[rows_a:])
        )
        return pc.if_else(in_b, as_b, as_a)
    if kind in PERSON_NAMES:
        return words(cells)
    return KINDS[kind].standardise(cells) if kind in _STANDARDISED else None


def lost_zeros(cells: pa.Array, owner: np.ndarray) -> np.ndarray:
    """Which cells another cell of the same owner repeats with more leading zeros."""
    bare = pc.utf8_ltrim(cells, "0").dictionary_encode().indices.to_numpy()
    alike = np.unique(owner << 32 | bare, return_inverse=True)[1]
    length, longest = pc.binary_length(cells).to_numpy(), np.zeros(len(cells), np.int64)
    np.maximum.at(longest, alike, length)
    return (length > 0) & (length < longest[alike])
