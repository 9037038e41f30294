"""Metrics that count the edits between two cells."""

import numpy as np
from numba import njit
from rapidfuzz.distance import DamerauLevenshtein, Hamming, Levenshtein

from linkwright.core.instructions import ones
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.character_based import CharacterComparer, LaneComparer
from linkwright.metrics.edit_step import next_column
from linkwright.metrics.lanes import BLOCK
from linkwright.metrics.metric import Metric, Similarities

USUAL_EDITS = 2
BY_LENGTH = "by-length"
# Any two initials are one edit apart, and any two state codes two. So a value must be this long for each edit
# that it is allowed.
_CHARACTERS_PER_EDIT = 3
EDIT_THRESHOLD = Parameter(
    "threshold",
    int,
    None,
    f"Cells agree when at most this many edits apart. {BY_LENGTH} allows none in values of up to 2 "
    f"characters, 1 in those of up to 5, and 2 in longer ones. Empty: {USUAL_EDITS} in the tolerance method, "
    f"and {BY_LENGTH} in the other classic methods.",
    minimum=0,
    maximum=1000,
    keyword=BY_LENGTH,
)
# From this share of pairs passing, a second screen costs less than the comparisons that it saves.
_MIN_SHARE_TO_SCREEN_AGAIN = 0.02
# Unrelated long texts differ by more than this in how often they hold each letter.
_MAX_SCREENED_EDITS = 20
_NONE = np.uint32(0)


def _max_edits(settings: Settings) -> int:
    """Return the edits allowed between values of any length."""
    return USUAL_EDITS if settings["threshold"] in (None, BY_LENGTH) else settings["threshold"]


def _allows_few_edits(settings: Settings) -> bool:
    return _max_edits(settings) <= _MAX_SCREENED_EDITS


