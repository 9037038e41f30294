"""Comparing the runs of q characters that two cells hold."""

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.pairs import ranges
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.metric import Metric, threshold
from linkwright.metrics.normalisation import code_points
from linkwright.metrics.tokens import TokenComparer, counted

Q = Parameter("q", int, 2, "How many characters make a gram.", 1, 10)
PADDING = Parameter("padding", bool, False, "Mark both ends, so that the first and last letters count fully.")
# Normalised text has no capitals, so these can't be mistaken for its own characters.
_BEFORE, _AFTER, _FILLER = "A", "Z", "F"
_MAX_SPARSE_NUMBER = 1 << 16  # Beyond this and their count, the grams' numbers are closed up.

Grams = tuple[np.ndarray, np.ndarray]


def grams(texts: list[str], q: int, padding: bool = False, positional: bool = False) -> Grams:
    """Return the q-grams of one text after another as numbers, and how many each text has.

    A text shorter than q is its own gram. The numbers are in the grams' alphabetical order, with gaps.
    """
    if padding:
        texts = [_BEFORE * (q - 1) + text + _AFTER * (q - 1) for text in texts]
    points, starts = code_points([text.ljust(q, _FILLER) for text in texts])
    is_used = np.bincount(points) > 0
    letters, alphabet = (is_used.cumsum(dtype=np.int32) - 1)[points], int(is_used.sum())
    # Each place is numbered as if a gram began there, by one letter after another.
    numbers = (
        ranges(np.zeros(len(texts), np.int64), np.diff(starts)) if positional else np.zeros(len(points), int)
    )
    for offset in range(q):
        numbers = numbers[: len(points) - offset] * alphabet + letters[offset:]
        if numbers.max(initial=0) > max(len(numbers), _MAX_SPARSE_NUMBER):
            numbers = np.unique(numbers, return_inverse=True)[1]
    overrunning = starts[1:-1, None] - np.arange(1, q)
    return np.delete(numbers, overrunning.ravel()), np.diff(starts) - q + 1


class SharedGrams(TokenComparer):
    jaccard = True

    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        arrays = counted(*grams(column.texts, settings["q"], settings["padding"], settings["positional"]))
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
    nanoseconds=0.6,
    long_nanoseconds=(5, 10, 35),
)
