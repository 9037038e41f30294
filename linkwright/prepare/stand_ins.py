"""Values that people type when they have none, such as "unknown", 1900-01-01 and 999-999-9999."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.prepare.kinds import DATES, KINDS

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


def overused(counts: np.ndarray, kind: str) -> np.ndarray:
    """Which values are far too common for a kind whose values should be nearly unique.

    `counts` says how many different rows hold each value. A list's own stand-in, such as the day that a
    system went live or the office's phone number, shows up only like this.
    """
    if kind not in ("identifier", "phone", "email", "birth_date") or np.count_nonzero(counts) < 20:
        return np.zeros(len(counts), bool)
    usual = np.quantile(counts[counts > 0], 0.95)
    return counts > max(8 * usual, 0.005 * counts.sum())
