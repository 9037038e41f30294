"""Dates in any common spelling, as eight digits: year, month and day, with zeros for a part not given."""

import re
from datetime import date, timedelta
from functools import partial
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.text.folding import change_either, map_values, romanise
from linkwright.text.patterns import has_pattern

Order = Literal["day-first", "month-first"]
NO_YEAR = "0000"

# How month names begin in English, French, German, Dutch, Spanish, Italian and Portuguese.
_MONTHS = [
    "jan|ene|gen", "feb|fev", "mar|maa|mrt|mrz|mae", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
]  # fmt: skip
_MONTH_NAME = re.compile("(?<![a-z])(?:" + "|".join(f"({starts})" for starts in _MONTHS) + ")")
_TIME = re.compile(r"(?:t ?|\s)\d{1,2}:\d\d.*|(?<=^\d{5})\.\d+$")
# Until 1752 the English year began on 25 March, so the weeks before that are dated as in 5 Jan 1718/19.
_DUAL_YEAR = re.compile(r"(?<=[\s,./-])(1[5-7]\d\d)/(\d{1,4})$")
_ISO = r"^\d{4}-\d\d-\d\d$"
_NUMBERS = re.compile(r"\d+")
SPREADSHEET_EPOCH = date(1899, 12, 30)


def standardise(values: pa.Array, order: Order | None = None) -> pa.Array:
    """Return each date as YYYYMMDD, or "" for what is no date. A mistyped date keeps its digits."""
    values = values.cast(pa.large_string())
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    order = order or tell_order(values)[0]
    written = values.dictionary_encode()
    is_iso = has_pattern(written.dictionary, _ISO)
    without_dashes = partial(pc.replace_substring, pattern="-", replacement="")
    parse_each = partial(map_values, change=partial(parse, order=order))
    return change_either(written.dictionary, is_iso, without_dashes, parse_each).take(written.indices)


def tell_order(values: pa.Array | list[str]) -> tuple[Order, bool]:
    """Return whether a column's day or month comes first, and whether that had to be assumed."""
    day_first = month_first = open_cases = 0
    distinct = pc.unique(pa.array(values, pa.large_string()) if isinstance(values, list) else values)
    for text in distinct.filter(pc.invert(has_pattern(distinct, _ISO))).to_pylist():
        numbers, month = _parts(text)
        if month is None and len(numbers) == 3 and len(numbers[0]) <= 2:
            first, second = int(numbers[0]), int(numbers[1][:4])
            day_first += second <= 12 < first <= 31
            month_first += first <= 12 < second <= 31
            open_cases += first != second and max(first, second) <= 12
    # A few mistyped dates don't make a column mixed.
    assumed = open_cases > 0 and min(day_first, month_first) >= 0.1 * max(day_first, month_first)
    return "month-first" if month_first > day_first else "day-first", assumed


def parse(text: str, order: Order) -> str:
    """Return one date as `standardise` does."""
    numbers, month = _parts(text)
    if not numbers or max(map(len, numbers)) > 8:
        return ""
    if birthday := _without_year(text, numbers, month, order):
        return birthday
    if month is not None:
        year_first = len(numbers[0]) == 4 or len(numbers) == 1
        year, day = (numbers[0], numbers[1:2]) if year_first else (numbers[-1], numbers[:1])
        return _digits(year, str(month), day[0] if day else "0")
    if len(numbers) == 1:
        return _from_number(numbers[0])
    if len(numbers) == 2 and 4 in map(len, numbers):
        return _digits(max(numbers, key=len), min(numbers, key=len), "0")
    if len(numbers) != 3:
        return "".join(numbers)
    if len(numbers[0]) > 2 or (int(numbers[0]) > 31 and len(numbers[2]) <= 2):
        return _digits(*numbers)
    day_text, month_text = _day_and_month(numbers, order)
    return _digits(numbers[2], month_text, day_text)


def _without_year(text: str, numbers: list[str], month: int | None, order: Order) -> str:
    """Return the digits of a date such as --07-28, 28 July or 28/07, or "" if the text is of another form."""
    if in_vcard := re.fullmatch(r"\s*--(\d\d)-?(\d\d)\s*", text):
        month_text, day_text = in_vcard.groups()
    elif max(map(len, numbers)) > 2 or re.search(r"[^\W\d][-'’]\d\d\s*$", text):  # Jul-28 has a year.
        return ""
    elif month is not None and len(numbers) == 1:
        month_text, day_text = str(month), numbers[0]
    elif month is None and len(numbers) == 2:
        day_text, month_text = _day_and_month(numbers, order)
    else:
        return ""
    digits = _digits(NO_YEAR, month_text, day_text)
    return digits if _is_day(digits[4:6], digits[6:]) else ""


def _day_and_month(numbers: list[str], order: Order) -> tuple[str, str]:
    """Return the first two numbers as the day and the month, against the `order` if only that can be."""
    day, month = numbers[:2] if order == "day-first" else numbers[1::-1]
    return (month, day) if int(day) <= 12 < int(month) <= 31 else (day, month)


def is_valid(digits: str) -> bool:
    """Return whether a parsed date is whole and plausible."""
    return len(digits) == 8 and "1000" <= digits[:4] <= "2100" and _is_day(digits[4:6], digits[6:])


def _is_day(month: str, day: str) -> bool:
    return "01" <= month <= "12" and "01" <= day <= "31"


def _parts(text: str) -> tuple[list[str], int | None]:
    """Return the numbers in a date, and its month if that is named."""
    text = _DUAL_YEAR.sub(_later_year, _TIME.sub("", romanise(text).strip()))
    named = _MONTH_NAME.search(text)
    numbers = _NUMBERS.findall(text)
    if len(numbers) == 1 and len(numbers[0]) in (6, 7, 8):
        digits = numbers[0] if len(numbers[0]) == 6 else numbers[0].zfill(8)
        year_is_last = digits[4:6] in ("19", "20") and _is_day(*sorted([digits[:2], digits[2:4]]))
        if len(digits) == 6 or year_is_last:
            numbers = [digits[:2], digits[2:4], digits[4:]]
    return numbers, named.lastindex if named else None


def _later_year(dual: re.Match[str]) -> str:
    later = str(int(dual[1]) + 1)
    return later if later.endswith(dual[2]) else dual[0]


def _from_number(number: str) -> str:
    if len(number) == 4 and "1000" <= number <= "2100":
        return number + "0000"
    if len(number) in (4, 5):
        return f"{SPREADSHEET_EPOCH + timedelta(int(number)):%Y%m%d}"
    return number if len(number) > 5 else ""


def _digits(year: str, month: str, day: str) -> str:
    if len(year) <= 2:
        # Two-digit years never land in the future: most dates that link rows are births.
        year = str(date.today().year - (date.today().year - int(year)) % 100)
    return f"{year:0>4}{month:0>2}{day:0>2}"
