"""A sample of a column's cells, and the measures of it by which its type is told."""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from linkwright.schema.meanings import Meaning
from linkwright.text import dates, world_names
from linkwright.text.folding import fold
from linkwright.text.names import full_forms
from linkwright.text.things import LEGAL_FORMS

MIN_PHRASE_WORDS = 1.8  # On average. A column with fewer holds single words.
MAX_NAME_WORDS = 4.5  # On average, in a column of names of people or organisations.
# Regular expressions over a header's words.
SOME_NAME = r"\b(name|nom|nombre|nome|naam|navn|namn)s?\b"
SOMEONE_ELSE = (
    r"\b(mother|father|parent|spouse|wife|husband|partner|guardian|kin|doctor|gp|emergency|manager|"
    r"supervisor)s?\b|\w by\b"
)
_EAST_ASIAN_NAME = "[\u3400-\u9fff\uac00-\ud7a3]{1,2} ?[\u3400-\u9fff\uac00-\ud7a3]{1,2}"
_HAN = re.compile("[\u3400-\u9fff]")
_MAX_CHARACTERS = 300  # Of a cell that are looked at.


def header_words(header: str) -> str:
    """Return a header's folded words, with firstName read as two."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", header))


@dataclass(frozen=True)
class Sample:
    header: str
    cells: list[str]  # Some cells that are neither empty nor placeholders.
    distinct: float  # The whole column's distinct values for each filled cell.
    filled: float  # The share of the whole column that is filled.
    values: int = 0  # The number of the whole column's distinct values.

    @cached_property
    def label(self) -> str:
        return header_words(self.header)

    @property
    def is_unheaded(self) -> bool:
        """Whether the header says nothing, as "Column 3" doesn't."""
        return bool(re.fullmatch(r"(field|column|col|var|unnamed|\w)? ?\d*", self.label))

    def is_headed(self, pattern: str) -> bool:
        """Return whether a regular expression finds the header's words, also turned as in "name first"."""
        return self.besides(pattern) is not None

    def is_only_headed(self, pattern: str) -> bool:
        """Return whether the header is plain: it has no word but those that the expression finds."""
        return self.besides(pattern) == ()

    def besides(self, pattern: str) -> tuple[str, ...] | None:
        """Return the header's words that a regular expression doesn't touch, or None if it finds nothing."""
        words = self.label.split()
        for label in (self.label, " ".join(reversed(words))) if len(words) == 2 else (self.label,):
            if pattern and re.search(pattern, label):
                return tuple(word for word in re.sub(pattern, "*", label).split() if "*" not in word)
        return None

    @cached_property
    def words(self) -> list[list[str]]:
        """The folded words of each cell."""
        return [words for cell in self.cells if (words := fold(cell[:_MAX_CHARACTERS]).split())] or [[""]]

    @cached_property
    def length(self) -> float:
        """The mean number of words in a cell. Chinese and Japanese have a word for about three characters."""
        unspaced = len(_HAN.findall("".join(cell[:_MAX_CHARACTERS] for cell in self.cells)))
        return max(statistics.fmean(map(len, self.words)), unspaced / 3 / len(self.cells))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(cell.strip()[:_MAX_CHARACTERS] for cell in self.cells)

    def matching(self, pattern: str) -> float:
        """Return the share of cells that a regular expression matches in full."""
        expression = re.compile(pattern)
        matched = sum(count for cell, count in self._counts.items() if expression.fullmatch(cell))
        return matched / len(self.cells)

    def share(self, test: Callable[[list[str]], object]) -> float:
        """Return the share of cells whose words pass a test."""
        return sum(1 for words in self.words if test(words)) / len(self.words)

    def has_digits(self) -> bool:
        return self.matching(r".*\d.*") > 0.4

    def has_words(self) -> bool:
        return self.matching(r".*[^\W\d_]{2}.*") > 0.7

    def is_not_codes(self) -> bool:
        return self.matching(r"[^\s]*\d[^\s]*") < 0.6

    def is_given_names(self) -> bool:
        return self.length < 1.4 and self.given_names > 0.4

    @cached_property
    def years(self) -> list[int]:
        """The years of the cells that are whole dates, in ascending order."""
        parsed = {cell: dates.parse(cell, "day-first") for cell in self._counts if len(cell) <= 40}
        valid = (cell for cell, digits in parsed.items() if dates.is_valid(digits))
        return sorted(int(parsed[cell][:4]) for cell in valid for _ in range(self._counts[cell]))

    @property
    def middle_year(self) -> int:
        return self.years[len(self.years) // 2] if self.years else 0

    def known_as(self, meaning: Meaning) -> float:
        """Return the share of cells that are a known surname, or else a known given name."""
        known = world_names.surnames() if meaning is Meaning.SURNAME else world_names.given_names()
        return self.share(known.issuperset)

    @cached_property
    def lists_people(self) -> bool:
        """Whether the cells are long, and mostly initials and people's names, as a paper's authors are."""
        if self.length < MAX_NAME_WORDS:
            return False
        words = [word for cell in self.words for word in cell]
        given, surnames = world_names.given_names(), world_names.surnames()
        return statistics.fmean(len(word) == 1 or word in given or word in surnames for word in words) > 0.4

    @cached_property
    def given_names(self) -> float:
        """The share of cells that have a known English given name among their first words."""
        known = {word for words in self.words for word in words[:3] if word in full_forms() and len(word) > 2}
        # A few alone prove nothing: May and June are months, and Victoria is a state.
        if len(known) < min(12, len(self.cells) / 4):
            return 0
        return self.share(lambda words: known.intersection(words[:3]))

    @cached_property
    def names_people(self) -> bool:
        """Whether the cells are people's full names, of any country."""
        if self.length >= MAX_NAME_WORDS:
            return False
        if self.given_names > 0.25 or self.matching(_EAST_ASIAN_NAME) > 0.8:
            return True
        if self.share(lambda words: 2 <= len(words) <= 5 and LEGAL_FORMS.isdisjoint(words)) < 0.6:
            return False
        given, surnames = world_names.given_names(), world_names.surnames()
        whole = self.share(lambda words: given.intersection(words) and set(words[:2]) - given <= surnames)
        # Lists of surnames are short, so a given name at one end of most names will do as well.
        return whole > 0.3 or self.share(lambda words: words[0] in given or words[-1] in given) > 0.75
