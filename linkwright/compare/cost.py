"""How long one core takes to compare a pair of rows. `benchmarks/tolerance.py` checks the figures."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.compare.by_metric import metric_of
from linkwright.metrics.metric import Comparer, Metric
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# The mean length of a cell in the files on which `Metric.nanoseconds` was measured.
_TYPICAL_LENGTH = 10
# The longest of those cells, about, and the lengths of `Metric.long_nanoseconds`.
_MEASURED_LENGTHS = (20, 35, 120, 1700)
# Unrelated texts of this length share most of their letters, so a screen for a share of them drops no pair.
_MIN_UNSCREENED_LENGTH = 80
# What a column costs a pair that shares no work with other pairs, beyond its cost in a grid.
_LOOKUP_NANOSECONDS = 150
_ALIGNING_PER_SCREENING = 40  # How much longer it takes to align two long texts than to rule them out.
_SAMPLE_ROWS = 4096  # As many as a tile is high, so that values repeat in it about as often.


@dataclass(frozen=True)
class PairCost:
    """Times in seconds."""

    in_grid: float  # Where all pairs of two runs of rows are compared together.
    alone: float  # Where the pair is one of a list, such as blocking gives, and its similarity is needed.
    agreeing: float  # Where it is one of a list, and it is enough to know whether it agrees.
    each_row: float  # What a row costs before it is in any pair.


def pair_cost(inputs: Inputs, spec: Spec) -> PairCost:
    """Return the mean cost of a pair over the spec's columns, from the lengths of a sample of their cells."""
    nanoseconds = np.zeros(4)
    for column in spec.columns:
        metric, settings = metric_of(column, spec)
        cells = _sample(inputs.cells(column))
        # Rows that share a value share its work, so each distinct value counts for one row.
        lengths, rows = pc.utf8_length(pc.unique(cells)).to_numpy(), max(len(cells), 1)
        screened = metric.nanoseconds + (np.sqrt(_for_long_values(metric, lengths)).sum() / rows) ** 2

        # An alignment takes time in the product of two lengths.
        aligning_all = metric.alignment_nanoseconds * (lengths.sum() / rows) ** 2
        long = lengths[lengths >= _MIN_UNSCREENED_LENGTH]
        aligning_long = metric.alignment_nanoseconds * (long.sum() / rows) ** 2

        in_grid = screened if metric.screens_long_text(settings) else max(screened, aligning_long)
        alone = _LOOKUP_NANOSECONDS + max(screened, aligning_all)
        agreeing = alone if metric.comparer.agree is Comparer.agree else _LOOKUP_NANOSECONDS + in_grid
        if metric.growth > 1 and metric.screens_long_text(settings):
            agreeing += aligning_long / _ALIGNING_PER_SCREENING
        nanoseconds += in_grid, alone, agreeing, metric.preparing_nanoseconds * lengths.sum() / rows
    return PairCost(*(nanoseconds / 1e9).tolist())


def _for_long_values(metric: Metric, lengths: np.ndarray) -> np.ndarray:
    """Return what a pair of values of each length costs beyond a pair of typical ones."""
    if not metric.long_nanoseconds:
        return metric.nanoseconds * (np.maximum(lengths / _TYPICAL_LENGTH, 1) ** metric.growth - 1)
    times = np.log([metric.nanoseconds, *metric.long_nanoseconds])
    measured = np.exp(np.interp(np.log(np.maximum(lengths, 1)), np.log(_MEASURED_LENGTHS), times))
    beyond = np.maximum(lengths / _MEASURED_LENGTHS[-1], 1) ** metric.growth
    return (measured * beyond - metric.nanoseconds).clip(0)


def _sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if len(cells) <= _SAMPLE_ROWS:
        return cells
    return cells.take(np.linspace(0, len(cells) - 1, _SAMPLE_ROWS).astype(np.int64))
