"""The grades that comparing two values can give, and what is expected of each before any data is seen."""

from dataclasses import dataclass
from typing import NamedTuple

MISSING, EXACT, TYPO, CLOSE, PART, INITIAL, ALIKE, VARIANT, SWAPPED, NAMESAKE, DIFFERENT = range(11)
# Texts are graded by cosine. Within one: from WITHIN up, in quarters. Otherwise: from OVERLAP up, in tenths.
WITHIN, OVERLAP = 11, 14
GRADES = OVERLAP + 9
# An outcome is one byte: the grade, then three bits that place a cosine within its band.
STEPS = 8


class Grade(NamedTuple):
    words: str
    m: float  # How often it is expected between rows of one entity,
    u: float  # and between strangers.
    closeness: int = 0  # 2: the values agree, 1: they nearly do. Columns that follow this one then say less.
    heaviest: float = 17  # The most that it may weigh, as a natural logarithm.
    min_factor: float = 0  # The smallest Bayes factor that it may have.


@dataclass(frozen=True)
class Scale:
    """One way of grading. The expectations are round guesses, which the data soon outweighs."""

    grades: dict[int, Grade]
    rare_typos: float = 0  # How far a near miss, like an exact match, weighs more on a rare value.


def _bands(within: list[float], overlap: list[float], chance: float) -> dict[int, Grade]:
    grades = {}
    for band, m in enumerate(within):
        words = f"one within the other, {25 * band + 25}% or more alike"
        grades[WITHIN + band] = Grade(words, m, chance * (30, 6, 2)[band], 1 + (band > 0))
    for band, m in enumerate(overlap):
        u = chance * (3000, 900, 300, 100, 40, 15, 6, 2, 1)[band]
        grades[OVERLAP + band] = Grade(f"{10 * band + 10}% or more alike", m, u, (band > 2) + (band > 5))
    return grades


def _same(m: float, u: float) -> dict[int, Grade]:
    return {EXACT: Grade("same", m, u, 2)}


def _different(m: float) -> dict[int, Grade]:
    return {DIFFERENT: Grade("different", m, 1)}


_WORD = {
    **_same(0.78, 2e-3),
    TYPO: Grade("one letter apart", 0.11, 5e-4, 2),
    CLOSE: Grade("two letters apart", 0.025, 1e-3, 1),
    PART: Grade("one within the other", 0.025, 1e-3, 1),
    ALIKE: Grade("a little alike", 0.01, 0.02),
    # About one stranger in twelve has the same initial, however many rows give only an initial.
    INITIAL: Grade("same initial", 0.015, 2e-3, min_factor=8),
    SWAPPED: Grade("in the other column", 0.015, 2e-4),
}
_CODE = {
    **_same(0.86, 1e-5),
    TYPO: Grade("one character apart", 0.07, 1e-4, 1),
    CLOSE: Grade("two characters apart", 0.012, 1e-3),
    PART: Grade("one within the other", 0.01, 1e-5, 1),
    ALIKE: Grade("same start", 0.01, 0.01, 1),
}

SCALES = {
    "given": Scale(
        {
            **_WORD,
            TYPO: Grade("one letter apart", 0.11, 5e-4, 1),  # Paul and Paula say nothing of each other's sex.
            VARIANT: Grade("nickname", 0.04, 1e-3, 2),
            NAMESAKE: Grade("another name, spelt alike", 0.006, 2e-3, 1),
            ALIKE: Grade("a little alike", 0.001, 0.02),
            **_different(0.004),
        },
        rare_typos=0.6,
    ),
    "word": Scale({**_WORD, **_different(0.03)}, rare_typos=0.6),
    "sex": Scale({**_same(0.996, 0.5), DIFFERENT: Grade("different", 0.004, 0.5)}),
    "code": Scale({**_CODE, **_different(0.03)}),
    "email": Scale({**_CODE, ALIKE: Grade("same name, other provider", 0.02, 1e-4), **_different(0.08)}),
    "date": Scale(
        {
            **_same(0.88, 1e-4),
            TYPO: Grade("one digit apart", 0.06, 2e-3, 1),
            VARIANT: Grade("day and month swapped", 0.02, 1e-4, 1),
            PART: Grade("same year, no day given", 0.015, 5e-4, 1),
            SWAPPED: Grade("another day, month or year", 0.006, 4e-3),
            CLOSE: Grade("two digits apart", 0.004, 0.02),
            ALIKE: Grade("within a year", 0.004, 0.02, 1),
            **_different(0.003),
        }
    ),
    "number": Scale(
        {
            **_same(0.7, 0.02),
            TYPO: Grade("very near", 0.1, 0.02, 1),
            CLOSE: Grade("near", 0.1, 0.06, 1),
            ALIKE: Grade("not far", 0.06, 0.2),
            DIFFERENT: Grade("far apart", 0.04, 0.7),
        }
    ),
    "address": Scale(
        {
            **_same(0.7, 1e-5),
            TYPO: Grade("same but for spelling", 0.15, 1e-5, 2),
            PART: Grade("one within the other", 0.05, 1e-4, 2),
            CLOSE: Grade("same street, number one digit apart", 0.02, 2e-4, 2),
            VARIANT: Grade("same street, other number", 0.01, 1e-3, 2),
            ALIKE: Grade("a little alike", 0.02, 2e-3, 1),
            SWAPPED: Grade("in the other column", 0.01, 1e-5, 1),
            **_different(0.04),
        }
    ),
    "organisation": Scale(
        {
            **_same(0.55, 1e-5),
            TYPO: Grade("same but for spelling", 0.25, 1e-5, 2),
            **_bands(
                [0.02, 0.05, 0.06], [0.004, 0.004, 0.005, 0.006, 0.008, 0.008, 0.008, 0.006, 0.004], 1e-5
            ),
            **_different(0.004),
        }
    ),
    "text": Scale(
        {
            **_same(0.4, 1e-5),
            TYPO: Grade("same but for spelling", 0.1, 1e-5, 2),
            **_bands([0.01, 0.04, 0.08], [0.005, 0.015, 0.03, 0.045, 0.055, 0.06, 0.06, 0.05, 0.04], 1e-5),
            **_different(0.003),
        }
    ),
    # A name's cosine has already counted the numbers that it shares, so they add little for a link.
    "numerals": Scale(
        {
            EXACT: Grade("same model number", 0.3, 1e-4, heaviest=6),
            PART: Grade("one model number within the other", 0.08, 2e-4, heaviest=5),
            TYPO: Grade("same numbers", 0.4, 0.02, heaviest=1),
            VARIANT: Grade("some of the same numbers", 0.08, 0.03, heaviest=0.5),
            INITIAL: Grade("numbers in only one", 0.1, 0.4, heaviest=0),
            CLOSE: Grade("similar model numbers", 0.005, 2e-3, heaviest=1),
            ALIKE: Grade("partly different numbers", 0.002, 0.02, heaviest=0),
            DIFFERENT: Grade("different numbers", 0.002, 0.5, heaviest=0),
        }
    ),
}

SCALE_OF_KIND = {
    **dict.fromkeys(["surname", "middle_name", "place", "region", "category"], "word"),
    **dict.fromkeys(["identifier", "phone", "postcode", "house_number"], "code"),
    **dict.fromkeys(["email", "website"], "email"),
    **dict.fromkeys(["birth_date", "date"], "date"),
    **dict.fromkeys(["number", "birth_part"], "number"),
    **dict.fromkeys(["sex", "generation"], "sex"),
    **dict.fromkeys(["title", "text"], "text"),
    "given_name": "given",
    "address": "address",
    "organisation": "organisation",
    "numerals": "numerals",
}
