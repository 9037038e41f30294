"""Plain equality."""

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Settings
from linkwright.metrics.metric import Broadcasting, Metric


class Equal(Broadcasting):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        return {}

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left == right


EXACT = Metric(
    name="exact",
    title="Exact",
    help="Values agree only when they are the same, apart from capitals, accents and spaces at either end.",
    advanced=True,
    comparer=Equal,
    nanoseconds=0.2,
    growth=0,
)
