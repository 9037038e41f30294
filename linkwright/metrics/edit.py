"""Metrics that count the edits between two cells."""

import numpy as np
from numba import njit
from rapidfuzz.distance import DamerauLevenshtein, Hamming, Levenshtein

from linkwright.declarations import Parameter
from linkwright.metrics.bits import ones
from linkwright.metrics.lanes import BLOCK
from linkwright.metrics.metric import Likeness, Metric
from linkwright.metrics.spelling import LaneSpelling, Spelling

MOST_EDITS = Parameter("threshold", int, 2, "Cells agree when at most this many edits apart.", 0, 1000)
# From this share of pairs passing, a second screen costs less than the comparisons that it saves.
_CROWDED = 0.02


class Edits(Spelling):
    distance = Levenshtein

    def compare(self, left: np.ndarray, right: np.ndarray) -> Likeness:
        edits = self.scores(self.distance.distance, left, right)
        return 1 - edits / self.longer(left, right), edits <= self.settings["threshold"]

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        most = self.settings["threshold"]
        return self.scores(self.distance.distance, left, right, score_cutoff=most) <= most

    def least_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.maximum(one, other) - self.settings["threshold"]


class LevenshteinEdits(Edits, LaneSpelling):
    def screen(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        passed, most = super().screen(left, right), self.settings["threshold"]
        if np.bitwise_count(passed).sum() > _CROWDED * len(left) * len(right):
            # Dates and codes share characters by luck. At equal lengths, an edit that shifts the rest needs
            # another to shift it back, so what is unedited lies within half the edits of its place.
            passed &= self.sharing(left, right, lambda a, b: (a == b) * (a - most), most // 2)
        return passed

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return _levenshtein(equal, lengths) <= self.settings["threshold"]


class DamerauEdits(Edits):
    distance = DamerauLevenshtein


class HammingEdits(Edits):
    distance = Hamming


@njit(cache=True, nogil=True)
def _levenshtein(equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Myers's bit-parallel algorithm: a column of the table is two words, of where it rises and falls."""
    edits = np.empty(len(lengths), np.int32)
    rises, falls = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    for start in range(0, len(lengths), BLOCK):
        rises[:], falls[:] = 0xFFFFFFFF, 0
        for i in range(len(equal)):
            same = equal[i, start : start + BLOCK]
            for lane in range(len(same)):
                up, down = rises[lane], falls[lane]
                level = (((same[lane] & up) + up) ^ up) | same[lane] | down
                across_up = (down | ~(level | up)) << np.uint32(1) | np.uint32(1)
                rises[lane] = (level & up) << np.uint32(1) | ~(level | across_up)
                falls[lane] = across_up & level
        own, result = lengths[start : start + BLOCK], edits[start : start + BLOCK]
        for lane in range(len(own)):
            used = (np.uint64(1) << own[lane]) - np.uint64(1)
            result[lane] = len(equal) + ones(rises[lane] & used) - ones(falls[lane] & used)
    return edits


EDIT = Metric(
    name="edit",
    title="Edit distance",
    help="Counts the letters that must be added, removed or changed to turn one value into the other.",
    parameters=(MOST_EDITS,),
    comparer=LevenshteinEdits,
    nanoseconds=1,
)
DAMERAU = Metric(
    name="damerau",
    title="Damerau-Levenshtein",
    help="Edit distance in which swapping two neighbouring letters counts as one edit and not as two.",
    parameters=(MOST_EDITS,),
    advanced=True,
    comparer=DamerauEdits,
    nanoseconds=8,
    growth=2,
)
HAMMING = Metric(
    name="hamming",
    title="Hamming distance",
    help="Counts the positions at which two values differ, which suits codes of a fixed length.",
    parameters=(MOST_EDITS,),
    advanced=True,
    comparer=HammingEdits,
    nanoseconds=5,
)
