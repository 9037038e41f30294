"""The levels that a job's pairs can reach."""

from dataclasses import dataclass

import numpy as np

from linkwright.compare.by_metric import Vectors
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
        comparable = np.maximum(columns - missing, -(-columns // 2)) if spec.missing == "skip" else columns
        # Division rounds correctly, so equal fractions such as 2/3 and 6/9 give the very same float.
        fractions = np.where(agreeing + missing <= columns, agreeing / comparable, 0)
        values, ranks = np.unique(fractions, return_inverse=True)
        return cls(values, ranks.astype(np.int32))

    def __len__(self) -> int:
        return len(self.values)

    def ranks_of(self, vectors: Vectors) -> np.ndarray:
        return self.ranks[vectors.missing.sum(axis=1), vectors.agrees.sum(axis=1)]

    def count(self, ranks: np.ndarray) -> np.ndarray:
        return np.bincount(ranks, minlength=len(self))
