"""The comparisons of people's names. They know nicknames and romanisations, and tell Paul from Paula."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from linkwright.core.pairs import Pairs
from linkwright.core.strings import Strings
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    INITIAL,
    LEVELS,
    NAMESAKE,
    OVERLAP,
    PART,
    STEPS,
    TYPO,
    VARIANT,
    CompareCodes,
    ComparedValues,
    level_of,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.levels.standard import WORDS
from linkwright.text.names import full_forms, spelling_key
from linkwright.text.patterns import is_among
from linkwright.text.world_names import of_one_sex

# Given names use every lower level. This is the last of the bands from WITHIN, which names have no use for.
_RESPELT = OVERLAP - 1
_IS_FAR = np.isin(np.arange(LEVELS), [CLOSE, ALIKE, DIFFERENT])
_IS_SPELT_ALIKE = np.isin(np.arange(LEVELS), [TYPO, CLOSE, PART, _RESPELT])


def _by_spelling(values: ComparedValues, respelt: int) -> CompareCodes:
    """Prepare `WORDS`, with the outcome `respelt` for two romanisations of one name that are not close."""
    by_letters = WORDS.prepare(values)
    keys = Strings.of(spelling_key(values.strings.arrow())).hashes()

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        outcomes = by_letters(x, y)
        same_key = np.flatnonzero(keys[x] == keys[y])
        outcomes[same_key[_IS_FAR[level_of(outcomes[same_key])]]] = respelt
        return outcomes

    return compare


def _prepare_given_names(values: ComparedValues) -> CompareCodes:
    names, by_spelling = values.strings.arrow(), _by_spelling(values, _RESPELT * STEPS + STEPS // 2)
    has_forms, is_initial = is_among(names, full_forms()), values.strings.lengths == 1
    nicknames = _forms_of_one_name(names, has_forms)
    male, female = (is_among(names, listed) for listed in of_one_sex())
    sex = male.astype(np.int8) - female  # 1 for men's names, -1 for women's, and else 0.
    is_known = has_forms | male | female

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        outcomes = by_spelling(x, y)
        outcomes[(x == y) & is_initial[x]] = INITIAL * STEPS
        two_names = np.flatnonzero(is_known[x] & is_known[y] & (x != y))
        levels = level_of(outcomes[two_names])
        # Any two known names that sound different are two names. English ones are even if they sound alike.
        spelt_alike = _IS_SPELT_ALIKE[levels] & has_forms[x[two_names]] & has_forms[y[two_names]]
        outcomes[two_names[spelt_alike | (levels == CLOSE)]] = NAMESAKE * STEPS
        outcomes[two_names[nicknames.contains(x[two_names], y[two_names])]] = VARIANT * STEPS
        # Paul and Paula are far more often a couple than a slip.
        outcomes[(sex[x] * sex[y] < 0) & (outcomes != DIFFERENT * STEPS)] = ALIKE * STEPS
        return outcomes

    return compare


def _forms_of_one_name(names: pa.Array, is_known: np.ndarray) -> Pairs:
    """Return the pairs of codes whose names are short for the same name."""
    families: dict[str, list[int]] = {}
    for code, name in zip(np.flatnonzero(is_known).tolist(), names.filter(is_known).to_pylist(), strict=True):
        for form in full_forms()[name]:
            families.setdefault(form, []).append(code)
    pairs = [pair for codes in families.values() for pair in combinations(codes, 2)]
    return Pairs.of(*np.array(pairs, np.int32).reshape(-1, 2).T)


GIVEN_NAMES = replace(
    WORDS,
    levels={
        **WORDS.levels,
        TYPO: Level("one letter apart", 0.11, 5e-4, 1),  # Paul and Paula say nothing of each other's sex.
        VARIANT: Level("nickname", 0.04, 1e-3, 2),
        NAMESAKE: Level("another name, spelt alike", 0.006, 2e-3, 1),
        _RESPELT: Level("another spelling", 0.01, 5e-5, 1),
        ALIKE: Level("a little alike", 0.001, 0.02),
        DIFFERENT: Level("different", 0.004, 1),
    },
    prepare=_prepare_given_names,
)
SURNAMES = replace(
    WORDS,
    levels={**WORDS.levels, VARIANT: Level("another spelling", 0.01, 5e-5, 2)},
    prepare=lambda values: _by_spelling(values, VARIANT * STEPS),
)
