"""The comparison of given names, which knows nicknames and tells Paul from Paula."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.pairs import Pairs
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    INITIAL,
    NAMESAKE,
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
from linkwright.text.names import full_forms
from linkwright.text.world_names import of_one_sex


def _prepare(values: ComparedValues) -> CompareCodes:
    names, by_spelling = values.strings.arrow(), WORDS.prepare(values)
    is_known, is_initial = _among(names, full_forms()), values.strings.lengths == 1
    nicknames = _forms_of_one_name(names, is_known)
    male, female = (_among(names, listed) for listed in of_one_sex())
    sex = male.astype(np.int8) - female

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        outcomes = by_spelling(x, y)
        outcomes[(x == y) & is_initial[x]] = INITIAL * STEPS
        two_names = np.flatnonzero(is_known[x] & is_known[y] & (x != y))
        spelt_alike = np.isin(level_of(outcomes[two_names]), [TYPO, CLOSE, PART])
        outcomes[two_names[spelt_alike]] = NAMESAKE * STEPS
        outcomes[two_names[nicknames.contains(x[two_names], y[two_names])]] = VARIANT * STEPS
        # Paul and Paula are far more often a couple than a slip.
        outcomes[(sex[x] * sex[y] < 0) & (outcomes != DIFFERENT * STEPS)] = ALIKE * STEPS
        return outcomes

    return compare


def _among(names: pa.Array, listed: Iterable[str]) -> np.ndarray:
    return pc.is_in(names, pa.array(list(listed), pa.large_string())).to_numpy(zero_copy_only=False)


def _forms_of_one_name(names: pa.Array, is_known: np.ndarray) -> Pairs:
    """Return the pairs of codes whose names are short for the same name."""
    families: dict[str, list[int]] = {}
    for code, name in zip(np.flatnonzero(is_known).tolist(), names.filter(is_known).to_pylist(), strict=True):
        for form in full_forms()[name]:
            families.setdefault(form, []).append(code)
    pairs = [(x, y) for codes in families.values() for x in codes for y in codes if x < y]
    return Pairs.of(*np.array(pairs, np.int32).reshape(-1, 2).T)


GIVEN_NAMES = replace(
    WORDS,
    levels={
        **WORDS.levels,
        TYPO: Level("one letter apart", 0.11, 5e-4, 1),  # Paul and Paula say nothing of each other's sex.
        VARIANT: Level("nickname", 0.04, 1e-3, 2),
        NAMESAKE: Level("another name, spelt alike", 0.006, 2e-3, 1),
        ALIKE: Level("a little alike", 0.001, 0.02),
        DIFFERENT: Level("different", 0.004, 1),
    },
    prepare=_prepare,
)
