"""Standard forms of identifiers."""

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.patterns import replace_pattern

_BEFORE_DOI = r"^\s*(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi\b)"


def standardise_code(values: pa.Array) -> pa.Array:
    """Return the letters and digits, without leading zeros, which spreadsheets drop, or their added ".0".

    A DOI is the same with or without the address of its resolver.
    """
    bare = replace_pattern(pc.utf8_lower(unrounded(values)), rf"{_BEFORE_DOI}|\.0$|[^\pL\pN]+", "")
    return pc.utf8_ltrim(bare, "0")


def unrounded(values: pa.Array) -> pa.Array:
    """Return "" for a number that a spreadsheet rounded to 5.03E+09, and the digits of one that kept them."""
    if not pc.any(pc.match_substring(values, "+")).as_py():
        return values
    return replace_pattern(values, r"^\d(?:[.,]\d{1,5})?[eE]\+\d+$|[eE]\+\d+$", "")
