"""Evidence codes written the slow and obvious way, and random comparisons to try them on."""

from typing import NamedTuple

import numpy as np

from linkwright.levels.comparison import DIFFERENT, LEVELS, MISSING, STEPS, WITHIN
from linkwright.models.mixture.evidence import CONTEXTS
from linkwright.models.mixture.term_frequency import BINS

PAIRS, ROWS, FIELDS = 12, 6, 4


class Comparisons(NamedTuple):
    """The arguments of the kernels, in their order."""

    outcomes: np.ndarray
    left: np.ndarray
    right: np.ndarray
    bins: np.ndarray
    parents: np.ndarray
    closeness: np.ndarray


def random_comparisons(random):
    levels = random.choice([MISSING, DIFFERENT, *range(LEVELS)], (PAIRS, FIELDS))
    outcomes = (levels * STEPS + random.integers(STEPS, size=levels.shape)).astype(np.uint8)
    outcomes[levels == MISSING] = 0
    left, right = random.integers(ROWS, size=(2, PAIRS), dtype=np.int32)
    bins = random.integers(BINS, size=(ROWS, FIELDS), dtype=np.uint8)
    parents = random.integers(1 - 2**FIELDS, 2**FIELDS, FIELDS)
    return Comparisons(outcomes, left, right, bins, parents, random.integers(3, size=(FIELDS, LEVELS)))


def plain_context(compared, field, pairs):
    """How closely the field's parents agree, each in whichever of the pairs it agrees best."""
    parents = [other for other in range(FIELDS) if abs(compared.parents[field]) & 2**other]
    levels = {parent: compared.outcomes[list(pairs), parent] // STEPS for parent in parents}
    closeness = [compared.closeness[parent, levels[parent]].max() for parent in parents]
    is_derived = compared.parents[field] < 0
    if not is_derived:
        return max(closeness, default=0)
    if min(closeness) > 0:
        return 2
    return int(any(level not in (MISSING, DIFFERENT) for parent in parents for level in levels[parent]))


def plain_code(compared, pair, field, context_pairs):
    level, step = divmod(int(compared.outcomes[pair, field]), STEPS)
    if level == MISSING:
        return 0
    if level >= WITHIN:
        slot = step
    elif level == DIFFERENT:
        slot = 0
    else:
        slot = min(compared.bins[compared.left[pair], field], compared.bins[compared.right[pair], field])
    context = plain_context(compared, field, context_pairs)
    return np.ravel_multi_index((context, level, slot), (CONTEXTS, LEVELS, BINS))
