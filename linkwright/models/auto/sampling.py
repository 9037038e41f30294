"""A weighted sample of all pairs, so that the model learns from the pairs that blocking leaves out too.

Pairs are drawn at random, and from those that agree on each field. A pair's weight is one over the number
of times that it is expected to be drawn, so rare patterns such as neighbours are counted well.
"""

import numpy as np
from numba import njit

from linkwright.pairs import Pairs, Scope
from linkwright.prepare.fields import Field
from linkwright.threads import in_parallel

RANDOM_PAIRS = 100_000
_PAIRS_PER_FIELD = 8_000


def sample_others(
    fields: list[Field], scope: Scope, candidates: Pairs
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Left rows, right rows and weights of pairs that aren't candidates. A pair may come more than once."""
    if len(candidates) == scope.pair_count:
        return np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)
    strata = [(np.ones(scope.rows, np.int32), RANDOM_PAIRS)]
    strata += [(field.codes, _PAIRS_PER_FIELD) for field in fields if field.kind != "numerals"]
    drawn = in_parallel(lambda stratum: _draw(*stratum, scope), strata)
    keys = np.sort(np.concatenate([keys for keys, _ in drawn]))
    left, right = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    others = ~candidates.contains(left, right)
    left, right = left[others], right[others]
    expected = np.zeros(len(left))
    for (codes, _), (_, rate) in zip(strata, drawn, strict=True):
        expected += rate * ((codes[left] == codes[right]) & (codes[left] > 0))
    return left, right, 1 / expected


def _draw(codes: np.ndarray, wanted: int, scope: Scope) -> tuple[np.ndarray, float]:
    """Keys of pairs in scope with equal codes, and how often each such pair is expected among them."""
    rows, first, before = _earlier_partners(codes, scope.rows_a, scope.within_a, scope.within_b)
    total = int(before[-1])
    if total <= wanted:
        picks = np.arange(total)
    else:
        picks = np.sort(np.random.default_rng(total).integers(total, size=wanted))
    right = np.searchsorted(before, picks, "right") - 1
    left = rows[first[codes[right]] + picks - before[right]]
    return left.astype(np.int64) << 32 | right, len(picks) / max(total, 1)


@njit(cache=True, nogil=True)
def _earlier_partners(
    codes: np.ndarray, rows_a: int, within_a: bool, within_b: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows sorted by code, where each code starts, and a running count of each row's earlier partners."""
    first = np.zeros(codes.max() + 2, np.int64)
    for code in codes:
        first[code + 1] += 1
    for code in range(1, len(first)):
        first[code] += first[code - 1]
    seen, seen_in_a = np.zeros(len(first), np.int32), np.zeros(len(first), np.int32)
    rows, before = np.empty(len(codes), np.int32), np.zeros(len(codes) + 1, np.int64)
    for row, code in enumerate(codes):
        rows[first[code] + seen[code]] = row
        in_a = row < rows_a
        partners = seen[code] if (within_a if in_a else within_b) else 0 if in_a else seen_in_a[code]
        before[row + 1] = before[row] + (partners if code else 0)
        seen[code] += 1
        seen_in_a[code] += in_a
    return rows, first, before
