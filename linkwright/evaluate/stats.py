"""The table of levels: for each cut-off, what linking every pair at or above it would give."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from linkwright.core.pairs import Pairs
from linkwright.core.scores import Histogram, Scores
from linkwright.evaluate.proportions import ratio
from linkwright.sources.inputs import Inputs

# Probabilities crowd at both ends, so the grid is finer there.
_ENDS = np.array([0.0001, 0.001, 0.005, 0.01, 0.02])
GRID = np.unique(np.concatenate([np.arange(20) / 20, _ENDS, 1 - _ENDS]).round(4))


def add_histograms(histograms: Iterable[Histogram]) -> Histogram:
    """Return the sum of one or more shards' histograms."""
    parts = list(histograms)
    levels, at = np.unique(np.concatenate([part.levels for part in parts]), return_inverse=True)

    def total(counts: list[np.ndarray]) -> np.ndarray:
        sums = np.zeros(len(levels), np.int64)
        np.add.at(sums, at, np.concatenate(counts).astype(np.int64))
        return sums

    true_pairs = [part.true_pairs for part in parts if part.true_pairs is not None]
    return Histogram(levels, total([part.pairs for part in parts]), total(true_pairs) if true_pairs else None)


def measured(inputs: Inputs, scores: Scores, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return whether the truth may score each pair: it is known, and no model trained on its rows."""
    known, held = ~inputs.unknown.contains(left, right), scores.held_out
    return known if held is None else known & held[left] & held[right]


def held_out_unknown(inputs: Inputs, scores: Scores) -> Pairs:
    """Return the pairs that would be scored if their truth were known."""
    unknown, held = inputs.unknown, scores.held_out
    return unknown if held is None else unknown[held[unknown.left] & held[unknown.right]]


def measured_pair_count(inputs: Inputs, scores: Scores) -> int:
    """Return how many of the job's possible pairs are `measured`."""
    scope = inputs.scope
    if (held := scores.held_out) is not None:
        scope = replace(scope, sizes=tuple(int(own.sum()) for own in scope.split(held)))
    return scope.pair_count - len(held_out_unknown(inputs, scores))


def histogram_of(inputs: Inputs, scores: Scores, grid: np.ndarray | None = None) -> Histogram:
    """Return the pairs at each level that occurs, or from each point of `grid` up to the next."""
    truth = inputs.truth
    if grid is None and scores.histogram is not None:
        # The truth may have been deleted since the pairs were scored.
        return replace(scores.histogram, true_pairs=None) if truth is None else scores.histogram
    levels = np.unique(scores.score) if grid is None else grid
    at = np.searchsorted(levels, scores.score, side="right") - 1
    if truth is None:
        return Histogram(levels, np.bincount(at, None, len(levels)))
    counted = measured(inputs, scores, scores.left, scores.right)
    true = counted & truth.contains(scores.left, scores.right)
    return Histogram(levels, *(np.bincount(at[pairs], None, len(levels)) for pairs in (counted, true)))


def probability_grid(scores: Scores, level: float | None) -> np.ndarray:
    """Return the cut-offs that the kept pairs can speak for, with the chosen one among them."""
    return np.union1d(GRID[(scores.kept_from <= GRID) | (GRID == 0)], [] if level is None else [level])


def stats_table(
    histogram: Histogram, matches: int | None = None, pair_count: int = 0, levels: np.ndarray | None = None
) -> pa.Table:
    """Return `stats.csv`, with a row for each of `levels`. By default those are 0 and the levels that occur.

    `matches` is the number of true pairs among the job's `pair_count`. Without it, the columns are
    `level`, `pairs` (at that level) and `links` (at or above it).
    """
    if levels is None:
        levels = np.union1d([0.0], histogram.levels[histogram.pairs > 0])
    at = np.searchsorted(histogram.levels, levels)
    links = _at_or_above(np.append(histogram.pairs, 0).astype(np.int64))[at]
    if matches is None or histogram.true_pairs is None:
        return pa.table({"level": levels, "pairs": links - np.append(links[1:], 0), "links": links})
    right = _at_or_above(np.append(histogram.true_pairs, 0).astype(np.int64))[at]
    return _measures(levels, right, links - right, matches, pair_count - matches)


def job_stats(inputs: Inputs, scores: Scores, grid: np.ndarray | None = None) -> pa.Table:
    """Return a finished job's `stats.csv`, over the levels that occur or a grid of probabilities."""
    histogram = histogram_of(inputs, scores, grid)
    truth, pair_count = inputs.truth, measured_pair_count(inputs, scores)
    matches = None if truth is None else int(measured(inputs, scores, truth.left, truth.right).sum())
    return stats_table(histogram, matches, pair_count, grid)


def estimated_stats(probability: np.ndarray, grid: np.ndarray, pair_count: int) -> pa.Table:
    """Return the columns that truth would give, with each pair counted as a match by its probability."""
    at = np.searchsorted(grid, probability, side="right") - 1
    right = _at_or_above(np.bincount(at, probability, len(grid)))
    wrong = _at_or_above(np.bincount(at, 1 - probability, len(grid)))
    matches = min(expected_matches(probability), pair_count)
    return _measures(grid, right, wrong, matches, pair_count - matches)


def expected_matches(probability: np.ndarray) -> float:
    """Return how many matches there are, given the probabilities p of the kept pairs.

    Some matches were never compared, or scored too low to be kept, and the more so the more pairs are in
    doubt. Over 14 labelled sets, they came to about twice the sum of p (1 - p).
    """
    return float(np.sum(probability + 2 * probability * (1 - probability)))


def accuracy(right: float, links: float, matches: float) -> dict[str, float | None]:
    """Return precision, recall and F1. One that has nothing to measure is None."""
    return {
        "precision": right / links if links else None,
        "recall": right / matches if matches else None,
        "f1": 2 * right / (links + matches) if links + matches else None,
    }


def _at_or_above(counts: np.ndarray) -> np.ndarray:
    """Turn counts at each level into counts at or above it."""
    return np.cumsum(counts[::-1])[::-1]


def _measures(
    levels: np.ndarray, right: np.ndarray, wrong: np.ndarray, matches: float, non_matches: float
) -> pa.Table:
    """Return the confusion matrix and its rates at each level, given its true and false positives."""
    columns = {
        "level": levels,
        "comp_specificity": ratio(wrong, non_matches, of_nothing=0),
        "false_negatives": matches - right,
        "false_positives": wrong,
        "sensitivity": ratio(right, matches, of_nothing=0),
        "specificity": 1 - ratio(wrong, non_matches, of_nothing=0),
        "total_matches": np.full(len(levels), matches),
        "total_non_matches": np.full(len(levels), non_matches),
        "true_negatives": non_matches - wrong,
        "true_positives": right,
        "precision": ratio(right, right + wrong, of_nothing=1),
        "match_rate": ratio(right + wrong, matches, of_nothing=0),
        "f1": ratio(2 * right, right + wrong + matches, of_nothing=0),
    }
    return pa.table(columns)
