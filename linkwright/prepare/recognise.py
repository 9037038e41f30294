"""Telling the kind of each column of a table from its header and its values."""

import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from linkwright.prepare import dates, world_names
from linkwright.prepare.kinds import DATES, KINDS, PERSON_NAMES
from linkwright.prepare.names import SEX_WORDS, TITLES, full_forms
from linkwright.prepare.standardise import LEGAL_FORMS, STREET_WORDS
from linkwright.prepare.words import fold

_SOME_NAME = r"\b(name|nom|nombre|nome|naam|navn|namn)s?\b"
_SOMEONE_ELSE = r"\b(mother|father|parent|spouse|partner|guardian|kin|doctor|gp|emergency)s?\b"
_NUMBER = r"[-(]?[$€£¥]? ?\d[\d,' ]*(\.\d+)?\)?\.?,? ?([$€£%]|[a-zA-Z]{3})?"
_EAST_ASIAN_NAME = "[\u3400-\u9fff\uac00-\ud7a3]{1,2} ?[\u3400-\u9fff\uac00-\ud7a3]{1,2}"
_POSTCODE = r"(?i)[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}|\d{5}-\d{4}"


def header_words(header: str) -> str:
    """A header's folded words, with firstName read as two."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", header))


@dataclass(frozen=True)
class Sample:
    """A column's header and some of its filled cells."""

    header: str
    cells: list[str]
    distinct: float  # Distinct values per filled cell, in the whole column.
    filled: float

    @cached_property
    def label(self) -> str:
        return header_words(self.header)

    @cached_property
    def words(self) -> list[list[str]]:
        return [words for cell in self.cells if (words := fold(cell[:300]).split())] or [[""]]

    @cached_property
    def length(self) -> float:
        return statistics.fmean(map(len, self.words))

    @property
    def is_own_name(self) -> bool:
        return bool(re.search(_SOME_NAME, self.label)) and not re.search(_SOMEONE_ELSE, self.label)

    def matching(self, pattern: str) -> float:
        expression = re.compile(pattern)
        return sum(bool(expression.fullmatch(cell.strip()[:300])) for cell in self.cells) / len(self.cells)

    def share(self, test: Callable[[list[str]], object]) -> float:
        return sum(bool(test(words)) for words in self.words) / len(self.words)

    @cached_property
    def years(self) -> list[int]:
        """Of the cells that are whole dates."""
        parsed = (dates.parse(cell, "day-first") for cell in self.cells if len(cell) <= 40)
        return sorted(int(digits[:4]) for digits in parsed if dates.is_valid(digits))

    @cached_property
    def given_names(self) -> float:
        known = {word for words in self.words for word in words[:3] if word in full_forms() and len(word) > 2}
        # A few alone prove nothing: May and June are months, and Victoria is a state.
        return self.share(lambda words: known.intersection(words[:3])) * (
            len(known) >= min(12, len(self.cells) / 4)
        )

    @cached_property
    def names_people(self) -> bool:
        """Whether these are people's full names, of any country."""
        if self.length >= 4.5 or self.given_names > 0.25:
            return self.length < 4.5
        if self.matching(_EAST_ASIAN_NAME) > 0.8:
            return True
        if self.share(lambda words: 2 <= len(words) <= 5 and LEGAL_FORMS.isdisjoint(words)) < 0.6:
            return False
        given, surnames = world_names.given_names(), world_names.surnames()
        whole = self.share(lambda words: given.intersection(words) and set(words[:2]) - given <= surnames)
        # Lists of surnames are short, so a given name at one end of most names will do as well.
        return whole > 0.3 or self.share(lambda words: words[0] in given or words[-1] in given) > 0.75


def recognise(samples: list[Sample]) -> dict[str, str]:
    """The kind of each column, by header."""
    kinds = {sample.header: _by_header(sample) or _by_values(sample) for sample in samples}
    for sample in samples:
        if kinds[sample.header] in ("category", "text") and sample.is_own_name:
            kinds[sample.header] = _kind_of_name(sample, set(kinds.values())) or kinds[sample.header]
    _fill_gaps(samples, kinds)
    return kinds


def _by_header(sample: Sample) -> str | None:
    if sample.share(lambda words: words[0] in TITLES and len(words) == 1) > 0.7:
        return "sex"
    if re.search(_SOMEONE_ELSE, sample.label):
        return "text" if sample.length >= 1.8 else "category"
    named = (kind.name for kind in KINDS.values() if kind.header and re.search(kind.header, sample.label))
    return next((kind for kind in named if _fits(sample, kind)), None)


