"""The base of the metrics that compare values character by character.

A grid is found in two steps. A screen drops the pairs that share too few characters, which is most of them,
and only the rest are compared.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Settings
from linkwright.metrics import lanes
from linkwright.metrics.count_filter import LETTERS, screen
from linkwright.metrics.metric import ROUNDING, Comparer, batches_by_work, packed
from linkwright.metrics.normalisation import code_points

# Pairs confirmed together. Measured: fewer wait on the interpreter's lock, and more fall out of the cache.
_MAX_CONFIRMED = 1 << 16
# Pairs of characters aligned in one call: a fraction of a second with the slowest metric.
_MAX_ALIGNED = 50_000_000

LaneTest = Callable[[np.ndarray, np.ndarray], np.ndarray]  # As `LaneComparer.agree_in_lanes` is.


class CharacterComparer(Comparer):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        """Value i has the code `points[starts[i] : starts[i + 1]]`, which are `letters` to the screen."""
        points, starts = code_points(column.texts)
        # The commonest characters get a letter each. If there are too many, the others share the last few.
        counts = np.bincount(points)
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        unshared = LETTERS if np.count_nonzero(counts) <= LETTERS else LETTERS * 3 // 4
        letter_of = np.where(ranks < unshared, ranks, unshared + ranks % (LETTERS // 4)).astype(np.uint8)
        letters = letter_of[points]
        # A value fits a lane if it is short and its letters tell all its characters apart.
        fits = np.diff(starts) <= lanes.MAX_LENGTH
        fits[np.searchsorted(starts, np.flatnonzero(letters >= unshared), "right") - 1] = False
        return {"points": points.copy(), "starts": starts, "letters": letters, "fits": fits}

    def min_shared(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Return how many characters, in any order, two values of these lengths must share to agree."""
        raise NotImplementedError

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        passed = self.screen(left, right)
        agreeing = np.zeros_like(passed)
        self.confirm(left, right, passed, agreeing)
        return agreeing

    def confirm(self, left: np.ndarray, right: np.ndarray, passed: np.ndarray, agreeing: np.ndarray) -> None:
        """Set in `agreeing` those bits of `passed` whose values agree."""
        for rows, ends, columns in _batches(passed, np.array([0])):
            agrees = self.agree(np.repeat(left[rows], np.diff(ends, prepend=0)), right[columns])
            lanes.mark(agreeing[rows], ends, columns, agrees)

    def screen(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return packed bits of the pairs that may agree."""
        return self.sharing(left, right, self.min_shared)

    def sharing(
        self, left: np.ndarray, right: np.ndarray, min_shared: Callable[..., np.ndarray], reach: int = -1
    ) -> np.ndarray:
        """Return packed bits of the pairs that share enough characters, anywhere or within `reach` places."""
        left_lengths, left_runs = self._runs(left)
        right_lengths, right_runs = self._runs(right)
        one, other = left_lengths[:, None], right_lengths[None, :]
        needed = np.ceil(min_shared(one, other) - ROUNDING * (one + other)).clip(0).astype(np.int64)
        spare = np.where(needed <= other, one - needed, -1)
        letters, starts = self.arrays["letters"], self.arrays["starts"]
        return screen(letters, starts, left, right, spare, left_runs, right_runs, reach)

    def _runs(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the lengths that occur among ascending codes, and the bounds of each one's run."""
        lengths = self.lengths(codes)
        firsts = np.flatnonzero(np.diff(lengths, prepend=0))
        return lengths[firsts], np.append(firsts, len(codes))

    def lengths(self, codes: np.ndarray) -> np.ndarray:
        return self.arrays["starts"][codes + 1] - self.arrays["starts"][codes]

    def longer(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.maximum(self.lengths(left), self.lengths(right))

    def scores(
        self, scorer: Callable[..., Any], left: np.ndarray, right: np.ndarray, **options: Any
    ) -> np.ndarray:
        """Return a rapidfuzz scorer's result for each pair."""
        found = np.empty(len(left))
        for batch in self.alignment_batches(left, right):
            one, other = self._texts[left[batch]].tolist(), self._texts[right[batch]].tolist()
            found[batch] = process.cpdist(one, other, scorer=scorer, dtype=np.float64, **options)
        return found

    def alignment_batches(self, left: np.ndarray, right: np.ndarray) -> Iterator[slice]:
        """Return runs of these pairs that are each aligned in a fraction of a second."""
        return batches_by_work(self.lengths(left) * self.lengths(right), _MAX_ALIGNED)

    @cached_property
    def _texts(self) -> np.ndarray:
        whole = self.arrays["points"].tobytes().decode("utf-32-le")
        return np.array([whole[start:end] for start, end in pairwise(self.arrays["starts"].tolist())], object)


class Alignment(CharacterComparer):
    """A metric whose `min_shared` characters must also come in the same order in both values."""

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        # The longest common subsequence is found 64 characters at a time, and rules out most long texts.
        one, other = self.lengths(left), self.lengths(right)
        needed = self.min_shared(one, other) - ROUNDING * (one + other)
        agrees = self.scores(LCSseq.similarity, left, right) >= needed
        agrees[agrees] = self.compare(left[agrees], right[agrees])[1]
        return agrees


def screens_by_subsequence(settings: Settings) -> bool:
    """Return whether an `Alignment` drops unrelated texts, which share 45% of their letters in order."""
    return settings["threshold"] >= 0.6 and settings.get("lower") is None


class LaneComparer(CharacterComparer):
    """A metric that also has a vectorised kernel for short values."""

    def agree_in_lanes(self, equal: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return which pairs of a batch agree. `lanes` describes the arguments."""
        raise NotImplementedError

    def confirm(self, left: np.ndarray, right: np.ndarray, passed: np.ndarray, agreeing: np.ndarray) -> None:
        others = self.in_lanes(self.agree_in_lanes, left, right, passed, agreeing)
        if others.any():
            super().confirm(left, right, others, agreeing)

    def in_lanes(
        self, test: LaneTest, left: np.ndarray, right: np.ndarray, passed: np.ndarray, marked: np.ndarray
    ) -> np.ndarray:
        """Set in `marked` those bits of `passed` that meet the test. Return those that fit no lane."""
        letters, starts, fits = (self.arrays[name] for name in ("letters", "starts", "fits"))
        others = np.zeros(passed.shape, np.uint64)
        if not (fits[left].all() and fits[right].all()):
            short = passed & packed(fits[right])
            short[~fits[left]] = 0
            passed, others = short, passed ^ short
        places, lengths = lanes.letter_places(letters, starts, right), self.lengths(right)
        for rows, ends, columns in _batches(passed, self._runs(left)[1]):
            batch = lanes.batch(letters, starts, left[rows], ends, columns, places, lengths)
            lanes.mark(marked[rows], ends, columns, test(*batch))
        return others


def _batches(grid: np.ndarray, cuts: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Yield a grid's set bits in batches, none of which spans one of the rows `cuts`.

    A batch is a slice of rows, where each row's bits end among the columns, and those columns.
    """
    totals = np.concatenate([[0], np.bitwise_count(grid).sum(axis=1, dtype=np.int64).cumsum()])
    full = np.flatnonzero(np.diff(totals // _MAX_CONFIRMED))
    for start, end in pairwise(sorted({*cuts.tolist(), *full.tolist(), len(grid)})):
        ends = totals[start + 1 : end + 1] - totals[start]
        if ends[-1]:
            yield slice(start, end), ends, lanes.set_bits(grid[start:end], ends)
