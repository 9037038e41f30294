"""Smith and Waterman's best local alignment."""

import numpy as np
from numba import njit
from rapidfuzz.distance import SmithWaterman

from linkwright.declarations import Parameter
from linkwright.metrics.lanes import BLOCK
from linkwright.metrics.metric import Compared, Metric, threshold
from linkwright.metrics.spelling import LaneSpelling

MATCH, MISMATCH = 2, -1


class LocalAlignment(LaneSpelling):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Compared:
        weights = MATCH, MISMATCH, -self.settings["gap"]
        score = self.scores(SmithWaterman.similarity, left, right, weights=weights)
        return self._judge(score, self.longer(left, right))

    def least_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        longer, lower = np.maximum(one, other), self.settings["lower"]
        return self.settings["threshold"] * longer if lower is None else np.minimum(lower / MATCH, longer + 1)

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        score = _best_alignment(equal, int(lengths.max()), self.settings["gap"])
        return self._judge(score, np.maximum(lengths, len(equal)))[1]

    def _judge(self, score: np.ndarray, longer: np.ndarray) -> Compared:
        similarity = score / (MATCH * longer)
        lower, upper = self.settings["lower"], self.settings["upper"]
        agrees = self.reaches(similarity) if lower is None else score >= lower
        return similarity, agrees if upper is None else agrees & (score <= upper)


@njit(cache=True, nogil=True)
def _best_alignment(equal: np.ndarray, longest: int, gap: int) -> np.ndarray:
    """Past a right value's end nothing matches, so running every lane to `longest` changes no best score."""
    scores, cost = np.zeros(equal.shape[1], np.int16), np.int16(gap)
    table = np.zeros((2, longest + 1, BLOCK), np.int16)  # The row before, and the one being filled.
    for start in range(0, len(scores), BLOCK):
        best = scores[start : start + BLOCK]
        table[1] = 0
        for i in range(len(equal)):
            same, before, row = equal[i, start : start + BLOCK], table[1 - i % 2], table[i % 2]
            for j in range(longest):
                bit, diagonal, above, beside, cell = (
                    np.uint32(1 << j),
                    before[j],
                    before[j + 1],
                    row[j],
                    row[j + 1],
                )
                for lane in range(len(same)):
                    paired = np.int16(diagonal[lane] + (MATCH if np.uint32(same[lane] & bit) else MISMATCH))
                    skipped = np.int16(max(above[lane], beside[lane]) - cost)
                    cell[lane] = max(paired, skipped, np.int16(0))
                for lane in range(len(same)):
                    best[lane] = max(best[lane], cell[lane])
    return scores


SMITH_WATERMAN = Metric(
    name="smith-waterman",
    title="Smith-Waterman",
    help="Finds the longest stretch in which two values run alike, allowing for gaps and typing errors.",
    parameters=(
        threshold(0.7),
        Parameter("gap", int, 1, "What each skipped character takes off the score.", 0, 1000),
        Parameter("lower", float, None, "The least raw score that agrees. It replaces the threshold.", 0),
        Parameter("upper", float, None, "The greatest raw score that agrees. Empty: no limit.", 0),
    ),
    comparer=LocalAlignment,
    nanoseconds=10,
    growth=2,
)
