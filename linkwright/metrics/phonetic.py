"""Metrics under which cells agree when they sound alike."""

import re
from collections.abc import Callable
from itertools import groupby

import jellyfish
import numpy as np
from anyascii import anyascii
from metaphone import doublemetaphone

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.metric import Broadcasting, Metric

_SOUNDEX_DIGITS = str.maketrans("AEIOUYBFPVCGJKQSXZDTLMNR", "000000111122222222334556", "HW")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NOT_LATIN = re.compile(r"[^A-Z]+")

REVERSE = Parameter("reverse", bool, False, "Code the value backwards, which forgives a wrong first letter.")


def letters(text: str) -> str:
    """Return the text's letters alone, as Latin capitals."""
    if not text.isascii():
        text = anyascii(_NOT_LETTERS.sub("", text))
    return _NOT_LATIN.sub("", text.upper())


def soundex(word: str, length: int = 4) -> str:
    """Return the American Soundex of a word in Latin capitals. Libraries offer only the length 4."""
    first = word[0].translate(_SOUNDEX_DIGITS) or "0"
    digits = [digit for digit, _ in groupby(first + word[1:].translate(_SOUNDEX_DIGITS))]
    return (word[0] + "".join(digits[1:]).replace("0", "")).ljust(length, "0")[:length]


def phonetic(
    name: str,
    title: str,
    help: str,
    coder: Callable[[str, Settings], tuple[str, ...]],
    *parameters: Parameter,
    advanced: bool = False,
    preparing_nanoseconds: float = 130,
) -> Metric:
    """Return a metric, given a function that gives one or two codes for a word in Latin capitals."""

    def codes(text: str, settings: Settings) -> tuple[str, ...]:
        word = letters(text)
        if not word:
            return ()
        if settings["reverse"]:
            word = word[::-1]
        return tuple(code for code in coder(word, settings) if code)

    class SameSound(Broadcasting):
        @classmethod
        def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
            number_of: dict[str | int, int] = {}
            first, second = [], []
            for value, text in enumerate(column.texts):
                # A value with no code stands for itself, and so agrees with nothing else.
                own = codes(text, settings) or (value,)
                first.append(number_of.setdefault(own[0], len(number_of)))
                second.append(number_of.setdefault(own[-1], len(number_of)))
            return {"first": np.array(first, np.int32), "second": np.array(second, np.int32)}

        def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
            first, second = self.arrays["first"], self.arrays["second"]
            a, b, c, d = first[left], second[left], first[right], second[right]
            return (a == c) | (a == d) | (b == c) | (b == d)

    return Metric(
        name=name,
        title=title,
        help=help,
        parameters=(*parameters, REVERSE),
        advanced=advanced,
        comparer=SameSound,
        nanoseconds=0.5,
        preparing_nanoseconds=preparing_nanoseconds,
        growth=0,
        codes=codes,
        suits=lambda text: bool(letters(text)),
        unsuitable="It holds numbers, which have no sound: they would agree only when exactly equal.",
    )


SOUNDEX = phonetic(
    "soundex",
    "Soundex",
    "Gives each value a short code for how it sounds in English, so Smith agrees with Smyth.",
    lambda word, settings: (soundex(word, settings["length"]),),
    Parameter("length", int, 4, "How many characters a code has.", 1, 100),
)
NYSIIS = phonetic(
    "nysiis",
    "NYSIIS",
    "A sound code that keeps the place of vowels, so it tells more names apart than Soundex.",
    lambda word, settings: (jellyfish.nysiis(word)[: settings["length"]],),
    Parameter("length", int, None, "Cut codes to this length (6 in the original). Empty: keep all.", 1),
)
DOUBLE_METAPHONE = phonetic(
    "double-metaphone",
    "Double Metaphone",
    "Gives each value up to two sound codes, for names from many languages, so Smith agrees with Schmidt.",
    lambda word, settings: doublemetaphone(word),
    preparing_nanoseconds=700,
)
METAPHONE = phonetic(
    "metaphone",
    "Metaphone",
    "A sound code built on the rules of English spelling, so Knight agrees with Night.",
    lambda word, settings: (jellyfish.metaphone(word),),
    advanced=True,
)
ONCA = phonetic(
    "onca",
    "ONCA",
    "The Oxford name code: NYSIIS and then Soundex, which gathers more spellings than either alone.",
    lambda word, settings: (soundex(jellyfish.nysiis(word) or word),),
    advanced=True,
)
