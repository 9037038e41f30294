"""Numbers as text, with the zeros that their format shows and no digit that the file doesn't hold."""

import re
from decimal import Decimal
from functools import lru_cache

_FORMAT_PART = re.compile(r'\[[^\]]*\]|_.|"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<plain>.)', re.DOTALL)


def whole_number_text(value: float) -> str:
    """A whole number in full. `int` would give the binary fraction's digits: 1.1e22 ends in 2097152."""
    return f"{Decimal(repr(value)).to_integral_value():f}" if abs(value) >= 2**53 else str(int(value))


@lru_cache(maxsize=1000)
def padding_template(number_format: str) -> tuple[str, ...] | None:
    """The text around each digit of a spreadsheet's number format, if that format adds leading zeros.

    `000-00` gives ("", "", "", "-", "", ""). Formats of amounts, percentages and dates give None.
    """
    around, first = [""], ""
    for part in _FORMAT_PART.finditer(number_format.partition(";")[0]):
        if part["plain"] in ("0", "#"):
            first = first or part["plain"]
            around.append("")
        elif part["plain"] and part["plain"] not in " -()+":
            return None
        else:
            around[-1] += part["quoted"] or part["escaped"] or part["plain"] or ""
    if first == "#" and around[0].startswith("0"):  # A zero as text, as in "0"#########, pads nothing.
        return tuple(around) if any(around[1:]) else (around[0], "")
    return tuple(around) if first == "0" and len(around) > 2 else None


def padded(value: float, number_format: str) -> str | None:
    """A whole number as a format with leading zeros shows it. None for any other number or format."""
    template = padding_template(number_format)
    if template is None or value < 0 or not float(value).is_integer():
        return None
    places = len(template) - 1
    digits = whole_number_text(value).zfill(places)
    first_width = len(digits) - places + 1  # Digits that the format has no place for go in front.
    groups = [digits[:first_width], *digits[first_width:]]
    return template[0] + "".join(group + after for group, after in zip(groups, template[1:], strict=True))
