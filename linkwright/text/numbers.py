"""Numbers as people write them: with a currency, thousands marks, and a decimal point or comma."""

import re
from collections.abc import Sequence

_WRITTEN = re.compile(
    r"([-+]?)[$€£¥]?\s?([-+]?)(\d+(?:[,.'’\s]\d{3}|,\d\d)*(?:[.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?"
    r"\s?(?:[$€£¥%]|[A-Z]{3})?"
)
_MAX_LENGTH = 100  # Characters.
_SPACING = re.compile(r"['’\s]")
# What shows that a mark is the decimal one: it can't be between thousands, or the other one is.
_DECIMAL_COMMA = re.compile(r",(\d\d?|\d{4,})$|\.\d{3}[.,]|^0*,|^\d{4,},")
_DECIMAL_POINT = re.compile(r"\.(\d\d?|\d{4,})$|,\d{3}[.,]|,\d\d,|^0*\.|^\d{4,}\.")


def plain_numbers(texts: Sequence[str], decimal_commas: bool | None = None) -> list[str]:
    """Return each of one column's texts like -1234.5, or "" if it is not one number.

    1,234 and 1.234 can be read both ways. They follow `decimal_commas`, or else the column's other values.
    """
    parts = [_parts(text) for text in texts]
    if decimal_commas is None:
        decimal_commas = _mostly_decimal_commas(parts)
    return [_plain(*found, decimal_commas) if found else "" for found in parts]


def has_decimal_commas(texts: Sequence[str]) -> bool:
    """Return whether more of a column's texts show a decimal comma than show a decimal point."""
    return _mostly_decimal_commas([_parts(text) for text in texts])


def _mostly_decimal_commas(parts: Sequence[tuple[str, str, str] | None]) -> bool:
    votes = [_has_decimal_comma(found[1]) for found in parts if found]
    return votes.count(True) > votes.count(False)


def plain_number(text: str) -> str:
    """Return one text as `plain_numbers` does, with no column to go by."""
    return _plain(*found, False) if (found := _parts(text)) else ""


def _parts(text: str) -> tuple[str, str, str] | None:
    """Return the sign, the digits with their points and commas, and the exponent."""
    text = text.strip().replace("−", "-")
    found = _WRITTEN.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not found or (found[1] and found[2]):
        return None
    return (found[1] + found[2]).strip("+"), _SPACING.sub("", found[3]), (found[4] or "").lower()


def _has_decimal_comma(digits: str) -> bool | None:
    """Return whether the decimal mark is a comma, or None if the digits don't show it."""
    if _DECIMAL_COMMA.search(digits):
        return True
    return False if _DECIMAL_POINT.search(digits) else None


def _plain(sign: str, digits: str, exponent: str, usually_comma: bool) -> str:
    comma = _has_decimal_comma(digits)
    if comma is None:
        comma = usually_comma
    thousands, decimal = (".", ",") if comma else (",", ".")
    whole, _, fraction = digits.replace(thousands, "").partition(decimal)
    if decimal in fraction:
        return ""
    return sign + f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".") + exponent
