"""Any metric as a comparison, whose levels are same, similar by that metric, and different."""

import numpy as np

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
from linkwright.metrics.values import Values, fold
from linkwright.spec import Choice


def metric_comparison(choice: Choice) -> Comparison:
    metric = METRICS[choice.name]
    settings = metric.settings(choice)

    def prepare(values: ComparedValues) -> CompareCodes:
        encoded = Values.of_texts([fold(text) for text in values.strings.arrow().to_pylist()])
        comparer = metric.comparer(metric.comparer.encode(encoded, settings), settings)

        def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            levels = np.full(len(x), DIFFERENT, np.uint8)
            unequal = np.flatnonzero((x != y) & (x > 0) & (y > 0))
            if len(unequal):
                levels[unequal[comparer.agree(encoded.codes[x[unequal]], encoded.codes[y[unequal]])]] = TYPO
            return outcomes_of(levels, x, y)

        return compare

    levels = {
        EXACT: ComparisonLevel("same", 0.78, 2e-3, 2),
        TYPO: ComparisonLevel(f"similar by {metric.title}", 0.17, 5e-3, 1),
        DIFFERENT: ComparisonLevel("different", 0.05, 1),
    }
    return Comparison(levels, prepare)
