"""A person's name in parts, each spelt as it was written."""

import re

from linkwright.text.folding import fold
from linkwright.text.names import QUALIFICATIONS, TITLES

NAME_PARTS = ("title", "given_name", "middle_name", "surname", "suffix")

CONJUNCTIONS = {"&", "and", "+", "/", "und"}  # Between the names or titles of a couple.

_GENERATIONS = {"jr", "jnr", "sr", "snr", "ii", "iii", "iv", "2nd", "3rd", "4th"}
_SUFFIXES = _GENERATIONS | set(QUALIFICATIONS.split())
_ALSO_SURNAMES = {"junior", "senior"}
# Words that begin a surname: Ludwig van Beethoven, Ana de la Cruz.
_PARTICLES = re.compile("van|von|de[rnl]?|della|di|das?|dos|du|la|le|te[rn]|bin|ibn|al|el|st|mac")
# A Han or Hangul name is written as one word, with the surname in its first character.
_EAST_ASIAN = re.compile("([\u3400-\u9fff\uac00-\ud7a3]) ?([\u3400-\u9fff\uac00-\ud7a3]{1,2})")


def name_parts(name: str) -> tuple[str, ...]:
    """The `NAME_PARTS` of "Dr Ann B. van Cole Jr" or "van Cole, Ann B.". Every word goes into one of them."""
    if found := _EAST_ASIAN.fullmatch(name.strip()):
        return "", found[2], "", found[1], ""
    pieces = [words for piece in name.split(",") if (words := piece.split())]
    if not pieces:
        return ("",) * len(NAME_PARTS)
    suffix: list[str] = []
    while len(pieces) > 1 and all(bare(word) in _SUFFIXES | _ALSO_SURNAMES for word in pieces[-1]):
        suffix = pieces.pop() + suffix
    for words in pieces:
        while len(words) > 1 and bare(words[-1]) in _SUFFIXES | (_ALSO_SURNAMES if words[2:] else set()):
            suffix.insert(0, words.pop())
    title = [word for words in pieces for word in _take_titles(words, keep=int(words is pieces[0]))]
    if len(pieces) > 1:
        surname, given = pieces[0], [word for words in pieces[1:] for word in words]
    else:
        words = pieces[0]
        start, earliest = len(words) - 1, 0 if title and words[0].islower() else 1
        while start > earliest and _PARTICLES.fullmatch(bare(words[start - 1])):
            start -= 1
        given, surname = words[:start], words[start:]
    # A couple's given names stay together, and so do their titles: "Mr John & Mrs Mary Cole".
    first = 1
    joins = [place for place, word in enumerate(given) if place and word.lower() in CONJUNCTIONS]
    if joins:
        partner = given[joins[-1] + 1 :]
        title += _take_titles(partner, keep=0)
        given = given[: joins[-1] + 1] + partner
        first = joins[-1] + 2
    return tuple(" ".join(words) for words in (title, given[:first], given[first:], surname, suffix))


def bare(word: str) -> str:
    """The word in lower case, without accents or punctuation."""
    return fold(word).replace(" ", "")


def is_title(word: str) -> bool:
    """Whether the word is a title, or several written as one, such as Mr/Mrs."""
    return all(bare(part) in TITLES for part in re.split("[&/+]", word))


def _take_titles(words: list[str], keep: int) -> list[str]:
    """Remove the leading titles, "Mr and Mrs" among them, and return them. `keep` words are always left."""
    count = 0
    for at, word in enumerate(words[: len(words) - keep]):
        if is_title(word):
            count = at + 1
        elif not (count and word.lower() in CONJUNCTIONS):
            break
    titles, words[:] = words[:count], words[count:]
    return titles
