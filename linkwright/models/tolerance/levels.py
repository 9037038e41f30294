"""The levels that a job's pairs can reach."""

import math
from dataclasses import dataclass

import numpy as np

from linkwright.compare.by_metric import MetricVectors
from linkwright.core.scores import LEVEL_SLACK
from linkwright.spec import Spec


@dataclass(frozen=True)
class Levels:
    """Every possible level. Inside the method a level is known by its rank among them."""

    values: np.ndarray  # Ascending, from 0 to 1.
    ranks: np.ndarray  # At [missing columns, agreeing columns]. Both sides are a power of two long.

    @classmethod
    def of(cls, spec: Spec) -> "Levels":
        columns = len(spec.columns)
        missing, agreeing = np.indices((1 << columns.bit_length(),) * 2)
        comparable = np.full(missing.shape, columns)
        if spec.missing == "skip":
            comparable = np.maximum(columns - missing, math.ceil(columns / 2))
        # Division rounds correctly, so equal fractions such as 2/3 and 6/9 give the very same float.
        fractions = np.where(agreeing + missing <= columns, agreeing / comparable, 0)
        values, ranks = np.unique(fractions, return_inverse=True)
        return cls(values, ranks.astype(np.int32))

    def __len__(self) -> int:
        return len(self.values)

    def rank_reaching(self, level: float | None) -> int:
        """Return the lowest rank that reaches a level. No level gives a rank above them all."""
        return len(self) if level is None else int(self.values.searchsorted(level - LEVEL_SLACK))

    def ranks_of(self, vectors: MetricVectors) -> np.ndarray:
        return self.ranks[vectors.missing.sum(axis=1), vectors.agrees.sum(axis=1)]

    def count(self, ranks: np.ndarray) -> np.ndarray:
        """Return how many of these pairs have each rank."""
        return np.bincount(ranks, minlength=len(self))
