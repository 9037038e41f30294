"""The base of the metrics that compare values character by character."""

from collections.abc import Callable
from typing import Any

import numpy as np
from rapidfuzz import process

from linkwright.metrics.metric import Arrays, Comparer, Settings
from linkwright.metrics.values import Values


class Spelling(Comparer):
    @classmethod
    def encode(cls, values: Values, settings: Settings) -> Arrays:
        lengths = np.fromiter(map(len, values.texts), np.int64, len(values.texts))
        points = np.frombuffer("".join(values.texts).encode("utf-32-le"), np.uint32).copy()
        return {"points": points, "starts": np.concatenate([[0], lengths.cumsum()])}

    def lengths(self, codes: np.ndarray) -> np.ndarray:
        return self.arrays["starts"][codes + 1] - self.arrays["starts"][codes]

    def longer(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.maximum(self.lengths(left), self.lengths(right))

    def texts(self, codes: np.ndarray) -> list[str]:
        distinct, place = np.unique(codes, return_inverse=True)
        points, starts = self.arrays["points"], self.arrays["starts"]
        spans = zip(starts[distinct].tolist(), starts[distinct + 1].tolist(), strict=True)
        return np.array([str(points[a:b].data, "utf-32-le") for a, b in spans], object)[place].tolist()

    def scores(
        self, scorer: Callable[..., Any], left: np.ndarray, right: np.ndarray, **options: Any
    ) -> np.ndarray:
        """A rapidfuzz scorer's result for each pair."""
        return process.cpdist(
            self.texts(left), self.texts(right), scorer=scorer, dtype=np.float64, scorer_kwargs=options
        )
