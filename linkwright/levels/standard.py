"""The comparisons that several column types share."""

from collections.abc import Callable

import numpy as np

from linkwright.levels import kernels, thing_kernels
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    OVERLAP,
    PART,
    SWAPPED,
    TYPO,
    VARIANT,
    WITHIN,
    CompareCodes,
    ComparedValues,
    Comparison,
    outcomes_of,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.text.tfidf import cosines

_NEAR_NUMBERS = [0.01, 0.04, 0.15]  # The shares of all rows that lie between two numbers at each level.


def by_kernel(kernel: int) -> Callable[[ComparedValues], CompareCodes]:
    """Return the `prepare` of a comparison whose levels one of the compiled `kernels` assigns."""

    def prepare(values: ComparedValues) -> CompareCodes:
        def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return kernels.compare_values(kernel, values.strings, x, values.strings, y)

        return compare

    return prepare


def by_text_kernel(kernel: int) -> Callable[[ComparedValues], CompareCodes]:
    """Return the `prepare` of a comparison whose levels one of the `thing_kernels` assigns."""

    def prepare(values: ComparedValues) -> CompareCodes:
        contrasting = np.empty(0, np.int64) if values.contrasting is None else values.contrasting

        def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            similarity = np.empty(0, np.float32) if values.vectors is None else cosines(values.vectors, x, y)
            return thing_kernels.compare_texts(kernel, values.strings, x, y, similarity, contrasting)

        return compare

    return prepare


def cosine_bands(within: list[float], overlap: list[float]) -> dict[int, Level]:
    """Return the levels of a text's cosine, given the m of each band."""
    levels = {}
    for band, (m, u) in enumerate(zip(within, (30, 6, 2), strict=True)):
        label = f"one within the other, {25 * band + 25}% or more alike"
        levels[WITHIN + band] = Level(label, m, u * 1e-5, closeness=2 if band else 1)
    for band, (m, u) in enumerate(zip(overlap, (3000, 900, 300, 100, 40, 15, 6, 2, 1), strict=True)):
        levels[OVERLAP + band] = Level(f"{10 * band + 10}% or more alike", m, u * 1e-5, closeness=band // 3)
    return levels


def _by_quantiles(values: ComparedValues) -> CompareCodes:
    quantiles, levels = values.quantiles, np.array([TYPO, CLOSE, ALIKE, DIFFERENT], np.uint8)
    assert quantiles is not None

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return outcomes_of(levels[np.searchsorted(_NEAR_NUMBERS, abs(quantiles[x] - quantiles[y]))], x, y)

    return compare


WORDS = Comparison(
    {
        EXACT: Level("same", 0.78, 2e-3, 2),
        TYPO: Level("one letter apart", 0.11, 5e-4, 2),
        CLOSE: Level("two letters apart", 0.025, 1e-3, 1),
        PART: Level("one within the other", 0.025, 1e-3, 1),
        ALIKE: Level("a little alike", 0.01, 0.02),
        # About one stranger in twelve has the same initial, however many rows give only an initial.
        INITIAL: Level("same initial", 0.015, 2e-3, min_factor=8),
        SWAPPED: Level("in the other column", 0.015, 2e-4),
        DIFFERENT: Level("different", 0.03, 1),
    },
    by_kernel(kernels.WORD),
    near_miss_power=0.6,
)
CODES = Comparison(
    {
        EXACT: Level("same", 0.86, 1e-5, 2),
        TYPO: Level("one character apart", 0.07, 1e-4, 1),
        CLOSE: Level("two characters apart", 0.012, 1e-3),
        PART: Level("one within the other", 0.01, 1e-5, 1),
        ALIKE: Level("same start", 0.01, 0.01, 1),
        DIFFERENT: Level("different", 0.03, 1),
    },
    by_kernel(kernels.CODE),
)
NUMBERS = Comparison(
    {
        EXACT: Level("same", 0.7, 0.02, 2),
        TYPO: Level("very near", 0.1, 0.02, 1),
        CLOSE: Level("near", 0.1, 0.06, 1),
        ALIKE: Level("not far", 0.06, 0.2),
        DIFFERENT: Level("far apart", 0.04, 0.7),
    },
    _by_quantiles,
    statistics="quantiles",
)
TEXTS = Comparison(
    {
        EXACT: Level("same", 0.4, 1e-5, 2),
        TYPO: Level("same but for spelling", 0.1, 1e-5, 2),
        VARIANT: Level("initials of the other", 0.002, 1e-4, 1),
        SWAPPED: Level("in the other column", 0.005, 1e-5, 1),
        **cosine_bands([0.01, 0.04, 0.08], [0.005, 0.015, 0.03, 0.045, 0.055, 0.06, 0.06, 0.05, 0.04]),
        DIFFERENT: Level("different", 0.003, 1),
    },
    by_text_kernel(thing_kernels.TEXT),
    statistics="tfidf",
)
