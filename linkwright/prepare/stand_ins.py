"""Values that people type when they have none, such as "unknown", 1900-01-01 and 999-999-9999."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.prepare.kinds import DATES, KINDS, PERSON_NAMES

_WORDS = [
    "unknown", "unk", "n a", "none", "missing", "not known", "not given", "not available", "not provided",
    "not applicable", "not stated", "no name", "noname", "tbd", "tbc", "xx", "xxx", "xxxx", "blank",
    "undefined", "unbekannt", "inconnu", "desconocido", "onbekend", "anonymous", "anon", "refused",
    "declined", "withheld", "fnu", "lnu", "nmn", "nfa", "fixed abode", "homeless", "address", "same",
    "redacted",
]  # fmt: skip
# What databases and pandas write for an empty cell. The names Null and Nan are spelt otherwise.
NULL_MARKS = ("NULL", "null", "NaN", "nan", "\\N")
_ALSO_NAMES = ["na", "null", "nan", "nil"]
_NO_GIVEN_NAMES = [
    "baby", "infant", "newborn", "child", "male", "female", "resident", "occupant",
]  # fmt: skip
WHOLE_NAMES = [("john", "doe"), ("jane", "doe"), ("test", "test"), ("test", "patient"), ("test", "user")]
NAMES = PERSON_NAMES | {"middle_name"}
CODES = ("identifier", "phone", "postcode")
# Standardising all the values of a long list would take seconds, and a stand-in is among its commonest.
MAX_STANDARDISED = 500
_FILLERS = " -.?_*/#()[]<>"
# These are real values in a column such as "Status", and stand-ins where a number belongs.
_AWAITED = [
    "pending",
    "applied",
    "applied for",
    "awaiting",
    "requested",
    "exempt",
    "on file",
    "tba",
    "foreign",
]
_LONG_NUMBER = r"^\pL{0,3}(\PL*\d){5}\PL*\pL?$"
_REPEATED_DIGIT = "|".join(f"{digit}{{5,}}" for digit in range(1, 10))
_CODE = f"^({_REPEATED_DIGIT}|12345678?9?0?|234567890|987654321)$"
_PATTERNS = {
    "identifier": _CODE,
    "phone": _CODE + r"|^\d{1,4}$",
    "number": r"^-?0$",
    "postcode": r"^(9{5,}|zz99.*)$",
    "email": r"^(no[._-]?(ne|e?mail|reply|body)?|unknown|n/?a|test|null|x+|dummy|refused)@|^[^@]{0,7}$",
    **dict.fromkeys(DATES, r"^(0000|0001|9999)|^(1900|1901|1800|1753)0101$|^1899123[01]$|^11111111$"),
}


def listed(values: pa.Array, kind: str) -> np.ndarray:
    """Which of these standardised values are well-known stand-ins."""
    words = _WORDS + {"given": _NO_GIVEN_NAMES, "surname": []}.get(KINDS[kind].role, _ALSO_NAMES)
    found = pc.is_in(values, pa.array(words + [word.replace(" ", "") for word in words], pa.large_string()))
    if kind in _PATTERNS:
        found = pc.or_(found, pc.match_substring_regex(values, _PATTERNS[kind]))
    return found.to_numpy(zero_copy_only=False)


def as_written(values: pa.Array, kind: str | None, counts: np.ndarray | None = None) -> np.ndarray:
    """Which of a column's distinct values, as the user wrote them, are empty or stand-ins.

    `counts` says how many rows hold each. Given those, only the commonest are standardised.
    """
    kind = kind or "category"
    # Words are looked for as written, since a date or a phone number loses them in standardising.
    bare = pc.utf8_trim(pc.utf8_trim_whitespace(values), _FILLERS)
    words = pc.replace_substring(pc.ascii_lower(bare), "/", " ")
    found = listed(words, kind if kind in NAMES else "category")
    found |= pc.is_in(bare, pa.array([*NULL_MARKS, ""], bare.type)).to_numpy(False)
    if kind in CODES:
        found |= pc.is_in(words, pa.array(_AWAITED, words.type)).to_numpy(False)

    others = bare.filter(~found)[:MAX_STANDARDISED]
    numbers = pc.match_substring_regex(others, _LONG_NUMBER).true_count
    if 2 * numbers > len(others) and kind != "number":
        # Among long numbers, no word is a value, and nor is a row of zeros.
        found |= ~pc.match_substring_regex(bare, r"[^\PN0]").to_numpy(False)

    tested = np.ones(len(values), bool)
    if counts is not None and kind != "birth_date":  # There are few enough of those.
        tested = counts > np.sort(counts)[::-1][MAX_STANDARDISED:].max(initial=0)
    standard = KINDS[kind].standardise(values.filter(tested))
    found[tested] |= listed(standard, kind)
    if kind == "full_name":
        found[tested] |= pc.is_in(standard, pa.array(map(" ".join, WHOLE_NAMES), standard.type)).to_numpy(
            False
        )
    if kind in CODES:
        found[tested] |= pc.equal(standard, "").to_numpy(False)
    return found


def overused(counts: np.ndarray, kind: str) -> np.ndarray:
    """Which values are far too common for a kind whose values should be nearly unique.

    `counts` says how many different rows hold each value. A list's own stand-in, such as the day that a
    system went live or the office's phone number, shows up only like this.
    """
    if kind not in ("identifier", "phone", "email", "birth_date") or np.count_nonzero(counts) < 20:
        return np.zeros(len(counts), bool)
    usual = np.quantile(counts[counts > 0], 0.95)
    return counts > max(8 * usual, 0.005 * counts.sum())
