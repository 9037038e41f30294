"""Comparing cells that hold several values, such as two phone numbers, by the pair that agrees best."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    LEVELS,
    PART,
    TYPO,
    CompareCodes,
    ComparedValues,
    Comparison,
    level_of,
    outcomes_of,
)

MAX_VALUES = 6  # Of one cell that are compared.
_BEST_FIRST = np.array([EXACT, PART, TYPO, CLOSE, ALIKE, DIFFERENT], np.uint8)
_RANK_OF_LEVEL = np.full(LEVELS, len(_BEST_FIRST) - 1)
_RANK_OF_LEVEL[_BEST_FIRST] = np.arange(len(_BEST_FIRST))


def by_best_pair(single: Comparison) -> Comparison:
    """Return the comparison for cells whose values are parted by spaces.

    Cells that share a value but are not the same get the level "one within the other".
    """

    def prepare(values: ComparedValues) -> CompareCodes:
        compare_single = single.prepare(values)
        if not pc.match_substring(values.strings.arrow(), " ").true_count:
            return compare_single
        lists = pc.list_slice(pc.split_pattern(values.strings.arrow(), " "), 0, MAX_VALUES)
        members = EncodedColumn.of(lists.flatten().cast(pa.large_string()))
        compare_members = single.prepare(ComparedValues(members.values))
        starts = lists.offsets.to_numpy()
        counts = np.diff(starts)

        def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            ranks = np.full(len(x), _RANK_OF_LEVEL[DIFFERENT])
            for in_x, in_y in np.ndindex(counts[x].max(initial=0), counts[y].max(initial=0)):
                at = np.flatnonzero((counts[x] > in_x) & (counts[y] > in_y))
                one, other = members.codes[starts[x[at]] + in_x], members.codes[starts[y[at]] + in_y]
                ranks[at] = np.minimum(ranks[at], _RANK_OF_LEVEL[level_of(compare_members(one, other))])
            best = _BEST_FIRST[ranks]
            return outcomes_of(np.where(best == EXACT, PART, best), x, y)

        return compare

    return replace(single, prepare=prepare)
