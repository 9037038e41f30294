"""Metrics that count the edits between two cells."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from linkwright.declarations import Parameter
from linkwright.metrics.metric import Compared, Metric, in_strips
from linkwright.metrics.spelling import Spelling


class Edits(Spelling):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Compared:
        edits = self.scores(Levenshtein.distance, left, right)
        return 1 - edits / self.longer(left, right), edits <= self.settings["threshold"]

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        matcher = process.Matcher(self.texts(right), Levenshtein.distance)
        most = self.settings["threshold"]
        return in_strips(lambda some: matcher.all(self.texts(some), score_cutoff=most) <= most, left, right)


EDIT = Metric(
    name="edit",
    title="Edit distance",
    help="Counts the letters that must be added, removed or changed to turn one value into the other.",
    parameters=(Parameter("threshold", int, 2, "Cells agree when at most this many edits apart.", 0, 1000),),
    comparer=Edits,
    nanoseconds=3,
)
