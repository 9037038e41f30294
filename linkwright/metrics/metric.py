"""What every metric provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.threads import slices, stop_if_cancelled
from linkwright.declarations import Declaration, Parameter, Settings
from linkwright.spec import SourceColumn

Similarities = tuple[np.ndarray, np.ndarray]  # Each pair's similarity from 0 to 1, and whether it agrees.

# A similarity exactly at its threshold agrees, even where floating point puts it a hair below.
ROUNDING = 1e-9
# Pairs of values compared in one call: enough to hide the call's cost, in a few megabytes.
MAX_BATCH_PAIRS = 1 << 18


@dataclass(frozen=True)
class Comparer:
    """Compares one column's distinct values, which it knows by their codes.

    Its state is arrays, so that a job's plan can carry it to another machine. Its methods are called from
    several threads at once.
    """

    arrays: Arrays
    settings: Settings

    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        """Return what can be worked out once for each value. The missing value is never compared."""
        raise NotImplementedError

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        """Compare `left[i]` with `right[i]`, for every i."""
        raise NotImplementedError

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return only whether each pair agrees, which a subclass may be able to tell sooner."""
        return self.compare(left, right)[1]

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return which of `right` each of `left` agrees with, as `packed` bits. Both are ascending codes.

        This is where a job's time goes. A subclass overrides it when it has a faster way to the same answer.
        """

        def agreeing(some: np.ndarray) -> np.ndarray:
            agrees = self.agree(np.repeat(some, len(right)), np.tile(right, len(some)))
            return agrees.reshape(len(some), len(right))

        return in_strips(agreeing, left, right)

    def reaches(self, similarity: np.ndarray) -> np.ndarray:
        return similarity >= self.settings["threshold"] - ROUNDING


class Broadcasting(Comparer):
    """A comparer that is one numpy expression, which serves for pairs and for grids alike."""

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        agrees = self.agree(left, right)
        return agrees.astype(float), agrees

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return in_strips(lambda some: self.agree(some[:, None], right), left, right)


@dataclass(frozen=True, kw_only=True)
class Metric(Declaration):
    comparer: type[Comparer]
    # Time on one core for a pair of rows of a typical column, where all pairs are compared.
    nanoseconds: float
    growth: int = (
        1  # That time grows with the cells' length to this power, past any length that was measured.
    )
    # The same time for two unrelated values of 35, 120 and 1,700 characters.
    long_nanoseconds: tuple[float, float, float] | None = None
    preparing_nanoseconds: float = 40  # For each character of a distinct value, in reading and encoding it.
    # Time for each pair of characters, in a metric that sets all of one value against all of the other.
    alignment_nanoseconds: float = 0
    # Whether a grid still drops most pairs of long values unaligned, under these settings.
    screens_long_text: Callable[[Settings], bool] = lambda settings: False
    # Rewrites one source's cells in the form that the metric reads. Sources may differ in their habits.
    parse: Callable[[pa.Array, SourceColumn], pa.Array] | None = None
    # What the metric makes of a normalised value, where showing it helps: its sound codes, say.
    codes: Callable[[str, Settings], tuple[str, ...]] = lambda text, settings: ()
    # Whether a normalised value suits the metric, and what to say of a column that isn't.
    suits: Callable[[str], bool] = lambda text: True
    unsuitable: str = ""


def threshold(default: float) -> Parameter:
    return Parameter("threshold", float, default, "Cells agree when their similarity is at least this.", 0, 1)


def with_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays renamed, so that they can be stored among others."""
    return {prefix + name: array for name, array in arrays.items()}


def without_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays that `with_prefix` renamed, under their own names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def packed(flags: np.ndarray) -> np.ndarray:
    """Pack the last axis into uint64 words: flag j is bit j % 64 of word j // 64."""
    words = np.zeros((*flags.shape[:-1], (flags.shape[-1] + 63) // 64), np.uint64)
    octets = np.packbits(flags, axis=-1, bitorder="little")
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def batches_by_work(work: np.ndarray, max_work: int) -> Iterator[slice]:
    """Yield consecutive runs of pairs whose `work` adds up to about `max_work`. There is always one.

    A cancelled job stops between two runs, so how soon it stops doesn't depend on how long its values are.
    """
    cuts = np.flatnonzero(np.diff(work.cumsum() // max_work)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(work)]):
        stop_if_cancelled()
        yield slice(start, end)


def in_strips(
    agreeing: Callable[[np.ndarray], np.ndarray], left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Return a packed grid, given a function that returns its booleans for some of `left`."""
    strips = []
    for strip in slices(len(left), max(MAX_BATCH_PAIRS // len(right), 1)):
        stop_if_cancelled()
        strips.append(packed(agreeing(left[strip])))
    return np.concatenate(strips)
