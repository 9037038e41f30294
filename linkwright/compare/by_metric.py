"""Comparing rows column by column, each column with its own metric."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkwright.core.artifacts import Arrays
from linkwright.core.threads import slices
from linkwright.declarations import Settings
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.metrics.metric import Comparer, Metric
from linkwright.metrics.values import MISSING, Values
from linkwright.progress import SILENT, Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

OUTCOMES = ("differs", "similar", "same", "missing")
DIFFERS, NOT_COMPARED = OUTCOMES.index("differs"), OUTCOMES.index("missing")
# Pairs of rows compared in one call: a fraction of a second with the slowest metric.
_RUN = 1 << 15


def compared_columns(inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
    """The spec's columns, or else those named alike in both files, without the ids and the truth."""
    if spec.columns:
        return spec.columns
    a, b = inputs.a, inputs.a if inputs.b is None else inputs.b
    id_b = spec.id_a if inputs.b is None else spec.id_b or spec.id_a
    unused_a = {a.find(name) for name in (spec.id_a, spec.truth_column) if name}
    unused_b = {b.find(name) for name in (id_b, spec.truth_column) if name}
    columns = tuple(
        Column(a=(name,), b=() if other == name else (other,))
        for name in a.columns
        if name not in unused_a and (other := b.find(name)) is not None and other not in unused_b
    )
    if columns:
        return columns
    if inputs.b is None:
        raise InputError(f"{a.name} has no column to compare besides its id and truth columns.")
    raise InputError(
        f"{a.name} and {b.name} have no column name in common besides their ids. Choose which columns to "
        f"compare: {a.name} has {', '.join(a.columns)}, and {b.name} has {', '.join(b.columns)}."
    )


def metric_of(column: Column, spec: Spec) -> tuple[Metric, Settings]:
    choice = column.metric or spec.metric
    metric = METRICS[choice.name]
    return metric, metric.settings(choice)


@dataclass(frozen=True)
class Encoded:
    """One column, ready to be compared."""

    codes: np.ndarray  # Each row's value, or MISSING.
    comparer: Comparer


def encode(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Arrays:
    """The spec's columns as arrays that a plan can hold. `decode` makes them ready to compare."""
    arrays: Arrays = {}
    for number, column in enumerate(spec.columns):
        progress.advance(number / len(spec.columns), "Preparing the columns")
        metric, settings = metric_of(column, spec)
        values = Values.of(metric.cells(inputs, column))
        own = metric.comparer.encode(values, settings) | {"codes": values.codes}
        arrays |= {f"column{number}_{name}": array for name, array in own.items()}
    return arrays


def decode(arrays: Arrays, spec: Spec) -> list[Encoded]:
    columns = []
    for number, column in enumerate(spec.columns):
        metric, settings = metric_of(column, spec)
        prefix = f"column{number}_"
        own = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
        columns.append(Encoded(own.pop("codes"), metric.comparer(own, settings)))
    return columns


@dataclass(frozen=True)
class Vectors:
    """How pairs compared. Each array has a row for each pair and a column for each compared column."""

    similarity: np.ndarray  # float32 from 0 to 1, and 0 where missing.
    agrees: np.ndarray  # False where missing.
    missing: np.ndarray  # The cell is empty in either row.
    same: np.ndarray  # The cells are equal after folding.

    @property
    def outcomes(self) -> np.ndarray:
        """Places in `OUTCOMES`."""
        return self.agrees.astype(np.int8) + (self.agrees & self.same) + np.int8(NOT_COMPARED) * self.missing


def outcome_table(outcomes: np.ndarray, columns: Sequence[Column]) -> pa.Table:
    """`Vectors.outcomes` in words, as `Scores.outcomes` holds them."""
    words = pa.array(OUTCOMES)
    arrays = [pa.DictionaryArray.from_arrays(np.ascontiguousarray(own), words) for own in outcomes.T]
    return pa.Table.from_arrays(arrays, [column.label for column in columns])


def compare_rows(
    columns: Sequence[Encoded], left: np.ndarray, right: np.ndarray, *, graded: bool = False
) -> Vectors:
    """Compare row `left[i]` with row `right[i]`, on the calling thread. Similarity is 0 unless `graded`."""
    shape = len(left), len(columns)
    found = Vectors(*(np.zeros(shape, dtype, order="F") for dtype in (np.float32, bool, bool, bool)))
    for number, column in enumerate(columns):
        one, other = column.codes[left], column.codes[right]
        present = (one != MISSING) & (other != MISSING)
        found.missing[:, number] = ~present
        found.same[:, number] = present & (one == other)
        if not present.any():
            continue
        one, other, at = _each_once(one[present], other[present])
        if graded:
            similarity, agrees = column.comparer.compare(one, other)
            found.similarity[present, number] = similarity[at]
        else:
            agrees = column.comparer.agree(one, other)
        found.agrees[present, number] = agrees[at]
    return found


def _each_once(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | slice]:
    """The pairs of values to compare, and each given pair's place among them. Few values repeat often."""
    values = int(max(one.max(), other.max())) + 1
    if values**2 >= len(one):
        return one, other, slice(None)
    keys = one * values + other
    occurs = np.bincount(keys) > 0
    left, right = np.divmod(np.flatnonzero(occurs).astype(one.dtype), values)
    return left, right, (np.cumsum(occurs) - 1)[keys]


def pair_runs(pairs: int) -> list[slice]:
    """Runs of pairs that are each worth one call of `compare_rows`."""
    return slices(pairs, _RUN)


def comparison_vectors(inputs: Inputs, spec: Spec, left: np.ndarray, right: np.ndarray) -> Vectors:
    """How a few pairs of rows compare on the spec's columns, with their similarities."""
    return compare_rows(decode(encode(inputs, spec), spec), left, right, graded=True)
