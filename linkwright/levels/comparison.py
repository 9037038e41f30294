"""A comparison: its levels, their prior m and u probabilities, and the function that assigns them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from linkwright.core.strings import Strings
from linkwright.text.tfidf import Vectors

# Each comparison uses some of these levels, and its labels say what they mean for its values.
MISSING, EXACT, TYPO, CLOSE, PART, INITIAL, ALIKE, VARIANT, SWAPPED, NAMESAKE, DIFFERENT = range(11)
# Texts have bands of TF-IDF cosine: quarters from WITHIN up if one holds the other, else tenths from OVERLAP.
WITHIN, OVERLAP = 11, 14
LEVELS = OVERLAP + 9
# A pair's outcome in a field is one byte: its level times STEPS, plus the cosine's place within its band.
STEPS = 8


class ComparisonLevel(NamedTuple):
    label: str
    m: float  # The prior probability of the level in a match. These are round guesses, which data outweighs.
    u: float  # The same in a non-match.
    closeness: int = 0  # 2 if the values agree and 1 if they nearly do. Dependent fields then say less.
    max_weight: float = 17  # The natural logarithm of the largest Bayes factor that the level may have.
    min_factor: float = 0  # The smallest Bayes factor that it may have.


class ComparedValues(NamedTuple):
    """A field's distinct values, with the statistics that its comparison asks for."""

    strings: Strings
    vectors: Vectors | None = None
    quantiles: np.ndarray | None = None  # For each number, the share of rows that lie below it.
    contrasting: np.ndarray | None = None  # For each name, a bit for each of its contrasting words.


# Takes the codes of two arrays of values, and returns each pair's outcome as uint8. Several threads call it.
CompareCodes = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Comparison:
    levels: dict[int, ComparisonLevel]
    prepare: Callable[[ComparedValues], CompareCodes]
    statistics: Literal["tfidf", "quantiles", "contrasts"] | None = None
    term_frequencies: bool = True  # Whether exact agreement weighs more on a rare value.
    near_miss_power: float = 0  # A near miss on a value of frequency f has its factor scaled by f^-power.

    def label(self, level: int) -> str:
        return self.levels[level].label if level in self.levels else "missing"

    def by_level(self, attribute: str) -> np.ndarray:
        """Return an attribute of each `ComparisonLevel`, of shape (levels,). An unused level has 0."""
        values = np.zeros(LEVELS)
        values[list(self.levels)] = [getattr(level, attribute) for level in self.levels.values()]
        return values


def level_of(outcomes: np.ndarray) -> np.ndarray:
    return outcomes // STEPS


def is_apart(outcomes: np.ndarray) -> np.ndarray:
    """Return whether each outcome is that of values which are different, or only a little alike."""
    return (outcomes == DIFFERENT * STEPS) | (outcomes == ALIKE * STEPS)


def by_equality(values: ComparedValues) -> CompareCodes:
    """Prepare a comparison in which two values are the same or different."""

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return outcomes_of(np.full(len(x), DIFFERENT, np.uint8), x, y)

    return compare


def outcomes_of(levels: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the outcomes for these levels of unequal values, with equal and missing values filled in."""
    return (np.where(x == y, EXACT, levels) * STEPS * ((x > 0) & (y > 0))).astype(np.uint8)
