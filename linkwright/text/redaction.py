"""Which of a row's values point to one person, and hiding them in free text."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from rapidfuzz import fuzz

ERASED = "[erased]"
ENTITY_ID = re.compile(r"E[0-9A-Z]{10}")

_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
# A phone, account or insurance number: one that has at least seven digits, and is no date or decimal.
_NUMBER = re.compile(r"[A-Za-z]{0,3}[ (+-]*(?:\d[ ()-]*){7,}[A-Za-z]?")
_DATE = re.compile(r"(19|20)\d\d-?[01]\d-?[0-3]\d|\d\d?-\d\d?-(19|20)\d\d")
_WORD = re.compile(r"[^\W_]{4,}")
_QUOTED = re.compile(r"""(?P<limit>(?:<|(?<!<)>)=?\s*)?(["']).*?\2""")
_MIN_LENGTH = 4  # Shorter values single nobody out, and occur in other words.
_MISSPELT_FROM = 80  # The percentage of similarity from which one word is a slip for another.
_MAX_WORDS = 4  # A longer cell is a note, whose single words are ordinary ones.
# The settings and summaries' fields in which a person's values can be quoted. Others name columns or choices.
_FREE_TEXT = frozenset({"value", "left_out", "note", "notes", "warnings", "hold"})
_RULES = frozenset({"always_link", "never_link"})


def contacts_in(cells: Iterable[str]) -> set[str]:
    """Return the e-mail addresses and long numbers among a row's cells, in lower case."""
    found = set()
    for cell in map(str.strip, cells):
        found |= set(_EMAIL.findall(cell))
        if _NUMBER.fullmatch(cell) and not _DATE.fullmatch(cell):
            found.add(cell)
    return {each.lower() for each in found}


class Redactor:
    """Replaces one person's values in names, notes, messages and rules.

    A value that `is_common`, such as a town, says nothing about them and stays. That takes a search, so it is
    asked only about values that some text does hold.
    """

    def __init__(self, cells: Iterable[str], is_common: Callable[[str], bool]) -> None:
        filled = {cell.strip().lower() for cell in cells}
        words = {word for cell in filled if len(cell.split()) <= _MAX_WORDS for word in _WORD.findall(cell)}
        self._contacts, self._is_common = contacts_in(filled), cache(is_common)
        values = {value for value in filled | words | self._contacts if len(value) >= _MIN_LENGTH}
        self._values = sorted(values, key=len, reverse=True)

    def is_theirs(self, value: str) -> bool:
        """Whether the whole value, such as an id, is the person's and nobody else's."""
        return self.text(value.strip()) == ERASED

    def text(self, text: str) -> str:
        lowered = text.lower()
        for value in self._values:
            if value in lowered and (value in self._contacts or not self._is_common(value)):
                text = re.sub(rf"(?i)(?<![^\W_]){re.escape(value)}(?![^\W_])", ERASED, text)
        return text

    def quotations(self, code: str) -> str:
        """Return a rule or a query with only its quoted values redacted, so that it still reads.

        A limit, as in `born < "1961-04-23"`, is about everybody, and stays.
        """
        return _QUOTED.sub(lambda quoted: quoted[0] if quoted["limit"] else self.text(quoted[0]), code)

    def json(self, value: Any, *, is_free_text: bool = False) -> Any:
        """Return stored settings, or the like, with their free text and their rules' quotations redacted."""
        if isinstance(value, dict):
            return {
                name: self.quotations(part)
                if name in _RULES and isinstance(part, str)
                else self.json(part, is_free_text=is_free_text or name in _FREE_TEXT)
                for name, part in value.items()
            }
        if isinstance(value, list | tuple):
            kept = [part for part in value if not self._is_their_entry(part)]
            return [self.json(part, is_free_text=is_free_text) for part in kept]
        return self.text(value) if is_free_text and isinstance(value, str) else value

    def _is_their_entry(self, entry: Any) -> bool:
        """Whether it is a vocabulary's entry that serves only them. One for a nickname serves others too."""
        if not isinstance(entry, dict) or not {"text", "means"} <= entry.keys():
            return False
        written, means = entry["text"], entry["means"]
        if means and self.text(means) == means:
            return False
        is_misspelling = fuzz.ratio(written.lower(), (means or "").lower()) >= _MISSPELT_FROM
        return self.text(written) != written or (is_misspelling and not self._is_common(written.lower()))
