"""Constraints on a field's distribution over its levels, such as m or u. EM applies them after each M-step.

Each changes `values` in place. That array and `prior` have the shape (levels,), and `prior` sums to 1.
"""

from dataclasses import dataclass

import numpy as np

from linkwright.levels.comparison import LEVELS, OVERLAP, TYPO, WITHIN


@dataclass(frozen=True)
class Constraint:
    name: str  # The manual's table and the benchmark's switches know it by this.

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class MaxRatio(Constraint):
    """A level is at most `ratio` times as common as all the levels before it together."""

    level: int
    ratio: float

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        values[self.level] = min(values[self.level], self.ratio * values[: self.level].sum())


@dataclass(frozen=True)
class FixedAtPrior(Constraint):
    """A level keeps its prior share, because the training pairs can't show it."""

    level: int

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        values[self.level] = prior[self.level] * values.sum()


@dataclass(frozen=True)
class AtLeastPrior(Constraint):
    """Each of some levels keeps at least its prior share."""

    levels: range

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        floor = prior[self.levels] * values.sum()
        values[self.levels] = np.maximum(values[self.levels], floor)


@dataclass(frozen=True)
class ThinningTail(Constraint):
    """From the `first_band` of cosine up, each band holds at most 0.6 of the pairs of the one below.

    The three lowest bands hold hardly any matches. Where they thin out faster, the rest must too, at a rate
    of no less than `min_rate`.
    """

    first_band: int
    min_rate: float
    MAX_RATE = 0.6

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        if not prior[OVERLAP]:  # The comparison has no bands of cosine.
            return
        measured = np.clip(np.sqrt(values[OVERLAP + 2] / values[OVERLAP]), self.min_rate, self.MAX_RATE)
        for level in range(OVERLAP + self.first_band, LEVELS):
            rate = measured if level > OVERLAP + 2 else self.MAX_RATE
            values[level] = min(values[level], rate * values[level - 1])
        # A text within another, or one slip from it, is no commoner than the band that it is most like.
        for level, band in ((WITHIN + 1, OVERLAP + 4), (WITHIN + 2, OVERLAP + 5), (TYPO, LEVELS - 2)):
            values[level] = min(values[level], values[band])
