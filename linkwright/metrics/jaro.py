"""Jaro's similarity."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Jaro

from linkwright.declarations import Parameter
from linkwright.metrics.metric import ROUNDING, Compared, Metric, in_strips, threshold
from linkwright.metrics.spelling import Spelling


class JaroComparer(Spelling):
    def within(self, similarity: np.ndarray) -> np.ndarray:
        return self.reaches(similarity) & (similarity <= self.settings["upper"] + ROUNDING)

    def compare(self, left: np.ndarray, right: np.ndarray) -> Compared:
        similarity = self.scores(Jaro.similarity, left, right)
        return similarity, self.within(similarity)

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        matcher = process.Matcher(self.texts(right), Jaro.similarity)
        return in_strips(
            lambda some: self.within(matcher.all(self.texts(some), dtype=np.float64)), left, right
        )


JARO = Metric(
    name="jaro",
    title="Jaro",
    help="Scores the letters that two values share in nearly the same place, which suits short names.",
    parameters=(
        threshold(0.85),
        Parameter("upper", float, 1.0, "Cells agree only when their similarity is at most this.", 0, 1),
    ),
    comparer=JaroComparer,
    nanoseconds=5,
)
