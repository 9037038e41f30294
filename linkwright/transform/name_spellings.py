"""Removing a name's titles and spelling out its nicknames. Each word is judged by its place in the name."""

import re
from itertools import pairwise

from linkwright.text.folding import spelling_table
from linkwright.transform.capitals import in_case_of
from linkwright.transform.name_parts import CONJUNCTIONS, bare, is_title, name_parts

# Titles that are surnames too, and so are titles only before a name.
_ALSO_SURNAMES = {"doctor", "herr", "frau", "senor", "monsieur", "mister", "sir"}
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


def without_titles(name: str) -> str:
    """From "Mr & Mrs J Smith" to "J Smith", and from "Mr J & Mrs M Smith" to "J & M Smith"."""
    pieces = [words for piece in name.split(",") if (words := piece.split())]
    # In "Herr, Dr Anna", the words after the comma are given names, and so none of them is a surname.
    kept = (_untitled(words, has_surname=number == 0) for number, words in enumerate(pieces))
    return ", ".join(" ".join(words) for words in kept if words)


def _untitled(words: list[str], *, has_surname: bool) -> list[str]:
    kept: list[str] = []
    for place, word in enumerate(words):
        starts_name = not kept or kept[-1].lower() in CONJUNCTIONS
        is_last = place == len(words) - 1
        if has_surname and bare(word) in _ALSO_SURNAMES and (is_last or not starts_name):
            kept.append(word)
        elif is_title(word) or (word.lower() in CONJUNCTIONS and starts_name and place > 0):
            continue
        else:
            kept.append(word)
    # "John Smith & Mrs" leaves a conjunction with nothing to join.
    if kept and kept[-1].lower() in CONJUNCTIONS and is_title(words[-1]):
        kept.pop()
    return kept


def with_full_given_names(name: str) -> str:
    """From "Bill Ray" to "William Ray". Surnames and middle names stay, and a lone word is a given name."""
    title, given, _, surname, _ = name_parts(name)
    given_words = given.split() or ([] if title else surname.split())
    first_names = [word for before, word in pairwise(["&", *given_words]) if before.lower() in CONJUNCTIONS]
    if not title and given_words and given_words[-1].lower() in CONJUNCTIONS:
        first_names.append(surname)  # "Bill & Sue" has no surname.

    name = " ".join(name.split())
    surname_first = f"{surname}," in name and given_words[:1] and given_words[0] in name.partition(",")[2]
    start = name.index(",") if surname_first else 0
    for written in first_names:
        found = re.compile(rf"(?<![^\s,]){re.escape(written)}(?![^\s,])").search(name, start)
        if found:
            full = _FULL_NAMES.get(written.lower())
            respelt = in_case_of(written, full) if full else written
            name = name[: found.start()] + respelt + name[found.end() :]
            start = found.start() + len(respelt)
    return name
