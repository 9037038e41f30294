"""Marking where two values differ in what they say, and not just in how they are written."""

import re
from collections import Counter
from itertools import groupby

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

# Below this similarity, letters that two words share are chance, and marking around them reads as noise.
_RELATED = 0.5
_WORD = re.compile(r"[^\W_]+")


def marked(value: str, other: str, longest: int = 300) -> SafeString:
    """`value` as HTML, with `<mark>` around what `other` lacks.

    Case, punctuation and the order of words don't count. Nothing is marked against an empty value, which is
    no evidence either way.
    """
    shown, against = value.strip()[:longest], other.strip()[:longest]
    places = _differing(shown, against)
    pieces = [
        format_html("<mark>{}</mark>" if differs else "{}", "".join(letter for _, letter in run))
        for differs, run in groupby(enumerate(shown), lambda each: each[0] in places)
    ]
    return mark_safe("".join(pieces) + escape("…" * (len(value.strip()) > longest)))


def _differing(shown: str, against: str) -> set[int]:
    words, others = _words(shown), _words(against)
    whole, other_whole = ("".join(word for word, _ in each) for each in (words, others))
    if not against or whole == other_whole:
        return set()
    if whole.isdecimal():  # In a date or a code, the order of its parts counts.
        words, others = [(whole, [at for _, places in words for at in places])], [(other_whole, [])]
    found: set[int] = set()
    spare = Counter(word for word, _ in others)
    unshared = list(spare - Counter(word for word, _ in words))
    after = None  # The end of the word before, if all of that is marked.
    for word, places in words:
        if spare[word] > 0:
            spare[word] -= 1
            after = None
        elif letters := _changed_letters(word, unshared):
            found.update(places[at] for at in letters)
            after = None
        else:
            found.update(range(places[0] if after is None else after, places[-1] + 1))
            after = places[-1]
    return found


def _words(text: str) -> list[tuple[str, list[int]]]:
    """Each in lower case, with its letters' places. A letter whose lower case is longer keeps one place."""
    return [
        ("".join(letter.lower()[0] for letter in word[0]), list(range(*word.span())))
        for word in _WORD.finditer(text)
    ]


def _changed_letters(word: str, others: list[str]) -> list[int]:
    """Those that the most similar of `others` lacks. None if it only has more, or if none is similar."""
    nearest = process.extractOne(
        word, others, scorer=Levenshtein.normalized_similarity, score_cutoff=_RELATED
    )
    if nearest is None:
        return []
    return [step.src_pos for step in Levenshtein.editops(word, nearest[0]) if step.tag != "insert"]
