"""A field's evidence in a pair, as one code that indexes the model's tables.

The code is (context * LEVELS + level) * BINS + slot. The context says how closely the field's parents
agree. The slot holds the bin of the value's term frequency or, for a text, the cosine's place in its band.
"""

import numpy as np
from numba import njit

from linkwright.core.instructions import inner, prefetch
from linkwright.levels.comparison import DIFFERENT, LEVELS, MISSING, STEPS, WITHIN
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.term_frequency import BINS

CONTEXTS = 3
CODES = CONTEXTS * LEVELS * BINS
_AHEAD = 8  # Pairs.
# A bit for each field of a pair that is at all alike, that nearly agrees, and that agrees.
Agreement = tuple[int, int, int]


def evidence_codes(
    layout: Layout, outcomes: np.ndarray, left: np.ndarray, right: np.ndarray, bins: np.ndarray
) -> np.ndarray:
    """Return uint16 of shape (pairs, fields), like `outcomes`. `bins` has the shape (rows, fields)."""
    return _codes(outcomes, left, right, bins, layout.parent_bits, layout.closeness)


@inner
def evidence_code(outcome: int, one_bin: int, other_bin: int, parents: int, agreement: Agreement) -> int:
    level = outcome // STEPS
    if level == MISSING:
        return 0
    alike, near, agreeing = agreement
    if parents < 0:  # A derived field is explained only if all of its parents nearly agree.
        context = 2 if -parents & near == -parents else 1 if -parents & alike else 0
    else:
        context = 2 if parents & agreeing else 1 if parents & near else 0
    if level >= WITHIN:
        slot = outcome % STEPS
    elif level == DIFFERENT:
        slot = 0
    else:
        slot = min(one_bin, other_bin)
    return (context * LEVELS + level) * BINS + slot


@inner
def agreement_of(outcomes: np.ndarray, pair: int, closeness: np.ndarray) -> Agreement:
    alike = near = agreeing = 0
    for field in range(len(closeness)):
        level = outcomes[pair, field] // STEPS
        close = closeness[field, level]
        alike |= int(level != MISSING and level != DIFFERENT) << field
        near |= int(close > 0) << field
        agreeing |= int(close > 1) << field
    return alike, near, agreeing


@njit(cache=True, nogil=True)
def _codes(
    outcomes: np.ndarray, left: np.ndarray, right: np.ndarray,
    bins: np.ndarray, parents: np.ndarray, closeness: np.ndarray,
) -> np.ndarray:  # fmt: skip
    codes = np.empty(outcomes.shape, np.uint16)
    for pair in range(len(codes)):
        prefetch(bins, right[min(pair + _AHEAD, len(codes) - 1)] * np.int64(bins.shape[1]))
        agreement = agreement_of(outcomes, pair, closeness)
        for field in range(outcomes.shape[1]):
            one, other = bins[left[pair], field], bins[right[pair], field]
            codes[pair, field] = evidence_code(outcomes[pair, field], one, other, parents[field], agreement)
    return codes
