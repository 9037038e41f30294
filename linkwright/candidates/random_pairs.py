"""A weighted sample of the pairs that blocking leaves out, from which u is estimated.

Pairs are drawn at random from all pairs, and from each stratum of pairs that agree in one field. A pair's
weight is one over the number of times that it is expected to be drawn, so that rare patterns such as
neighbours are counted well.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.core.partitions import partitioned
from linkwright.core.scope import Scope
from linkwright.core.spill import stacked

RANDOM_PAIRS = 100_000
_PAIRS_PER_STRATUM = 8_000
_BYTES_PER_ROW = 30  # While one stratum is being drawn from.


@dataclass(frozen=True)
class Candidates:
    """The pairs that a job compares."""

    pairs: Pairs  # Those that blocking chose. Only they can be linked.
    sample: Pairs  # A sample of the others, in which a pair may come more than once.
    sample_weights: np.ndarray

    @classmethod
    def with_sample(cls, pairs: Pairs, scope: Scope, strata: Sequence[np.ndarray] = ()) -> "Candidates":
        """Add the sample to these pairs. Each of the `strata` has a code for each row, and 0 for none."""
        if len(pairs) == scope.pair_count:
            return cls(pairs, pairs[:0], np.empty(0))
        wanted = [(np.ones(scope.rows, np.int32), RANDOM_PAIRS)]
        wanted += [(codes, _PAIRS_PER_STRATUM) for codes in strata]
        room = _BYTES_PER_ROW * scope.rows
        drawn = list(partitioned("sampling", lambda each: _draw(*each, scope), wanted, bytes_each=room))
        keys = np.sort(np.concatenate([keys for keys, _ in drawn]))
        sample = Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32))
        sample = sample[~pairs.contains(sample.left, sample.right)]
        expected = np.zeros(len(sample))
        for (codes, _), (_, rate) in zip(wanted, drawn, strict=True):
            expected += rate * ((codes[sample.left] == codes[sample.right]) & (codes[sample.left] > 0))
        return cls(pairs, sample, 1 / expected)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The chosen pairs followed by the sampled ones, as a plan holds them."""
        left = stacked([self.pairs.left, self.sample.left])
        right = stacked([self.pairs.right, self.sample.right])
        return {"left": left, "right": right, "sample_weights": self.sample_weights}


def _draw(codes: np.ndarray, wanted: int, scope: Scope) -> tuple[np.ndarray, float]:
    """Return keys of pairs in scope with equal codes, and how often each such pair is expected among them."""
    by_code = Groups.of(codes)
    before = _earlier_partners(codes, len(by_code.sizes), scope.source, np.array(scope.within))
    total = int(before[-1])
    if total <= wanted:
        picks = np.arange(total)
    else:
        picks = np.sort(np.random.default_rng(total).integers(total, size=wanted))
    right = np.searchsorted(before, picks, "right") - 1
    left = by_code.members[by_code.starts[codes[right]] + picks - before[right]]
    return pair_keys(left, right), len(picks) / max(total, 1)


@njit(cache=True, nogil=True)
def _earlier_partners(codes: np.ndarray, size: int, source: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Return a running count, from 0, of each row's earlier partners in scope. The codes are below `size`."""
    seen, in_earlier_sources = np.zeros(size, np.int32), np.zeros(size, np.int32)
    before = np.zeros(len(codes) + 1, np.int64)
    for row, code in enumerate(codes):
        if row and source[row] != source[row - 1]:
            in_earlier_sources = seen.copy()
        partners = seen[code] if within[source[row]] else in_earlier_sources[code]
        before[row + 1] = before[row] + (partners if code else 0)
        seen[code] += 1
    return before