def _fits(sample: Sample, kind: str) -> bool:
    """Whether the values bear out what a header suggests. "E-mail allowed" holds no e-mail addresses."""
    digits = sample.matching(r".*\d.*")
    if kind in DATES:
        return len(sample.years) > 0.3 * len(sample.cells) or sample.matching(r"\d{4}(\D\d\d?)?") > 0.5
    if kind == "email":
        return sample.matching(r".*@.*") > 0.3
    if kind == "identifier":
        return digits > 0.5 and sample.distinct > 0.03 and sample.matching(r"\d{1,2}") < 0.9
    if kind in ("phone", "postcode", "house_number", "birth_part", "number"):
        return digits > 0.4
    if kind in ("title", "organisation", *PERSON_NAMES):
        return sample.matching(r"[^\s]*\d[^\s]*") < 0.6
    return True


def _by_values(sample: Sample) -> str:
    if sample.matching(r"\S+@\S+\.\S+") > 0.6:
        return "email"
    if sample.matching(r"(?i)(https?://|www\.)\S+") > 0.6:
        return "website"
    if sample.share(lambda words: len(words) == 1 and words[0] in SEX_WORDS) > 0.85:
        return "sex"
    if len(sample.years) > 0.7 * len(sample.cells) and sample.matching(r"[\d.]{1,6}|(\S+ ){5}.*") < 0.7:
        early, middle, late = (sample.years[len(sample.years) * tenth // 10] for tenth in (1, 5, 9))
        return "birth_date" if late - early >= 15 and middle < date.today().year - 15 else "date"
    if sample.matching(r"(?=(\D*\d){9})(\+|\(|0|\d+[ .-]\d+[ .-])[\d ()./-]{6,18}") > 0.7:
        return "phone"
    if sample.matching(_POSTCODE) > 0.6:
        return "postcode"
    if sample.matching(r"(?=.*\d)[\w/-]{6,}") > 0.8 and sample.distinct > 0.2:
        return "identifier"
    if sample.matching(r"\d{4,5}") > 0.9 and sample.matching(r"(18|19|20)\d\d") < 0.7:
        return "postcode"
    if sample.matching(_NUMBER) > 0.85:
        return "number"
    if sample.share(lambda words: 1 < len(words) < 12 and STREET_WORDS.intersection(words)) > 0.5:
        return "address"
    if sample.share(lambda words: words[-1] in LEGAL_FORMS and len(words) > 1) > 0.25:
        return "organisation"
    if sample.length < 1.4 and sample.given_names > 0.4:
        return "given_name"
    if sample.length < 3.5 and sample.given_names > 0.45 and sample.distinct > 0.1:
        return "full_name"
    return "text" if sample.length >= 1.8 else "category"


def _kind_of_name(sample: Sample, others: set[str]) -> str | None:
    """A column called just "name" may hold a part of a person's name, all of it, or a thing's."""
    if "given_name" in others and "surname" not in others:
        return "surname"
    if "surname" in others and "given_name" not in others:
        return "given_name"
    if others & {*PERSON_NAMES, "title", "organisation"} and sample.given_names < 0.25:
        return None
    if sample.length < 4.5 and (others & {"birth_date", "birth_part", "sex"} or sample.names_people):
        return "full_name"
    return "organisation" if sample.length < 4.5 else "title"


def _fill_gaps(samples: list[Sample], kinds: dict[str, str]) -> None:
    """Where no header says so, the most varied columns of words are the names."""
    found = set(kinds.values())
    unnamed = [
        sample
        for sample in sorted(samples, key=lambda sample: -sample.distinct * sample.filled)
        if kinds[sample.header] in ("category", "text") and sample.matching(r".*[^\W\d_]{2}.*") > 0.7
    ]
    varied = [sample for sample in unnamed if sample.distinct > 0.02]
    if found & {*PERSON_NAMES, "birth_date", "sex"}:
        if "full_name" not in found:
            wanted = [kind for kind in ("surname", "given_name") if kind not in found]
            if len(wanted) == 2 and varied and 1.8 <= varied[0].length < 4.5:
                wanted = ["full_name"]
            short = [sample for sample in varied if sample.length < (4.5 if wanted == ["full_name"] else 1.8)]
            kinds.update(zip((sample.header for sample in short), wanted, strict=False))
    elif not found & {"title", "organisation"}:
        named = [s for s in varied if s.distinct > 0.2 and s.length >= 1.3 and len(set(s.cells)) > 3]
        if best := [s for s in named if s.length < 20] or named:
            kinds[best[0].header] = _kind_of_name(best[0], set()) or "title"
