"""Sums of money as accounts and payment exports write them, such as £1,250.00, 1.250,00 € and (10.00)."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from linkwright.text.numbers import has_decimal_commas, plain_numbers

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₦₱]|[A-Z]{3}|(?i:euros?|eur|gbp|usd|chf)|[Kk]r\.?|zł|Kč|Ft|Fr\.|Rs\.?|R"
_CODE = re.compile("(?i)eur|gbp|usd|chf")
_DASHES = str.maketrans("−–—‒", "----")
# Accounts put a refund in brackets, with its currency inside them or outside.
_IN_BRACKETS = re.compile(r"([^\d()]*)\(([^()]+)\)([^\d()]*)")
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)\s?(?P<before>{_CURRENCY})?\s?(?P<number>[-+]?[\d.,][\d.,'’\s]*?(?:[eE][-+]?\d+)?)"
    # Dashes after a decimal mark, as in 50,-- €, stand for no cents and are no minus sign.
    rf"(?:[.,]-+)?\s?(?P<after>{_CURRENCY})?(?P<minus>-?)"
)
_MAX_LENGTH = 100  # Characters.
_POINT_BETWEEN_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Amount(NamedTuple):
    number: Decimal
    currency: str  # A sign, a code in capitals, or "".
    places: int  # How many decimal places are written.


def read_amounts(texts: Sequence[str]) -> list[Amount | None]:
    """Return each of one column's texts as an amount, or None if it is not one."""
    parts = [_parts(text) for text in texts]
    written = [number for number, _, _ in parts]
    # Money has at most two places, so €1.250 is over a thousand unless other cells show a decimal point.
    is_money = any(currency for _, currency, _ in parts)
    with_points = [number for number in written if "." in number]
    only_thousands = bool(with_points) and all(map(_POINT_BETWEEN_THOUSANDS.fullmatch, with_points))
    plain = plain_numbers(written, has_decimal_commas(written) or (is_money and only_thousands))
    amounts: list[Amount | None] = []
    for number, (text, currency, is_negative) in zip(plain, parts, strict=True):
        if not number:
            amounts.append(None)
            continue
        value = Decimal(number)
        places = -min(int(value.as_tuple().exponent), 0)
        if ending := re.search(r"[.,](\d\d?)$", text):  # A plain number has lost its trailing zeros.
            places = max(places, len(ending[1]))
        amounts.append(Amount(-abs(value) if is_negative else value, currency, places))
    return amounts


def _parts(text: str) -> tuple[str, str, bool]:
    """Return the number, the currency, and whether brackets or a sign outside the number make it negative."""
    if len(text) >= _MAX_LENGTH:
        return "", "", False
    text = text.translate(_DASHES)
    if in_brackets := _IN_BRACKETS.fullmatch(text):
        text = "".join(in_brackets.groups())
    found = _AMOUNT.fullmatch(" ".join(text.split()))
    if not found:
        return "", "", False
    is_negative = bool(in_brackets or found["minus"]) or found["sign"] == "-"
    currency = found["after"] or found["before"] or ""
    code = _CODE.match(currency)
    return found["number"], code[0].upper() if code else currency, is_negative
