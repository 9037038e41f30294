"""Comparing rows column by column, each column with its own metric."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import MISSING
from linkwright.core.threads import slices
from linkwright.declarations import Settings
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.metrics.metric import Comparer, Metric, with_prefix, without_prefix
from linkwright.metrics.normalisation import encode_cells
from linkwright.progress import SILENT, Progress
from linkwright.sources.sources import Sources
from linkwright.spec import Column, SourceColumn, Spec
from linkwright.tables.table import name_key
from linkwright.text.vocabulary import compared_cells

OUTCOMES = ("differs", "similar", "same", "missing")
DIFFERS, SIMILAR, SAME, NOT_COMPARED = range(len(OUTCOMES))
# Pairs of rows compared in one call: a fraction of a second with the slowest metric.
_MAX_RUN_PAIRS = 1 << 15


def compared_columns(sources: Sources, spec: Spec) -> tuple[Column, ...]:
    """Return the spec's columns, or else those that two files name alike, without the ids and the truth."""
    if spec.columns:
        return spec.columns
    tables = sources.tables
    spellings: dict[str, list[tuple[str, ...]]] = {}  # Each column's name in each source, if it has one.
    for source, table in enumerate(tables):
        for name in table.columns_except(spec.id_of(source) or spec.id_of(0), spec.truth_column):
            spellings.setdefault(name_key(name), [()] * len(tables))[source] = (name,)

    columns = []
    for names in spellings.values():
        if len(set(names)) == 1:
            columns.append(Column(a=names[0]))
        elif len(names) - names.count(()) >= 2:
            columns.append(Column.of([SourceColumn(names=own) for own in names]))
    if columns:
        return tuple(columns)
    if len(tables) == 1:
        raise InputError(f"{tables[0].name} has no column to compare besides its id and truth columns.")
    files = " and ".join(table.name for table in tables)
    headers = ", and ".join(f"{table.name} has {', '.join(table.columns)}" for table in tables)
    raise InputError(
        f"{files} have no column name in common besides their ids. "
        f"Choose which columns to compare: {headers}."
    )


def metric_of(column: Column, spec: Spec) -> tuple[Metric, Settings]:
    choice = column.metric or spec.metric
    metric = METRICS[choice.name]
    return metric, metric.settings(choice)


@dataclass(frozen=True)
class MetricColumn:
    """One column, ready to be compared."""

    codes: np.ndarray  # Each row's value, or MISSING.
    comparer: Comparer


def encode(sources: Sources, spec: Spec, progress: Progress = SILENT) -> Arrays:
    """Return the spec's columns as arrays that a plan can hold. `decode` makes them ready to compare."""
    arrays: Arrays = {}
    for number, column in enumerate(spec.columns):
        progress.advance(number / len(spec.columns), "Preparing the columns")
        metric, settings = metric_of(column, spec)
        encoded = encode_cells(_parsed_cells(sources, column, metric))
        own = metric.comparer.encode(encoded, settings) | {"codes": encoded.codes}
        arrays |= with_prefix(f"column{number}_", own)
    return arrays


def _parsed_cells(sources: Sources, column: Column, metric: Metric) -> pa.ChunkedArray:
    cells = compared_cells(sources, column)
    if metric.parse is None:
        return cells
    parsed = []
    for source in range(len(sources.tables)):
        own = cells[sources.scope.rows_of(source)].combine_chunks()
        parsed.append(metric.parse(own, column.in_source(source)))
    return pa.chunked_array(parsed)


def decode(arrays: Arrays, spec: Spec) -> list[MetricColumn]:
    columns = []
    for number, column in enumerate(spec.columns):
        metric, settings = metric_of(column, spec)
        own = without_prefix(f"column{number}_", arrays)
        columns.append(MetricColumn(own.pop("codes"), metric.comparer(own, settings)))
    return columns


@dataclass(frozen=True)
class MetricVectors:
    """Comparison vectors. Each array has the shape (pairs, columns)."""

    similarity: np.ndarray  # float32 from 0 to 1, and 0 where missing.
    agrees: np.ndarray  # False where missing.
    missing: np.ndarray  # The cell is empty in either row.
    same: np.ndarray  # The cells are equal once normalised.

    @property
    def outcomes(self) -> np.ndarray:
        """The outcome of each cell, as an int8 index into `OUTCOMES`."""
        outcomes = self.agrees.astype(np.int8)  # DIFFERS or SIMILAR.
        outcomes[self.agrees & self.same] = SAME
        outcomes[self.missing] = NOT_COMPARED
        return outcomes


def outcome_table(outcomes: np.ndarray, columns: Sequence[Column]) -> pa.Table:
    """Return `MetricVectors.outcomes` in words, as `Scores.outcomes` holds them."""
    words = pa.array(OUTCOMES)
    arrays = [pa.DictionaryArray.from_arrays(np.ascontiguousarray(own), words) for own in outcomes.T]
    return pa.Table.from_arrays(arrays, [column.label for column in columns])


def compare_rows(
    columns: Sequence[MetricColumn], left: np.ndarray, right: np.ndarray, *, graded: bool = False
) -> MetricVectors:
    """Compare row `left[i]` with row `right[i]`, on the calling thread. Similarity is 0 unless `graded`."""
    shape = len(left), len(columns)
    found = MetricVectors(*(np.zeros(shape, dtype, order="F") for dtype in (np.float32, bool, bool, bool)))
    for number, column in enumerate(columns):
        one, other = column.codes[left], column.codes[right]
        present = (one != MISSING) & (other != MISSING)
        found.missing[:, number] = ~present
        found.same[:, number] = present & (one == other)
        if not present.any():
            continue
        one, other, at = _distinct_pairs(one[present], other[present])
        if graded:
            similarity, agrees = column.comparer.compare(one, other)
            found.similarity[present, number] = similarity[at]
        else:
            agrees = column.comparer.agree(one, other)
        found.agrees[present, number] = agrees[at]
    return found


def _distinct_pairs(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | slice]:
    """Return the pairs of values to compare, and each given pair's place among them.

    Repeats are looked for only in a column of few values, where there must be many.
    """
    values = int(max(one.max(), other.max())) + 1
    if values**2 >= len(one):
        return one, other, slice(None)
    keys = one * values + other
    occurs = np.bincount(keys) > 0
    left, right = np.divmod(np.flatnonzero(occurs).astype(one.dtype), values)
    return left, right, (np.cumsum(occurs) - 1)[keys]


def pair_runs(pairs: int) -> list[slice]:
    """Return runs of pairs that are each worth one call of `compare_rows`."""
    return slices(pairs, _MAX_RUN_PAIRS)


def comparison_vectors(sources: Sources, spec: Spec, left: np.ndarray, right: np.ndarray) -> MetricVectors:
    """Return how a few pairs of rows compare on the spec's columns, with their similarities."""
    return compare_rows(decode(encode(sources, spec), spec), left, right, graded=True)
