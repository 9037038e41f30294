"""Placeholders among cells as the user wrote them, which rules and the merged list must pass over."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema import plain_type, type_named
from linkwright.schema.column_type import NULL_MARKS
from linkwright.schema.meanings import Meaning
from linkwright.text.patterns import is_among, matching

# Standardising all the values of a long list would take seconds, and a placeholder is among its commonest.
MAX_STANDARDISED = 500
PLACEHOLDER_NAMES = ("john doe", "jane doe", "test test", "test patient", "test user")
_FILLERS = " -.?_*/#()[]<>"
# These are real values in a column such as "Status", and placeholders where a number belongs.
_AWAITED = (
    "pending", "applied", "applied for", "awaiting", "requested", "exempt", "on file", "tba", "foreign",
)  # fmt: skip
# For text whose letters are all written as "a". Each class of all letters takes a millisecond to compile.
_LONG_NUMBER = r"^a{0,3}([^a]*\d){5}[^a]*a?$"


def written_placeholders(
    values: pa.Array, type_name: str | None, counts: np.ndarray | None = None
) -> np.ndarray:
    """Return which of a column's distinct values, as the user wrote them, are empty or placeholders.

    `counts` says how many rows hold each. Given those, only the commonest are standardised.
    """
    kind = type_named(type_name)
    # Words are looked for as written, since a date or a phone number loses them in standardising.
    bare = pc.utf8_trim(pc.utf8_trim_whitespace(values), _FILLERS)
    words = pc.replace_substring(pc.ascii_lower(bare), "/", " ")
    found = (kind if kind.role in ("given", "surname") else plain_type()).is_placeholder(words)
    found |= is_among(bare, [*NULL_MARKS, ""])
    if kind.is_code:
        found |= is_among(words, _AWAITED)

    others = bare.filter(~found)[:MAX_STANDARDISED]
    rows = np.ones(len(others)) if counts is None else counts[~found][:MAX_STANDARDISED]
    shapes = pc.replace_substring_regex(others, r"\pL", "a")
    is_long_number = matching(shapes, _LONG_NUMBER)
    # Most of the values are long numbers, and at least one row in 200 holds one.
    mostly_numbers = 2 * is_long_number.sum() > len(others) and 200 * rows[is_long_number].sum() > rows.sum()
    if mostly_numbers and not kind.is_number:
        # Among long numbers, no word is a value, and nor is a row of zeros.
        found |= ~matching(bare, r"[^\PN0]")

    tested = np.ones(len(values), bool)
    if counts is not None and kind.meaning is not Meaning.BIRTH_DATE:  # There are few enough of those.
        tested = counts > np.sort(counts)[::-1][MAX_STANDARDISED:].max(initial=0)
    standard = kind.standard_forms(values.filter(tested))
    found[tested] |= kind.is_placeholder(standard)
    if kind.meaning is Meaning.FULL_NAME:
        found[tested] |= is_among(standard, PLACEHOLDER_NAMES)
    if kind.is_code:
        found[tested] |= is_among(standard, [""])
    return found
