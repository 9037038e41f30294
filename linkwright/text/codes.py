"""Standard forms of identifiers and phone numbers."""

import phonenumbers
import pyarrow as pa
import pyarrow.compute as pc

_COUNTRY_CODES = "|".join(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))


def standardise_code(values: pa.Array) -> pa.Array:
    """Return the letters and digits, without leading zeros, which spreadsheets drop, or their added ".0"."""
    bare = pc.replace_substring_regex(pc.utf8_lower(_unrounded(values)), r"\.0$|[^\pL\pN]+", "")
    return pc.utf8_ltrim(bare, "0")


def standardise_phone(values: pa.Array) -> pa.Array:
    """Return the national number with its area code, the same with or without a country or trunk code."""
    written = pc.replace_substring_regex(_unrounded(values), r"(?i)\.0$|(x|ext\.?) ?\d{1,5}$|[^\d+]", "")
    national = pc.utf8_ltrim(pc.replace_substring_regex(written, rf"^(\+|00)({_COUNTRY_CODES})|\+", ""), "0")
    too_long = pc.greater(pc.binary_length(national), 10)
    if not too_long.true_count:
        return national
    # What is left may be a national number of eleven digits, which must end up as it does when written alone.
    shortened = _without_unmarked_code(_without_unmarked_code(national.filter(too_long)))
    return pc.replace_with_mask(national, too_long, shortened)


def _without_unmarked_code(digits: pa.Array) -> pa.Array:
    """Spreadsheets drop the plus sign, so a number of over ten digits is taken to start with a country code.

    Russia's trunk code 8 goes too. Brazil's mobile numbers have eleven digits of their own, the third a 9.
    """
    brazilian = pc.and_not(
        pc.match_substring_regex(digits, r"^\d\d9\d{8}$"), pc.match_substring_regex(digits, r"^[78][49]9")
    )
    whole = pc.or_(brazilian, pc.less_equal(pc.binary_length(digits), 10))
    shortened = pc.replace_substring_regex(digits, rf"^(?:8(\d{{10}})$|(?:{_COUNTRY_CODES})0?)", r"\1")
    return pc.if_else(whole, digits, shortened)


def _unrounded(values: pa.Array) -> pa.Array:
    """A long number that a spreadsheet saved as 5.03E+09 is lost. One with all its digits keeps them."""
    if not pc.any(pc.match_substring(values, "+")).as_py():
        return values
    return pc.replace_substring_regex(values, r"^\d(?:[.,]\d{1,5})?[eE]\+\d+$|[eE]\+\d+$", "")
