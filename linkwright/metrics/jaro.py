"""Jaro's similarity, and Winkler's bonus for a shared beginning."""

from functools import partial

import numpy as np
from numba import njit
from rapidfuzz import distance

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.character_based import LaneComparer
from linkwright.metrics.count_filter import LETTERS
from linkwright.metrics.lanes import BLOCK, MAX_LENGTH
from linkwright.metrics.long_jaro import MAX_LETTERS, jaro_by_letter
from linkwright.metrics.metric import ROUNDING, Metric, Similarities, batches_by_work, packed, threshold

# Winkler's constants: each of up to four shared first letters closes a tenth of the gap to 1, from 0.7 up.
_MAX_PREFIX, _BONUS, _BONUS_ABOVE = 4, 0.1, 0.7
_MIN_LONG = 65  # Up to 64 characters, rapidfuzz has a value in one word and is quicker.
_MAX_LONG_CHARACTERS = 200_000_000  # Compared in one call: a fraction of a second.


def _min_matches(similarity: float, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """With no transpositions, Jaro's similarity is (m / one + m / other + 1) / 3."""
    return (3 * similarity - 1) * one * other / (one + other)


class _JaroBased(LaneComparer):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        arrays = super().encode(column, settings)
        return arrays | {"alphabet": np.flatnonzero(np.bincount(arrays["points"]))}

    def jaro(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        one, other, found = self.lengths(left), self.lengths(right), np.empty(len(left))
        is_long = (np.minimum(one, other) >= _MIN_LONG) & (len(self.arrays["alphabet"]) <= MAX_LETTERS)
        found[~is_long] = self.scores(distance.Jaro.similarity, left[~is_long], right[~is_long])
        if len(long := np.flatnonzero(is_long)):
            for batch in batches_by_work((one + other)[long], _MAX_LONG_CHARACTERS):
                found[long[batch]] = self._of_long(left[long[batch]], right[long[batch]])
        return found

    def _of_long(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        codes, places = np.unique([left, right], return_inverse=True)
        points, starts, alphabet = (self.arrays[name] for name in ("points", "starts", "alphabet"))
        return jaro_by_letter(points, starts, alphabet, codes, *places.reshape(2, -1))


class Jaro(_JaroBased):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        similarity = self.jaro(left, right)
        return similarity, self._within(similarity)

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return _min_matches(self.settings["threshold"], one, other)

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self._within(_jaro(equal, lengths))

    def _within(self, similarity: np.ndarray) -> np.ndarray:
        return self.reaches(similarity) & (similarity <= self.settings["upper"] + ROUNDING)


class JaroWinkler(_JaroBased):
    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        prefix = self.scores(distance.Prefix.similarity, left, right).clip(0, _MAX_PREFIX)
        return self._with_bonus(self.jaro(left, right), prefix)

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        max_bonus = _MAX_PREFIX * _BONUS
        min_jaro = (self.settings["threshold"] - max_bonus) / (1 - max_bonus)
        return _min_matches(min_jaro, one, other)

    def screen(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        passed = super().screen(left, right)
        if self.lengths(left[-1:]) > MAX_LENGTH:
            # What fits no lane is slow to confirm. Values that begin differently get no bonus, and need more.
            one, other = (self.arrays["letters"][self.arrays["starts"][codes]] for codes in (left, right))
            begin_alike = packed(np.arange(LETTERS)[:, None] == other)[one]
            without_bonus = partial(_min_matches, self.settings["threshold"])
            passed &= begin_alike | self.sharing(left, right, without_bonus)
        return passed

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        prefix, unbroken = np.zeros(len(lengths), np.uint32), np.ones(len(lengths), np.uint32)
        for place, same in enumerate(equal[:_MAX_PREFIX]):
            unbroken &= same >> place
            prefix += unbroken
        return self._with_bonus(_jaro(equal, lengths), prefix)[1]

    def _with_bonus(self, jaro: np.ndarray, prefix: np.ndarray) -> Similarities:
        has_bonus = jaro > _BONUS_ABOVE + ROUNDING
        similarity = jaro + has_bonus * prefix * _BONUS * (1 - jaro)
        return similarity, self.reaches(similarity)


@njit(cache=True, nogil=True, error_model="numpy")
def _jaro(equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return (m / a + m / b + (m - t) / m) / 3, for lengths a and b, m matches and t transpositions."""
    similarity, length = np.empty(len(lengths)), len(equal)
    reach, window, taken = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    matched, crossed = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    chosen = np.empty((length, BLOCK), np.uint32)
    for start in range(0, len(lengths), BLOCK):
        own, result = lengths[start : start + BLOCK], similarity[start : start + BLOCK]
        for lane in range(len(own)):
            reach[lane] = max(max(own[lane], length) // 2 - 1, 0)
            window[lane] = (2 << reach[lane]) - 1
        taken[:], matched[:], crossed[:] = 0, 0, 0
        # Each left character takes the first equal right one that is free and within reach.
        for i in range(length):
            same, place = equal[i, start : start + BLOCK], np.int32(i)
            for lane in range(len(same)):
                free = same[lane] & window[lane] & ~taken[lane]
                chosen[i, lane] = first = np.uint32(free & -free)
                taken[lane] |= first
                window[lane] = window[lane] << 1 | (place < reach[lane])
        # The nth matched left character is crossed if it differs from the nth taken right one.
        for i in range(length):
            same = equal[i, start : start + BLOCK]
            for lane in range(len(same)):
                rest, found = taken[lane], chosen[i, lane] != 0
                first = np.uint32(rest & -rest) if found else np.uint32(0)
                taken[lane] = rest ^ first
                matched[lane] += found
                crossed[lane] += np.uint32(first & ~same[lane]) != 0
        for lane in range(len(own)):
            m, other, swaps = float(matched[lane]), float(own[lane]), float(np.int32(crossed[lane] >> 1))
            both = length * other
            result[lane] = (m * m * (length + other) + (m - swaps) * both) / (3 * both * max(m, 1.0))
    return similarity


JARO = Metric(
    name="jaro",
    title="Jaro",
    help="Scores the letters that two values share in nearly the same place, which suits short names.",
    parameters=(
        threshold(0.85),
        Parameter(
            "upper",
            float,
            1.0,
            "Cells agree only when their similarity is at most this.",
            0,
            1,
            at_least="threshold",
        ),
    ),
    comparer=Jaro,
    nanoseconds=0.65,
    long_nanoseconds=(3, 600, 3700),
)
JARO_WINKLER = Metric(
    name="jaro-winkler",
    title="Jaro-Winkler",
    help="Jaro with a bonus for values that begin alike, since people mistype the start of a name least.",
    parameters=(threshold(0.9),),
    advanced=True,
    comparer=JaroWinkler,
    nanoseconds=1,
    long_nanoseconds=(2.5, 850, 4400),
)
