"""The rows that a decision can affect, as a small job of their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright import pipeline
from linkwright.core.pairs import Pairs
from linkwright.core.scores import Scores
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.table import Table

# Beyond this many rows, fetching them one by one takes about as long as redoing the whole result.
MAX_TOUCHED_ROWS = 3000
# Other rows of each source come along, unlinked, because how a column is read depends on what it holds.
CONTEXT_ROWS = 100


@dataclass(frozen=True)
class Linkage:
    """A whole result's numbers, without its rows' values."""

    scores: Scores
    entity: np.ndarray  # For each row.
    keys: np.ndarray  # Each row's fingerprint.

    def with_keys(self, keys: np.ndarray) -> np.ndarray:
        """Return whether each row has one of these fingerprints."""
        return pc.is_in(pa.array(self.keys), pa.array(keys, pa.uint64())).to_numpy(zero_copy_only=False)


def touched_rows(linkage: Linkage, keys: np.ndarray, decided: Pairs, lowest: float) -> np.ndarray | None:
    """Return the rows with these fingerprints and all that depend on them, or None if they are too many.

    Clustering works within the components of the pairs that score at least `lowest` and the `decided` ones.
    A row's entity and its exact copies come too, since copies are clustered and given their ids together.
    """
    scores = linkage.scores
    is_edge = scores.score >= lowest
    left, right = np.r_[scores.left[is_edge], decided.left], np.r_[scores.right[is_edge], decided.right]
    is_reached = linkage.with_keys(keys)
    rows = np.empty(0, np.int64)
    while len(rows) < (count := np.count_nonzero(is_reached)):
        if count > MAX_TOUCHED_ROWS:
            return None
        rows = np.flatnonzero(is_reached)
        leaving = is_reached[left] != is_reached[right]
        is_reached[left[leaving]] = is_reached[right[leaving]] = True
        is_touched_entity = np.zeros(len(linkage.entity), bool)
        is_touched_entity[linkage.entity[rows]] = True
        is_reached |= is_touched_entity[linkage.entity]
        if np.count_nonzero(is_reached) == count:  # The slowest step, so it waits until the others are done.
            is_reached |= linkage.with_keys(linkage.keys[rows])
    return rows


def with_context(touched: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Return the touched rows and the first of each source, in order."""
    starts = np.cumsum([0, *sizes[:-1]])
    first = [start + np.arange(min(size, CONTEXT_ROWS)) for start, size in zip(starts, sizes, strict=True)]
    return np.unique(np.concatenate([touched, *first]))


def inputs_among(
    rows: np.ndarray, spec: Spec, sizes: Sequence[int], fetch: Callable[[int, np.ndarray], Table]
) -> Inputs:
    """Return these rows as a job's inputs. `fetch` takes a source, and row numbers within it."""
    starts = np.cumsum([0, *sizes])
    own = [rows[(rows >= start) & (rows < end)] - start for start, end in pairwise(starts)]
    inputs = pipeline.load(spec.replace(truth_column=None), *map(fetch, range(len(sizes)), own))
    # A row with no id of its own is known by its number in the whole file.
    ids = [
        inputs.ids[inputs.scope.rows_of(source)] if spec.id_of(source) else pa.array(numbers + 1)
        for source, numbers in enumerate(own)
    ]
    return replace(inputs, ids=pa.concat_arrays([each.cast(pa.large_string()) for each in ids]))


def scores_among(linkage: Linkage, touched: np.ndarray, rows: np.ndarray) -> Scores:
    """Return the scores of the pairs of `touched` rows, with each row numbered by its place in `rows`."""
    scores, is_touched = linkage.scores, np.zeros(len(linkage.entity), bool)
    is_touched[touched] = True
    scores = scores.only_pairs(np.flatnonzero(is_touched[scores.left] & is_touched[scores.right]))

    def renumbered(numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(rows, numbers).astype(np.int32)

    return replace(
        scores,
        left=renumbered(scores.left),
        right=renumbered(scores.right),
        entity=None if scores.entity is None else renumbered(scores.entity[rows]),
        satellites=None if scores.satellites is None else scores.satellites[rows],
        held_out=None if scores.held_out is None else scores.held_out[rows],
    )
