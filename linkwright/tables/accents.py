"""Searching without regard to case and accents, so that "muller" finds Müller.

The word is widened into a pattern. Taking the accents off a million cells instead would take seconds.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.accents import fold_case_and_accents

_ACCENT = "[\u0300-\u036f]"
_ALPHABETS = (*range(0xC0, 0x500), *range(0x1E00, 0x2000))  # Latin, Greek and Cyrillic.
_LIGATURES = {"ss": "ß", "ae": "æ", "oe": "œ"}
_MAX_WORD_CHARACTERS = 200  # The pattern must stay small enough to compile.


@cache
def _plain_letters() -> dict[int, str]:
    """Return each letter's plain one. A pattern matches letter by letter, so only ligatures give two."""
    folded = {code: fold_case_and_accents(chr(code)) for code in _ALPHABETS}
    plain = {code: letters if letters in _LIGATURES else letters[:1] for code, letters in folded.items()}
    return plain | {ord(ligature): letters for letters, ligature in _LIGATURES.items()}


@cache
def _variants() -> dict[str, str]:
    variants: dict[str, str] = defaultdict(str)
    for code, letter in _plain_letters().items():
        variants[letter] += chr(code)
    return dict(variants)


def without_accents(text: str) -> str:
    """The text in lower case, with plain letters for accented ones."""
    return text.lower().translate(_plain_letters())


def cells_without_accents(cells: pa.Array) -> pa.Array:
    """`without_accents` for `large_string` cells. It is slow for those that are not ASCII."""
    plain, is_foreign = pc.ascii_lower(cells), pc.invert(pc.string_is_ascii(cells))
    if not is_foreign.true_count:
        return plain
    foreign = cells.filter(is_foreign).dictionary_encode()
    folded = [without_accents(cell) for cell in foreign.dictionary.to_pylist()]
    return pc.replace_with_mask(plain, is_foreign, pa.array(folded, cells.type).take(foreign.indices))


@lru_cache(maxsize=100)
def any_accents_pattern(word: str) -> str:
    """An RE2 pattern for a word from `without_accents`, in either case and with any accents."""
    pattern = "(?i)"
    for part in re.findall("|".join([*_LIGATURES, "."]), word[:_MAX_WORD_CHARACTERS]):
        letters = "".join(rf"[\x{{{ord(each):x}}}{_variants().get(each, '')}]{_ACCENT}*" for each in part)
        pattern += f"(?:{letters}|{_LIGATURES[part]})" if part in _LIGATURES else letters
    return pattern
