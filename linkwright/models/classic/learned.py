"""What a classic model learns: a typed object whose JSON is all that scoring needs."""

from typing import Annotated

import numpy as np
from pydantic import Field

from linkwright.core.threads import in_parallel, slices
from linkwright.models.classic.patterns import Patterns
from linkwright.spec import Frozen

Probability = Annotated[float, Field(ge=0, le=1)]
_MAX_PATTERNS = 2048  # At once. Their distances to a few thousand support vectors take tens of megabytes.


class Learned(Frozen):
    def predict(self, patterns: Patterns) -> np.ndarray:
        """Return each pattern's match probability. A damaged model may raise ValueError or IndexError."""
        raise NotImplementedError

    def predict_all(self, patterns: Patterns) -> np.ndarray:
        """Return `predict` of any number of patterns, on all cores and in bounded memory."""
        if not len(patterns):
            return np.empty(0)
        runs = slices(len(patterns), _MAX_PATTERNS)
        return np.concatenate(in_parallel(lambda run: self.predict(patterns[run]), runs))


def probability_of(log_odds: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(-log_odds)), without overflow."""
    return np.exp(-np.logaddexp(0, -log_odds))


def squared_distances(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(vectors, others, "sqeuclidean")
