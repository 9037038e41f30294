"""Any metric as a comparison, whose levels are same, similar by that metric, and different."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from linkwright.core.encoded_column import MISSING
from linkwright.levels.comparison import (
    DIFFERENT,
    EXACT,
    TYPO,
    CompareCodes,
    ComparedValues,
    Comparison,
    ComparisonLevel,
    outcomes_of,
)
from linkwright.metrics import METRICS
from linkwright.metrics.normalisation import encode_texts, normalise
from linkwright.spec import Choice, SourceColumn


def metric_parser(choice: Choice) -> Callable[[pa.Array, SourceColumn], pa.Array] | None:
    """Return the metric's own way to read a source's cells, which replaces the column type's."""
    return METRICS[choice.name].parse


def metric_comparison(choice: Choice) -> Comparison:
    metric = METRICS[choice.name]
    settings = metric.settings(choice)

    def prepare(values: ComparedValues) -> CompareCodes:
        encoded = encode_texts([normalise(text) for text in values.strings.arrow().to_pylist()])
        comparer = metric.comparer(metric.comparer.encode(encoded, settings), settings)

        def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            levels = np.full(len(x), DIFFERENT, np.uint8)
            left, right = encoded.codes[x], encoded.codes[y]
            unequal = np.flatnonzero((x != y) & (left != MISSING) & (right != MISSING))
            if len(unequal):
                agrees = comparer.agree(left[unequal], right[unequal])
                levels[unequal[agrees]] = TYPO
            return outcomes_of(levels, x, y)

        return compare

    levels = {
        EXACT: ComparisonLevel("same", 0.78, 2e-3, 2),
        TYPO: ComparisonLevel(f"similar by {metric.title}", 0.17, 5e-3, 1),
        DIFFERENT: ComparisonLevel("different", 0.05, 1),
    }
    return Comparison(levels, prepare)
