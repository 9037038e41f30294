"""What a classic model learns: a typed object whose JSON is all that scoring needs."""

from typing import Annotated

import numpy as np
from pydantic import Field

from linkwright.core.threads import in_parallel, slices
from linkwright.methods.classic.patterns import Patterns
from linkwright.spec import Frozen

Chance = Annotated[float, Field(ge=0, le=1)]
_AT_ONCE = 2048  # Patterns. Their distances to a few thousand support vectors take some tens of megabytes.


class Learned(Frozen):
    def chances(self, patterns: Patterns) -> np.ndarray:
        """Each pattern's probability of being a match. A damaged model may raise ValueError or IndexError."""
        raise NotImplementedError

    def all_chances(self, patterns: Patterns) -> np.ndarray:
        """`chances` of any number of patterns, on all cores and in bounded memory."""
        if not len(patterns):
            return np.empty(0)
        return np.concatenate(
            in_parallel(lambda run: self.chances(patterns[run]), slices(len(patterns), _AT_ONCE))
        )


def chance_of(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def squared_distances(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(vectors, others, "sqeuclidean")
