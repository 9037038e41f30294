"""Smith and Waterman's best local alignment."""

import numpy as np
from rapidfuzz.distance import SmithWaterman

from linkwright.declarations import Parameter
from linkwright.metrics.metric import Compared, Metric, threshold
from linkwright.metrics.spelling import Spelling

MATCH, MISMATCH = 2, -1


class LocalAlignment(Spelling):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Compared:
        score = self.scores(
            SmithWaterman.similarity, left, right, weights=(MATCH, MISMATCH, -self.settings["gap"])
        )
        similarity = score / (MATCH * self.longer(left, right))
        lower, upper = self.settings["lower"], self.settings["upper"]
        agrees = self.reaches(similarity) if lower is None else score >= lower
        return similarity, agrees if upper is None else agrees & (score <= upper)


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
