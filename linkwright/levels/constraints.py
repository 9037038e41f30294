"""Constraints on a field's m or u, which EM applies after each M-step.

Each changes `values` in place. That array and `prior` have the shape (levels,), and `prior` sums to 1.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Constraint(Protocol):
    def apply(self, values: np.ndarray, prior: np.ndarray) -> None: ...


@dataclass(frozen=True)
class MaxRatio:
    """A level is at most `ratio` times as common as all the levels before it together."""

    level: int
    ratio: float

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        values[self.level] = min(values[self.level], self.ratio * values[: self.level].sum())


@dataclass(frozen=True)
class FixedAtPrior:
    """A level keeps its prior share, because the training pairs can't show it."""

    level: int

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        values[self.level] = prior[self.level] * values.sum()


@dataclass(frozen=True)
class AtLeastPrior:
    """Each of some levels keeps at least its prior share."""

    levels: range

    def apply(self, values: np.ndarray, prior: np.ndarray) -> None:
        floor = prior[self.levels] * values.sum()
        values[self.levels] = np.maximum(values[self.levels], floor)
