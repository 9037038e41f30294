"""The ways to standardise a column for keeping. A value that can't be read stays as it was written."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.text import dates, names, phones
from linkwright.text.addresses import REGION_CODES
from linkwright.text.folding import fill_blanks, fold, map_values, map_words
from linkwright.text.numbers import has_decimal_commas, plain_numbers
from linkwright.transform.capitals import capitalised
from linkwright.transform.word_forms import with_full_given_names, with_short_street_types, without_titles

DecimalMark = Literal["point", "comma"]

_REGION_CODES = REGION_CODES | {code: code for code in REGION_CODES.values()}
_MAX_DATE_LENGTH = 60  # Characters, with a weekday and a time.


def date_order(values: pa.Array) -> dates.Order:
    """Return whether a column's day or month comes first. A column that doesn't show it is refused."""
    order, assumed = dates.tell_order(
        [text for text in values.unique().to_pylist() if len(text) <= _MAX_DATE_LENGTH]
    )
    if assumed:
        raise InputError("its dates can be read both ways. Choose whether the day or the month comes first.")
    return order


def decimal_mark(values: pa.Array) -> DecimalMark:
    return "comma" if has_decimal_commas(values.unique().to_pylist()) else "point"


def iso_dates(values: pa.Array, order: dates.Order | None = None) -> pa.Array:
    """Return YYYY-MM-DD, or "" for what is no whole day of the calendar."""
    order = order or date_order(values)

    def spelt(text: str) -> str:
        digits = dates.parse(text, order) if len(text) <= _MAX_DATE_LENGTH else ""
        with suppress(ValueError):
            if dates.is_valid(digits):
                return date.fromisoformat(digits).isoformat()
        return ""

    return map_values(values, spelt)


def numbers(values: pa.Array, mark: DecimalMark | None = None) -> pa.Array:
    """Return plain decimals, or "" for what is not one number. `mark` decides those that read both ways."""
    distinct = values.dictionary_encode()
    read = plain_numbers(distinct.dictionary.to_pylist(), None if mark is None else mark == "comma")
    plain = [number and f"{Decimal(number):f}" for number in read]
    return pa.array(plain, values.type).take(distinct.indices)


def _region_code(region: str) -> str:
    name = fold(region.replace(".", ""))
    return _REGION_CODES.get(name, "").upper()


def _sexes(values: pa.Array) -> pa.Array:
    codes = pc.utf8_upper(names.standardise_sex(values))
    return pc.if_else(pc.is_in(codes, pa.array(["M", "F"], codes.type)), codes, "")


# Each gives "" for a value that it can't read.
SPELLINGS: dict[str, tuple[str, Callable[[pa.Array], pa.Array]]] = {
    "spaces": ("Single spaces", partial(map_words, change=str)),
    "capitalised": ("Capitalised Words", partial(map_values, change=capitalised)),
    "upper": ("UPPER CASE", pc.utf8_upper),
    "lower": ("lower case", pc.utf8_lower),
    "date": ("Dates as 1984-03-27", iso_dates),
    "date-day-first": ("Dates as 1984-03-27, from day first", partial(iso_dates, order="day-first")),
    "date-month-first": ("Dates as 1984-03-27, from month first", partial(iso_dates, order="month-first")),
    "number": ("Numbers as 1234.5", numbers),
    "number-point": ("Numbers as 1234.5, from 1,234.5", partial(numbers, mark="point")),
    "number-comma": ("Numbers as 1234.5, from 1.234,5", partial(numbers, mark="comma")),
    "phone": ("Phone numbers as digits", partial(map_values, change=phones.as_digits)),
    "street": ("Street as St, Road as Rd", with_short_street_types),
    "region": ("States as codes", partial(map_values, change=_region_code)),
    "sex": ("Sex as M or F", _sexes),
    "titles": ("Names without Mr, Dr and the like", without_titles),
    "nicknames": ("Bill as William, and other plain nicknames", with_full_given_names),
}


def respelt(values: pa.Array, spelling: str) -> pa.Array:
    """Return the values in one of the `SPELLINGS`, or as they were written where it can't read them."""
    return fill_blanks(SPELLINGS[spelling][1](values), pc.utf8_trim_whitespace(values))