class Edits(LaneComparer):
    distance = Levenshtein

    def allowed_edits(self, longer: np.ndarray) -> np.ndarray | int:
        """Return the edits allowed in each pair, given the length of its longer value."""
        if self.settings["threshold"] == BY_LENGTH:
            return np.minimum(longer // _CHARACTERS_PER_EDIT, USUAL_EDITS)
        return _max_edits(self.settings)

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        edits, longer = self.scores(self.distance.distance, left, right), self.longer(left, right)
        return 1 - edits / longer, edits <= self.allowed_edits(longer)

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        edits = self.scores(self.distance.distance, left, right, score_cutoff=_max_edits(self.settings))
        return edits <= self.allowed_edits(self.longer(left, right))

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        longer = np.maximum(one, other)
        return longer - self.allowed_edits(longer)


class LevenshteinEdits(Edits):
    swaps = False  # Whether swapping two neighbours is one edit.

    def screen(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        passed, edits = super().screen(left, right), _max_edits(self.settings)
        if np.bitwise_count(passed).sum() > _MIN_SHARE_TO_SCREEN_AGAIN * len(left) * len(right):
            # Dates and codes share characters by coincidence. At equal lengths, an edit that shifts the rest
            # needs another to shift it back, so what is unedited lies within half the edits of its place.
            reach = (edits + self.swaps) // 2
            passed &= self.sharing(left, right, lambda a, b: np.where(a == b, a - edits, 0), reach)
        return passed

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return _levenshtein(equal, lengths, self.swaps) <= self.allowed_edits(np.maximum(lengths, len(equal)))


class DamerauEdits(LevenshteinEdits):
    """The lanes count a swap only with nothing between the two letters, so they may count too many edits."""

    distance, swaps = DamerauLevenshtein, True

    def confirm(self, left: np.ndarray, right: np.ndarray, passed: np.ndarray, agreeing: np.ndarray) -> None:
        possible = np.zeros_like(passed)
        possible |= self.in_lanes(self._may_agree, left, right, passed, possible)
        self.in_lanes(self.agree_in_lanes, left, right, possible, agreeing)
        CharacterComparer.confirm(self, left, right, possible & ~agreeing, agreeing)

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        # A swap is at most two plain edits, and those are counted much faster in long texts.
        edits = self.scores(Levenshtein.distance, left, right, score_cutoff=2 * _max_edits(self.settings))
        allowed = self.allowed_edits(self.longer(left, right))
        agrees, doubtful = edits <= allowed, (edits > allowed) & (edits <= 2 * allowed)
        agrees[doubtful] = super().agree(left[doubtful], right[doubtful])
        return agrees

    def _may_agree(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        # Such a swap takes at least two edits, for which the lanes count one more. If it is all that was
        # done in two edits, the lengths differ by one.
        allowed = self.allowed_edits(np.maximum(lengths, len(equal)))
        may_have_one = (allowed > 2) | (abs(lengths.astype(np.int32) - len(equal)) == 1)
        return _levenshtein(equal, lengths, True) <= allowed + may_have_one * (allowed // 2)


class HammingEdits(Edits):
    distance = Hamming

    def screen(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.sharing(left, right, self.min_shared, reach=0)

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        same = np.zeros(len(lengths), np.uint32)
        for place, found in enumerate(equal):
            same += found >> place & 1
        return same >= self.min_shared(np.array(len(equal)), lengths.astype(np.int32))


class KeyDifferences(HammingEdits):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        similarity, agrees = super().compare(left, right)
        is_one_length = self.lengths(left) == self.lengths(right)
        return similarity * is_one_length, agrees & is_one_length

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return super().agree(left, right) & (self.lengths(left) == self.lengths(right))

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.where(one == other, super().min_shared(one, other), one + other)  # More than they have.


@njit(cache=True, nogil=True)
def _levenshtein(equal: np.ndarray, lengths: np.ndarray, swaps: bool) -> np.ndarray:
    """Return each pair's edit distance, or with `swaps` its optimal string alignment distance."""
    edits = np.empty(len(lengths), np.int32)
    up, down, diagonal = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    for start in range(0, len(lengths), BLOCK):
        up[:], down[:], diagonal[:] = 0xFFFFFFFF, 0, 0xFFFFFFFF
        for i in range(len(equal)):
            same, before = equal[i, start : start + BLOCK], equal[i - 1, start : start + BLOCK]
            for lane in range(len(same)):
                if swaps:
                    up[lane], down[lane], diagonal[lane] = next_column(
                        same[lane], before[lane], up[lane], down[lane], diagonal[lane]
                    )
                else:
                    up[lane], down[lane], _ = next_column(same[lane], _NONE, up[lane], down[lane], _NONE)
        own, result = lengths[start : start + BLOCK], edits[start : start + BLOCK]
        for lane in range(len(own)):
            used = (np.uint64(1) << own[lane]) - np.uint64(1)
            result[lane] = len(equal) + ones(up[lane] & used) - ones(down[lane] & used)
    return edits


EDIT = Metric(
    name="edit",
    title="Edit distance",
    help="Counts the letters that must be added, removed or changed to turn one value into the other.",
    parameters=(EDIT_THRESHOLD,),
    comparer=LevenshteinEdits,
    nanoseconds=0.45,
    long_nanoseconds=(1, 2, 20),
    alignment_nanoseconds=0.05,
    screens_long_text=_allows_few_edits,
)
DAMERAU = Metric(
    name="damerau",
    title="Damerau-Levenshtein",
    help="Edit distance in which swapping two neighbouring letters counts as one edit and not as two.",
    parameters=(EDIT_THRESHOLD,),
    advanced=True,
    comparer=DamerauEdits,
    nanoseconds=1.2,
    long_nanoseconds=(1.5, 2, 25),
    alignment_nanoseconds=3,
    screens_long_text=_allows_few_edits,
)
HAMMING = Metric(
    name="hamming",
    title="Hamming distance",
    help="Counts the positions at which two values differ, which suits codes of a fixed length.",
    parameters=(EDIT_THRESHOLD,),
    advanced=True,
    comparer=HammingEdits,
    nanoseconds=0.4,
    long_nanoseconds=(1, 2, 16),
)
KEY_DIFFERENCE = Metric(
    name="key-difference",
    title="Key difference",
    help="Values of one length agree if only a few keys were mistyped, which suits numbers and postcodes.",
    parameters=(
        Parameter("threshold", int, 1, "Cells agree when at most this many positions differ.", 0, 1000),
    ),
    advanced=True,
    comparer=KeyDifferences,
    nanoseconds=0.4,
    long_nanoseconds=(1, 2, 16),
)
