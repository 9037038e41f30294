"""Standard forms of e-mail addresses and phone numbers. A cell's several values are parted by spaces."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT, concatenated
from linkwright.text.folding import Change, change_either, change_where, map_values, rejoin
from linkwright.text.patterns import has_pattern, replace_pattern
from linkwright.text.phones import national_numbers

_EMAIL = re.compile(r"(?<![^\s,;:|/<>\"()])[^\s,;:|/<>\"()@]+@[^\s,;:|/<>\"()@]+")
_BETWEEN_PHONES = re.compile(r"[;,|/&\n]|:::|\b(?:or|and)\b|(?<=\d) +(?=\+)")
# A shorter piece belongs to its neighbour, as the area code does in 030/1234567.
_MIN_PHONE_DIGITS = 7
_ONE = pa.scalar(1)  # Arrow is slow to find the type of a plain number.


def standardise_email(values: pa.Array) -> pa.Array:
    """Return each mailbox without its display name, its +tag, or the dots that Gmail ignores."""
    has_several = pc.greater(pc.count_substring(values, "@"), _ONE)
    return _each_of_several(values, has_several, _EMAIL.findall, _mailboxes)


def _mailboxes(values: pa.Array) -> pa.Array:
    bare = replace_pattern(pc.utf8_lower(values), r"^.*<|>\s*$|^mailto:|\s+|\+[^@]*", "")

    def without_dots(at_gmail: pa.Array) -> pa.Array:
        return concatenated(replace_pattern(at_gmail, r"\.|@.*", ""), "@gmail.com")

    is_gmail = pc.or_(pc.ends_with(bare, "@gmail.com"), pc.ends_with(bare, "@googlemail.com"))
    return change_where(bare, is_gmail, without_dots)


def standardise_phone(values: pa.Array) -> pa.Array:
    """Return the national number with its area code, the same with or without a country or trunk code."""
    is_parted = has_pattern(values, r"\d.*([;,|/&\n+]|:::|or|and).*\d")
    return _each_of_several(values, is_parted, _phones_in, national_numbers)


def _phones_in(cell: str) -> list[str]:
    pieces = _BETWEEN_PHONES.split(cell)
    phones = [piece.strip() for piece in pieces if sum(map(str.isdigit, piece)) >= _MIN_PHONE_DIGITS]
    return phones if len(phones) > 1 else []


def _each_of_several(
    cells: pa.Array,
    suspects: pa.Array,
    split: Callable[[str], list[str]],
    standardise: Change,
) -> pa.Array:
    """Standardise the cells, and each value apart in those `suspects` in which `split` finds any."""

    def several(chosen: pa.Array) -> pa.Array:
        found = pa.array([split(cell) or [cell] for cell in chosen.to_pylist()], pa.list_(TEXT))
        joined = rejoin(found, standardise(found.flatten()))
        return map_values(joined, lambda values: " ".join(sorted(set(values.split()))))

    return change_either(cells, suspects, several, standardise)
