"""A learned error model (Copas and Hilton, 1990) as a metric. `models.error_model` fits its edits."""

from functools import cached_property

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.character_based import CharacterComparer
from linkwright.metrics.metric import Metric, Similarities, threshold
from linkwright.metrics.transducer import Edits, Table, log_likelihoods, symbols_of

# A column of few values says little about how common its characters are. This many more are added, each
# as rare as a letter.
_PSEUDO_COUNT, _LETTER_FREQUENCY = 100, 1 / 26


class LearnedErrors(CharacterComparer):
    """The match weight is log₂ P(x, y | match) / (P(x) P(y)), where P(x) is by its characters' frequencies.

    Two equal values weigh their information, −log₂ P(x). The similarity is the match weight over the mean
    information of the two values, and 0 where the weight is negative.
    """

    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        arrays = super().encode(column, settings)
        points = arrays["points"]
        counts = np.bincount(points)[points] + _PSEUDO_COUNT * _LETTER_FREQUENCY
        bits = np.r_[0, np.cumsum(-np.log2(counts / (len(points) + _PSEUDO_COUNT)))]
        symbols = symbols_of(points, Edits.parse(settings["edits"]).characters)
        return arrays | {"symbols": symbols, "information": np.diff(bits[arrays["starts"]])}

    @cached_property
    def _factors(self) -> Table:
        edits = Edits.parse(self.settings["edits"])
        return Table.of(edits, edits.characters)

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        arrays, table, found = self.arrays, self._factors, np.empty(len(left))
        symbols, starts, letters = arrays["symbols"], arrays["starts"], len(table.insertions)
        for batch in self.alignment_batches(left, right):
            found[batch] = log_likelihoods(symbols, starts, left[batch], right[batch], table.slots, letters)
        information = (arrays["information"][left] + arrays["information"][right]) / 2
        similarity = np.clip(1 + found / information, 0, 1)
        return similarity, self.reaches(similarity)

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.zeros(np.broadcast(one, other).shape)  # Every character may have been misread.


LEARNED = Metric(
    name="learned",
    title="Learned errors",
    help="Learns which slips are common in your files, such as rn for m in a scan, and forgives those.",
    parameters=(
        threshold(0.5),
        Parameter(
            "examples",
            str,
            "sure-pairs",
            "Which matches it learns from: those that the automatic method is sure of, or your decisions.",
            choices=("sure-pairs", "decisions"),
        ),
        Parameter(
            "edits",
            str,
            None,
            "How likely each slip is, such as m/rn=0.3 l/1=0.2. Empty: learned.",
            check=Edits.parse,
        ),
    ),
    advanced=True,
    comparer=LearnedErrors,
    nanoseconds=400,
    long_nanoseconds=(12_000, 140_000, 24_000_000),
    growth=2,
    alignment_nanoseconds=7,
)
