"""Comparing the runs of q characters that two cells hold."""

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.metric import Metric, threshold
from linkwright.metrics.tokens import TokenComparer, number_tokens

Q = Parameter("q", int, 2, "How many characters make a gram.", 1, 10)
PADDING = Parameter("padding", bool, False, "Mark both ends, so that the first and last letters count fully.")
# Normalised text has no capitals, so these can't be mistaken for its own characters.
_BEFORE, _AFTER = "A", "Z"


def grams(text: str, settings: Settings) -> list[str]:
    """Return the text's q-grams in order. A text shorter than q is its own gram."""
    q = settings["q"]
    if settings["padding"]:
        text = _BEFORE * (q - 1) + text + _AFTER * (q - 1)
    return [text[i : i + q] for i in range(max(len(text) - q, 0) + 1)]


class SharedGrams(TokenComparer):
    jaccard = True

    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        bags = (grams(text, settings) for text in column.texts)
        arrays, _ = number_tokens(map(enumerate, bags) if settings["positional"] else bags)
        return arrays | {"weights": np.ones_like(arrays["weights"])}


QGRAM = Metric(
    name="qgram",
    title="Q-grams",
    help="Cuts values into overlapping runs of a few letters and scores the share of runs that both have.",
    parameters=(
        threshold(0.75),
        Q,
        PADDING,
        Parameter("positional", bool, False, "Count a gram as shared only in the same position."),
    ),
    comparer=SharedGrams,
    nanoseconds=1,
)
