"""Looking for patterns and words in arrays of text.

Arrow compiles a pattern for each call, which can take longer than all the rest of matching one record. A few
values go to the same library, RE2, with the pattern compiled once.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import re2

from linkwright.core.threads import stop_if_cancelled

FEW_VALUES = 8  # Up to so many, a loop in Python is quicker than a call of Arrow's.


def replace_pattern(values: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Replace every match. No pattern may match an empty text, which the two routes treat differently."""
    if not are_few(values):
        stop_if_cancelled()
        return pc.replace_substring_regex(values, pattern, replacement)
    compiled = _compiled(pattern)
    return pa.array([compiled.sub(replacement, value) for value in values.to_pylist()], values.type)


def has_pattern(values: pa.Array, pattern: str) -> pa.Array:
    if not are_few(values):
        stop_if_cancelled()
        return pc.match_substring_regex(values, pattern)
    compiled = _compiled(pattern)
    return pa.array([compiled.search(value) is not None for value in values.to_pylist()], pa.bool_())


def matching(values: pa.Array, pattern: str) -> np.ndarray:
    """Return `has_pattern` as a numpy array."""
    return has_pattern(values, pattern).to_numpy(zero_copy_only=False)


def is_among(values: pa.Array, words: Collection[str]) -> np.ndarray:
    """Return which values are one of the words. Arrow would index the words again for each call."""
    if len(values) < max(len(words), FEW_VALUES):
        return np.array([value in words for value in values.to_pylist()], bool)
    return np.array(pc.is_in(values, pa.array(list(words), values.type)), bool)


def are_few(values: pa.Array) -> bool:
    return len(values) <= FEW_VALUES and isinstance(values, pa.Array) and not values.null_count


@lru_cache(256)
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern)
