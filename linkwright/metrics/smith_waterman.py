"""Smith and Waterman's best local alignment."""

import numpy as np
from numba import njit
from rapidfuzz.distance import SmithWaterman

from linkwright.declarations import Parameter
from linkwright.metrics.character_based import Alignment, LaneComparer, screens_by_subsequence
from linkwright.metrics.lanes import BLOCK
from linkwright.metrics.metric import Metric, Similarities, threshold

MATCH, MISMATCH = 2, -1


class LocalAlignment(Alignment, LaneComparer):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        weights = MATCH, MISMATCH, -self.settings["gap"]
        score = self.scores(SmithWaterman.similarity, left, right, scorer_kwargs={"weights": weights})
        return self._judge(score, self.longer(left, right))

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        longer, lower = np.maximum(one, other), self.settings["lower"]
        if lower is None:
            return self.settings["threshold"] * longer
        return np.minimum(lower / MATCH, longer + 1)

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        score = _best_alignment(equal, int(lengths.max()), self.settings["gap"])
        return self._judge(score, np.maximum(lengths, len(equal)))[1]

    def _judge(self, score: np.ndarray, longer: np.ndarray) -> Similarities:
        similarity = score / (MATCH * longer)
        lower, upper = self.settings["lower"], self.settings["upper"]
        agrees = self.reaches(similarity) if lower is None else score >= lower
        if upper is not None:
            agrees &= score <= upper
        return similarity, agrees


@njit(cache=True, nogil=True)
def _best_alignment(equal: np.ndarray, longest: int, gap: int) -> np.ndarray:
    """Return the score of each pair's best local alignment.

    Past a right value's end nothing matches, so running every lane to `longest` changes no best score.
    """
    scores, cost = np.zeros(equal.shape[1], np.int16), np.int16(gap)
    row = np.empty((longest, BLOCK), np.int16)
    diagonal, beside = np.empty(BLOCK, np.int16), np.empty(BLOCK, np.int16)
    for start in range(0, len(scores), BLOCK):
        best = scores[start : start + BLOCK]
        row[:] = 0
        for i in range(len(equal)):
            same = equal[i, start : start + BLOCK]
            diagonal[:], beside[:] = 0, 0
            for j in range(longest):
                bit = np.uint32(1 << j)
                for lane in range(len(same)):
                    paired = np.int16(diagonal[lane] + (MATCH if np.uint32(same[lane] & bit) else MISMATCH))
                    diagonal[lane] = above = row[j, lane]
                    skipped = np.int16(max(above, beside[lane]) - cost)
                    row[j, lane] = beside[lane] = cell = max(paired, skipped, np.int16(0))
                    best[lane] = max(best[lane], cell)
    return scores


SMITH_WATERMAN = Metric(
    name="smith-waterman",
    title="Smith-Waterman",
    help="Finds the longest stretch in which two values run alike, allowing for gaps and typing errors.",
    parameters=(
        threshold(0.7),
        Parameter("gap", int, 1, "What each skipped character takes off the score.", 0, 1000),
        Parameter("lower", float, None, "The least raw score that agrees. It replaces the threshold.", 0),
        Parameter(
            "upper", float, None, "The greatest raw score that agrees. Empty: no limit.", 0, at_least="lower"
        ),
    ),
    comparer=LocalAlignment,
    nanoseconds=2.5,
    long_nanoseconds=(14, 300, 53_000),
    growth=2,
    alignment_nanoseconds=1.4,
    screens_long_text=screens_by_subsequence,
)
