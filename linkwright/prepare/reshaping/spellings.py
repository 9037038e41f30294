"""The ways to standardise a column for keeping. A value that can't be read stays as it was written."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.prepare import dates, names, standardise
from linkwright.prepare.numbers import plain_numbers
from linkwright.prepare.words import fill_blanks, fold, map_values, map_words, spelling_table

_LONGEST_DATE = 60  # Characters, with a weekday and a time.
# Only English nicknames that stand for one name. The list used for comparing also has Bill for Robert.
_FULL_NAMES = spelling_table(
    "william bill billy will, robert bob bobby rob, james jim jimmy, john johnny, richard dick rich richie,"
    "michael mike mikey, thomas tom tommy, joseph joe joey, charles chuck, david dave, daniel dan danny,"
    "matthew matt, anthony tony, kenneth ken kenny, ronald ron, donald don, timothy tim timmy, gregory greg,"
    "benjamin ben, nicholas nick, peter pete, douglas doug, joshua josh, walter walt, raymond ray,"
    "elizabeth liz lizzie betty betsy, margaret maggie peggy, susan sue susie, jennifer jen jenny,"
    "deborah deb debbie, barbara barb, patricia patty trish, rebecca becky, pamela pam, cynthia cindy,"
    "victoria vicky vicki, dorothy dot dottie, judith judy, abigail abby, amanda mandy, kimberly kimmy"
)


def iso_dates(values: pa.Array, order: dates.Order | None) -> pa.Array:
    """YYYY-MM-DD, or "" for what is no whole day of the calendar."""
    if order is None:
        order, assumed = dates.tell_order(values.unique().to_pylist())
        if assumed:
            raise InputError(
                "its dates can be read both ways. Choose whether the day or the month comes first."
            )

    def spelt(text: str) -> str:
        digits = dates.parse(text, order) if len(text) <= _LONGEST_DATE else ""
        with suppress(ValueError):
            if dates.is_valid(digits):
                return date.fromisoformat(digits).isoformat()
        return ""

    return map_values(values, spelt)


def numbers(values: pa.Array) -> pa.Array:
    """Plain decimals, or "" for what is not one number."""
    distinct = values.dictionary_encode()
    plain = [number and f"{Decimal(number):f}" for number in plain_numbers(distinct.dictionary.to_pylist())]
    return pa.array(plain, values.type).take(distinct.indices)


def _spaces(values: pa.Array) -> pa.Array:
    return map_words(values, str)


def _capitalised(values: pa.Array) -> pa.Array:
    """A word of mixed case, such as McDonald, was typed with care and stays."""

    def change(word: str) -> str:
        if not (word.isupper() or word.islower()) or re.fullmatch(r"I{2,3}|IV", word):
            return word
        if word[0].isdigit():
            return word.lower()
        return re.sub(r"['’]S\b", lambda found: found[0].lower(), word.title())

    return map_words(values, change)


def _like(written: str, word: str) -> str:
    return word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word


def _streets(values: pa.Array) -> pa.Array:
    def change(word: str) -> str:
        bare = word.rstrip(".,")
        short = standardise.STREET_TYPES.get(bare.lower())
        return _like(bare, short) + "," * word.endswith(",") if short else word

    return map_words(values, change)


def _regions(values: pa.Array) -> pa.Array:
    codes = standardise.region(values)
    known = pa.array(list(standardise.REGION_CODES.values()), codes.type)
    return pc.if_else(pc.is_in(codes, known), pc.utf8_upper(codes), "")


def _phones(values: pa.Array) -> pa.Array:
    def change(phone: str) -> str:
        if not re.fullmatch(r"\+?[\d\s()./-]{5,30}", phone := phone.strip().removesuffix(".0")):
            return ""
        # "+44 (0)20" shows a trunk code that is not dialled after the country's.
        return re.sub(r"[^\d+]", "", phone.replace("(0)", "") if phone[0] == "+" else phone)

    return map_values(values, change)


def _without_titles(values: pa.Array) -> pa.Array:
    return map_words(values, lambda word: "" if fold(word) in names.TITLES else word)


def _full_given_names(values: pa.Array) -> pa.Array:
    def change(word: str) -> str:
        full = _FULL_NAMES.get(word.lower())
        return _like(word, full) if full else word

    return map_words(values, change)


def _sexes(values: pa.Array) -> pa.Array:
    codes = pc.utf8_upper(names.standardise_sex(values))
    return pc.if_else(pc.is_in(codes, pa.array(["M", "F"], codes.type)), codes, "")


# Each gives "" for a value that it can't read.
SPELLINGS: dict[str, tuple[str, Callable[[pa.Array], pa.Array]]] = {
    "spaces": ("Single spaces", _spaces),
    "capitalised": ("Capitalised Words", _capitalised),
    "upper": ("UPPER CASE", pc.utf8_upper),
    "lower": ("lower case", pc.utf8_lower),
    "date": ("Dates as 1984-03-27", lambda values: iso_dates(values, None)),
    "date-day-first": ("Dates as 1984-03-27, from day first", lambda values: iso_dates(values, "day-first")),
    "date-month-first": (
        "Dates as 1984-03-27, from month first",
        lambda values: iso_dates(values, "month-first"),
    ),
    "number": ("Numbers as 1234.5", numbers),
    "phone": ("Phone numbers as digits", _phones),
    "street": ("Street as St, Road as Rd", _streets),
    "region": ("States as codes", _regions),
    "sex": ("Sex as M or F", _sexes),
    "titles": ("Names without Mr, Dr and the like", _without_titles),
    "nicknames": ("Bill as William, and other plain nicknames", _full_given_names),
}


def respelt(values: pa.Array, spelling: str) -> pa.Array:
    return fill_blanks(SPELLINGS[spelling][1](values), pc.utf8_trim_whitespace(values))
