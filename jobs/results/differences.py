"""Marking the words in which two values differ, where that is more than how they are written."""

import re
from collections import Counter

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

_WORD = re.compile(r"[^\W_]+")


def marked(value: str, other: str, longest: int = 300) -> SafeString:
    """`value` as HTML, with `<mark>` around the words that `other` lacks.

    Case, punctuation and the order of words don't count. Nothing is marked against an empty value, which is
    no evidence either way.
    """
    shown, pieces, written = value.strip()[:longest], [], 0
    for start, end in _differing(shown, other.strip()[:longest]):
        pieces.append(format_html("{}<mark>{}</mark>", shown[written:start], shown[start:end]))
        written = end
    ellipsis = "…" if len(value.strip()) > longest else ""
    return mark_safe("".join(pieces) + escape(shown[written:] + ellipsis))


def _differing(shown: str, against: str) -> list[tuple[int, int]]:
    """Return where each run of differing words starts and ends."""
    found = list(_WORD.finditer(shown))
    words, others = [word[0].casefold() for word in found], [w.casefold() for w in _WORD.findall(against)]
    if not against or "".join(words) == "".join(others):
        return []
    # In two dates or codes of one format, the order of the parts counts.
    is_in_order = "".join(words).isdecimal() and list(map(len, words)) == list(map(len, others))
    spare = Counter(others)
    runs: list[tuple[int, int]] = []
    for at, (word, place) in enumerate(zip(words, found, strict=True)):
        if word == others[at] if is_in_order else spare[word] > 0:
            spare[word] -= 1
        elif runs and runs[-1][1] == found[at - 1].end():
            runs[-1] = (runs[-1][0], place.end())
        else:
            runs.append(place.span())
    return runs
