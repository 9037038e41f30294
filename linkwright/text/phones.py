"""National phone numbers, as `phonenumbers` reads them.

The library is too slow to parse a million numbers. So it is asked about one made-up number of each shape,
which is a number's length and first digits, and its answer is applied to all the numbers of that shape.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import phonenumbers
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import concatenated
from linkwright.text.codes import unrounded
from linkwright.text.folding import byte_table, change_where, translated
from linkwright.text.patterns import has_pattern, replace_pattern

_DIGITS_AND_PLUS = np.array([byte if byte in b"0123456789+" else 0 for byte in range(256)], np.uint8)
_DIGITS_AS_ONES = byte_table({"0123456789": "1"})
# Digits that follow the number after a word or a sign. The library says whether they are an extension.
_ENDING = r"\d(?P<ending>[^\d\pL#~]*[\pL#~]\D*\d+#?)\s*$"
_MAX_ENDING_CHARACTERS = 16  # The library reads letters as digits, and refuses a number that has too many.
_MAX_NATIONAL_DIGITS = pa.scalar(10)  # A number no longer than this, with no plus sign, is national.
# Nothing in a cell says which country it is from. These are tried for a longer number, in this order, since
# the national form of their numbers has eleven digits and no leading zero.
_REGIONS_OF_LONG_NUMBERS = ("US", "RU", "BR")
# The first digits in a shape. They hold a country code or a trunk prefix, and the area code's start.
_INTERNATIONAL_START, _UNMARKED_START = 5, 4
_FILLER = "23456789" * 3  # Longer than any phone number, so that a longer run of digits is left whole.
_MAX_SHAPES = 50_000


def national_numbers(values: pa.Array) -> pa.Array:
    """Return each number without its country code, trunk prefix, leading zeros and extension.

    Spreadsheets drop the plus sign, so a number of over ten digits may start with a country code. A national
    number that is as long is shortened in the same way, or it would differ from itself written alone.
    """
    values = unrounded(values)
    values = change_where(values, has_pattern(values, r"[\pL#~]|\.0$"), _without_endings)
    written = translated(values, _DIGITS_AND_PLUS)
    is_international = has_pattern(written, r"^(\+|00)[1-9]")
    digits = pc.utf8_ltrim(pc.replace_substring(written, "+", ""), "0")
    without_code = partial(_without_prefixes, start=_INTERNATIONAL_START, prefix_length=_international_prefix)
    return _shortened(change_where(digits, is_international, without_code))


def as_digits(written: str) -> str:
    """Return a number's digits, in the E.164 form if it starts with a plus sign, or else ""."""
    written = written.strip().removesuffix(".0")
    # Digits alone would lose an extension or a note, such as "evenings".
    if not re.fullmatch(r"\+?[\d\s()./-]{5,30}", written):
        return ""
    if not written.startswith("+"):
        return phonenumbers.normalize_digits_only(written)
    number = _parsed(written)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if number else ""


def _without_endings(values: pa.Array) -> pa.Array:
    """Return the numbers without an extension, or the ".0" that a spreadsheet added."""
    values = replace_pattern(values, r"\.0$", "")
    endings = pc.extract_regex(values, rf"{_ENDING}|$").field("ending").cast(values.type)
    shapes = translated(endings, _DIGITS_AS_ONES).dictionary_encode()
    is_extension = pa.array(map(_is_extension, shapes.dictionary.to_pylist()), pa.bool_())
    return change_where(
        values, is_extension.take(shapes.indices), lambda some: replace_pattern(some, r"\d+#?\s*$", "")
    )


def _is_extension(ending: str) -> bool:
    number = _parsed("+1 222" + ending[-_MAX_ENDING_CHARACTERS:])
    return bool(number and number.extension)


def _shortened(digits: pa.Array) -> pa.Array:
    """Take prefixes off the numbers of over ten digits, for as long as the library finds any."""

    def shorten(long: pa.Array) -> pa.Array:
        shorter = _without_prefixes(long, _UNMARKED_START, _unmarked_prefix)
        return change_where(shorter, pc.not_equal(shorter, long), _shortened)

    return change_where(digits, pc.greater(pc.binary_length(digits), _MAX_NATIONAL_DIGITS), shorten)


def _without_prefixes(digits: pa.Array, start: int, prefix_length: Callable[[str], int]) -> pa.Array:
    """Cut off each number's prefix, which lies in its first `start` digits, and any zeros after it."""
    starts, rests = pc.utf8_slice_codeunits(digits, 0, start), pc.utf8_slice_codeunits(digits, start)
    shapes = concatenated(starts, translated(rests, _DIGITS_AS_ONES)).dictionary_encode()
    made_up = [(shape[:start] + _FILLER)[: len(shape)] for shape in shapes.dictionary.to_pylist()]
    kept = pa.array([number[prefix_length(number) : start] for number in made_up], digits.type)
    return pc.utf8_ltrim(concatenated(kept.take(shapes.indices), rests), "0")


@lru_cache(_MAX_SHAPES)
def _international_prefix(digits: str) -> int:
    """Return how many digits the country code and any trunk prefix take, in a number that had a plus sign."""
    number = _parsed("+" + digits)
    return _digits_before(number, digits) if number else 0


@lru_cache(_MAX_SHAPES)
def _unmarked_prefix(digits: str) -> int:
    """Return the same for a long number with no plus sign, which may be national or international."""
    readings = []
    for region in _REGIONS_OF_LONG_NUMBERS:
        # A call abroad, such as Russia's 810 44, has its country code beyond the digits that a shape keeps.
        number = _parsed(digits, region)
        if number and number.country_code == phonenumbers.country_code_for_region(region):
            readings.append(number)
    if valid := next(filter(phonenumbers.is_valid_number, readings), None):
        return _digits_before(valid, digits)
    # A number that is not in use may still have a trunk prefix and the right length.
    for number in filter(phonenumbers.is_possible_number, readings):
        if length := _digits_before(number, digits):
            return length
    return _international_prefix(digits)


def _digits_before(number: phonenumbers.PhoneNumber, digits: str) -> int:
    """Return how many of the `digits` come before the national number that the library found in them."""
    national = phonenumbers.national_significant_number(number)
    if digits.endswith(national):
        return len(digits) - len(national)
    return len(str(number.country_code))  # The library added an area code, which a national form would lack.


def _parsed(written: str, region: str | None = None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None
