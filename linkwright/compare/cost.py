"""How long one core takes to compare a pair of rows. Figures are good to a factor of a few."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.compare.by_metric import metric_of
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# The mean length of a cell in the files on which `Metric.nanoseconds` was measured.
_TYPICAL_LENGTH = 10
# Unrelated texts of this length share most of their letters, so a screen for a share of them drops no pair.
_MIN_UNSCREENED_LENGTH = 80
# What a column costs a pair that shares no work with other pairs, beyond its cost in a grid.
_LOOKUP_NANOSECONDS = 150
_SAMPLE_ROWS = 4096  # As many as a tile is high, so that values repeat in it about as often.


@dataclass(frozen=True)
class PairCost:
    in_grid: float  # Seconds, where all pairs of two runs of rows are compared together.
    alone: float  # Seconds, where the pair is one of a list, such as blocking gives.


def pair_cost(inputs: Inputs, spec: Spec) -> PairCost:
    """Return the mean cost of a pair over the spec's columns, from the lengths of a sample of their cells."""
    in_grid = alone = 0.0
    for column in spec.columns:
        metric, settings = metric_of(column, spec)
        cells = _sample(inputs.cells(column))
        mean_length = pc.mean(pc.utf8_length(cells)).as_py() or 0
        screened = metric.nanoseconds * max(mean_length / _TYPICAL_LENGTH, 1) ** metric.growth

        # An alignment takes time in the product of two lengths. Rows that share a value share that work.
        lengths = pc.utf8_length(pc.unique(cells)).to_numpy() / max(len(cells), 1)
        is_long = lengths * len(cells) >= _MIN_UNSCREENED_LENGTH
        aligning_all = metric.alignment_nanoseconds * lengths.sum() ** 2
        aligning_long = metric.alignment_nanoseconds * lengths[is_long].sum() ** 2

        in_grid += screened if metric.screens_long_text(settings) else max(screened, aligning_long)
        alone += _LOOKUP_NANOSECONDS + max(screened, aligning_all)
    return PairCost(float(in_grid) / 1e9, float(alone) / 1e9)


def _sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if len(cells) <= _SAMPLE_ROWS:
        return cells
    return cells.take(np.linspace(0, len(cells) - 1, _SAMPLE_ROWS).astype(np.int64))
