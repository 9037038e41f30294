"""Folding text to plain words. Python sees each distinct word once, however many rows hold it."""

import html
import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

# Han and Hangul stay as written: their romanisations give many different names one spelling.
_KEPT_SCRIPTS = "\u3400-\u9fff\uac00-\ud7a3"
_TO_ROMANISE = re.compile(f"[^\x00-\x7f{_KEPT_SCRIPTS}]+")
_PUNCTUATION = re.compile(f"[^a-z0-9{_KEPT_SCRIPTS}]+")
_APOSTROPHES = str.maketrans("", "", "'`")


def text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def romanise(text: str) -> str:
    """Lower case, without accents, in Latin letters."""
    if "&" in text and ";" in text:
        text = html.unescape(text)
    return text.lower() if text.isascii() else _TO_ROMANISE.sub(lambda run: anyascii(run[0]), text).lower()


def fold(text: str) -> str:
    """Romanised words with single spaces between them and no punctuation."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return _PUNCTUATION.sub(" ", romanise(text).translate(_APOSTROPHES)).strip()


def map_values(values: pa.Array, change: Callable[[str], str]) -> pa.Array:
    distinct = values.dictionary_encode()
    changed = pa.array([change(value) for value in distinct.dictionary.to_pylist()], pa.large_string())
    return changed.take(distinct.indices)


def map_words(values: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Each value with `change` applied to its words. A word changed to nothing is dropped."""
    lists = pc.utf8_split_whitespace(values)
    words = map_values(lists.flatten(), change)
    kept = pc.not_equal(words, "")
    before = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(kept.cast(pa.int32()))])
    return pc.binary_join(pa.ListArray.from_arrays(before.take(lists.offsets), words.filter(kept)), text(" "))


def respell(values: pa.Array, spellings: dict[str, str]) -> pa.Array:
    """Folded, with each word that `spellings` lists replaced."""

    def change(word: str) -> str:
        return " ".join(filter(None, (spellings.get(part, part) for part in fold(word).split())))

    return map_words(values, change)


def spelling_table(groups: str) -> dict[str, str]:
    """From "st street str, rd road": every word of a group is respelt as its first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


def fill_blanks(values: pa.Array, fallback: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, ""), fallback, values)
