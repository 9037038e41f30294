"""Alignment in which one long gap costs less than several short ones."""

import numpy as np
from numba import njit

from linkwright.declarations import Parameter
from linkwright.metrics.character_based import Alignment, screens_by_subsequence
from linkwright.metrics.metric import Metric, Similarities, threshold


class AffineGap(Alignment):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        gap = self.settings["open"], self.settings["extend"]
        points, starts = self.arrays["points"], self.arrays["starts"]
        cost = np.empty(len(left))
        for batch in self.alignment_batches(left, right):
            cost[batch] = _min_cost(points, starts, left[batch], right[batch], *gap)
        similarity = (1 - cost / self.longer(left, right)).clip(0)
        return similarity, self.reaches(similarity)

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        # An unshared character is in a gap, or is one of the two in a mismatch.
        cheapest = min(self.settings["open"], self.settings["extend"], 0.5)
        if not cheapest or not self.settings["threshold"]:
            return np.zeros_like(one + other)
        max_cost = (1 - self.settings["threshold"]) * np.maximum(one, other)
        return (one + other - max_cost / cheapest) / 2


@njit(cache=True, nogil=True)
def _min_cost(
    points: np.ndarray,
    starts: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    opening: float,
    extending: float,
) -> np.ndarray:
    """Return the cost of each pair's best alignment, by Gotoh's algorithm.

    A cell of the table has a cost for each way to end: paired, or in a gap in either value.
    """
    costs = np.empty(len(left))
    for pair in range(len(left)):
        one = points[starts[left[pair]] : starts[left[pair] + 1]]
        other = points[starts[right[pair]] : starts[right[pair] + 1]]
        row = np.full((len(other) + 1, 3), np.inf)
        for i in range(len(one) + 1):
            diagonal = paired = down = across = np.inf
            for j in range(len(other) + 1):
                across = min(min(paired, down) + opening, across + extending)
                down = min(min(row[j, 0], row[j, 2]) + opening, row[j, 1] + extending)
                if i and j:
                    paired = diagonal + (one[i - 1] != other[j - 1])
                elif i or j:
                    paired = np.inf
                else:
                    paired = 0.0
                diagonal = min(row[j, 0], row[j, 1], row[j, 2])
                row[j, 0], row[j, 1], row[j, 2] = paired, down, across
        costs[pair] = min(paired, down, across)
    return costs


AFFINE_GAP = Metric(
    name="affine-gap",
    title="Affine gap",
    help="Edit distance that charges less for one long gap, which suits shortened or missing words.",
    parameters=(
        threshold(0.8),
        Parameter("open", float, 1.0, "What a gap's first character costs. A wrong one costs 1.", 0, 1000),
        Parameter("extend", float, 0.5, "What each further character of a gap costs.", 0, 1000),
    ),
    advanced=True,
    comparer=AffineGap,
    nanoseconds=9,
    long_nanoseconds=(2, 270, 56_000),
    growth=2,
    alignment_nanoseconds=1.9,
    screens_long_text=screens_by_subsequence,
)
