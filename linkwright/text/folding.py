"""Folding text to plain words. Python sees each distinct word once, however many rows hold it.

There are three strengths, each built on the one before: `fold_case_and_accents`, `romanise` and `fold`.
"""

import html
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from numba import njit
from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkwright.core.accents import fold_case_and_accents
from linkwright.core.strings import Strings
from linkwright.core.threads import slices, stop_if_cancelled
from linkwright.tables.cells import text
from linkwright.text.patterns import are_few

Change = Callable[[pa.Array], pa.Array]

_VALUES_BETWEEN_CHECKS = 20_000  # For Cancel: a fraction of a second.
# Han and Hangul stay as written: their romanisations give many different names one spelling.
_KEPT_SCRIPTS = "\u3400-\u9fff\uac00-\ud7a3"
_TO_ROMANISE = re.compile(f"[^\x00-\x7f{_KEPT_SCRIPTS}]+")
_PUNCTUATION = re.compile(f"[^a-z0-9{_KEPT_SCRIPTS}]+")
_APOSTROPHES = str.maketrans("", "", "'`")
_DROPPED = 0
# What each byte of UTF-8 is folded to. Those from 128 up belong to the kept scripts.
_FOLDED_BYTES = np.arange(256, dtype=np.uint8)
_FOLDED_BYTES[:128] = [ord(char.lower() if char.isalnum() else " ") for char in map(chr, range(128))]
_FOLDED_BYTES[list(_APOSTROPHES)] = _DROPPED


def romanise(text: str) -> str:
    """Return the text in lower case and in Latin letters, without accents."""
    # `html.unescape` raises an error for a character number with thousands of digits.
    if "&" in text and ";" in text and not re.search(r"&#\d{100}", text):
        text = html.unescape(text)
    if not text.isascii():
        # This comes before accents are dropped, since they tell letters apart: й is y, but и is i.
        text = _TO_ROMANISE.sub(lambda run: anyascii(run[0]), text)
    return fold_case_and_accents(text)


def fold(text: str) -> str:
    """Return romanised words with single spaces between them and no punctuation."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return _PUNCTUATION.sub(" ", romanise(text).translate(_APOSTROPHES)).strip()


def map_values(values: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Return `change` of each value. It is called once for each distinct one."""
    distinct = values.dictionary_encode()
    changed: list[str] = []
    for some in slices(len(distinct.dictionary), _VALUES_BETWEEN_CHECKS):
        stop_if_cancelled()
        changed += map(change, distinct.dictionary[some].to_pylist())
    return pa.array(changed, pa.large_string()).take(distinct.indices)


def map_words(values: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Return each value with `change` applied to its words. A word changed to nothing is dropped."""
    lists = pc.utf8_split_whitespace(values)
    return rejoin(lists, map_values(lists.flatten(), change))


def change_where(values: pa.Array, chosen: pa.Array, change: Change) -> pa.Array:
    """Return the values with `change` applied to the `chosen` ones, which saves time where those are few."""
    if not chosen.true_count:
        return values
    if chosen.true_count == len(values):
        return change(values)
    return pc.replace_with_mask(values, chosen, change(values.filter(chosen)))


def change_either(values: pa.Array, chosen: pa.Array, change: Change, otherwise: Change) -> pa.Array:
    """Return the values with `change` applied to the `chosen` ones, and `otherwise` to the rest."""
    return change_where(change_where(values, chosen, change), pc.invert(chosen), otherwise)


def respell(values: pa.Array, spellings: dict[str, str], *, only: bool = False) -> pa.Array:
    """Return `fold` of each value, with the words in `spellings` replaced. `only` drops the other words."""
    if are_few(values):
        folded = (" ".join(map(fold, value.split())).split() for value in values.to_pylist())
        respelt = ([spellings.get(word, "" if only else word) for word in words] for words in folded)
        return pa.array([" ".join(filter(None, words)) for words in respelt], pa.large_string())
    foreign = pc.or_(pc.invert(pc.string_is_ascii(values)), pc.match_substring(values, ";"))
    values = change_where(values, foreign, lambda chosen: map_words(chosen, fold))
    lists = pc.ascii_split_whitespace(translated(values, _FOLDED_BYTES))
    return rejoin(lists, replaced(lists.flatten(), spellings, only=only))


def replaced(words: pa.Array, spellings: dict[str, str], *, only: bool = False) -> pa.Array:
    """Return the words with those in `spellings` replaced. `only` makes the others empty."""
    if not (spellings or only):
        return words
    listed = pc.index_in(words, pa.array(list(spellings), pa.large_string()))
    respelt = pa.array(list(spellings.values()), pa.large_string()).take(listed)
    return pc.coalesce(respelt, text("") if only else words)


def fold_all(values: pa.Array) -> pa.Array:
    """Return `fold` of each value."""
    return respell(values, {})


def misspellings_of(spellings: dict[str, str], folded: pa.Array) -> dict[str, str]:
    """Return the same respellings for the words of `folded` that are one edit from a long listed word.

    Otherwise "holdings" would be shortened, and "holdigns" be left looking nothing like it.
    """
    seen = pc.unique(pc.ascii_split_whitespace(folded).flatten())
    found: dict[str, str] = {}
    for word, respelt in spellings.items():
        if len(word) >= 7:
            alike = seen.filter(pc.starts_with(seen, word[0])).to_pylist()
            near = process.extract(word, alike, scorer=OSA.distance, score_cutoff=1, limit=None)
            found |= {slip: respelt for slip, _, _ in near if slip not in spellings}
    return found


def rejoin(lists: pa.Array, words: pa.Array) -> pa.Array:
    """Return each list as one text, with `words` in the place of its own and the empty ones left out."""
    kept = pc.not_equal(words, text(""))
    before = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(kept.cast(pa.int32()))])
    return pc.binary_join(pa.ListArray.from_arrays(before.take(lists.offsets), words.filter(kept)), text(" "))


def byte_table(changes: dict[str, str]) -> np.ndarray:
    """Return a table for `translated`. Each character of a key becomes its value, or is dropped for ""."""
    table = np.arange(256, dtype=np.uint8)
    for characters, changed in changes.items():
        table[list(characters.encode())] = ord(changed) if changed else _DROPPED
    return table


def translated(values: pa.Array, table: np.ndarray, squeezed: bytes = b"") -> pa.Array:
    """Return the values with each byte looked up in a table, and then each run of a `squeezed` byte made one.

    It takes a tenth of the time of a regular expression that does the same.
    """
    is_squeezed = np.zeros(256, bool)
    is_squeezed[list(squeezed)] = True
    return Strings(*_translate(*Strings.of(values), table, is_squeezed)).arrow()


@njit(cache=True, nogil=True)
def _translate(
    chars: np.ndarray, starts: np.ndarray, table: np.ndarray, is_squeezed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    found, found_starts = np.empty(starts[-1] - starts[0], np.uint8), np.zeros(len(starts), np.int64)
    size = 0
    for value in range(len(starts) - 1):
        last = _DROPPED
        for at in range(starts[value], starts[value + 1]):
            found[size] = char = table[chars[at]]
            size += (char != _DROPPED) & ~((char == last) & is_squeezed[char])
            last = char
        found_starts[value + 1] = size
    return found[:size], found_starts


def spelling_table(groups: str) -> dict[str, str]:
    """Read groups such as "st street str, rd road", and map every word of a group to its first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


def fill_blanks(values: pa.Array, fallback: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, text("")), fallback, values)
