"""The odds that two groups of rows are one entity.

Two rows of one person may have little in common, one lacking the birth date and the other the address.
Between groups, each field's likelihood ratio is a power mean over all the pairs of rows that have it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from linkwright.core.groups import Groups
from linkwright.core.threads import in_parallel, slices
from linkwright.levels.comparison import INITIAL, STEPS
from linkwright.models.mixture.evidence import agreement_of, evidence_code
from linkwright.models.mixture.train import Scorer

_REPRESENTATIVES = 6  # So many rows stand for a large group against another group,
_REPRESENTATIVES_FOR_ROW = 16  # and against a single row.
# The power of the mean. At 1 a single stray row decides, and near 0 one mistyped row outvotes several others.
_POWER = 0.25


@dataclass(frozen=True)
class GroupScorer:
    scorer: Scorer

    def odds(self, groups: Groups, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Return the odds of each pair of groups. A row that is in both is not compared with itself."""
        return np.concatenate(
            [self._odds(groups, one[part], other[part]) for part in slices(len(one), 100_000)]
        )

    @cached_property
    def _table(self) -> np.ndarray:
        return self.scorer.model.table**_POWER

    def _odds(self, groups: Groups, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        is_single = np.minimum(groups.sizes[one], groups.sizes[other]) == 1
        left, right, origin = groups.cross(
            one, other, np.where(is_single, _REPRESENTATIVES_FOR_ROW, _REPRESENTATIVES)
        )
        two_rows = left != right
        left, right = np.minimum(left, right)[two_rows], np.maximum(left, right)[two_rows]
        starts = np.searchsorted(origin[two_rows], np.arange(len(one) + 1))
        outcomes, model, table = self.scorer.comparer.outcomes(left, right), self.scorer.model, self._table
        parents, closeness = model.layout.parent_bits, model.layout.closeness

        def weigh(part: slice) -> np.ndarray:
            own = starts[part.start : part.stop + 1]
            pooled = _pooled(own, outcomes, left, right, self.scorer.bins, parents, closeness, table)
            return model.odds(model.prior * pooled ** (1 / _POWER))

        return np.concatenate(in_parallel(weigh, slices(len(one), 25_000)))


@njit(cache=True, nogil=True)
def _pooled(
    starts: np.ndarray, outcomes: np.ndarray, left: np.ndarray, right: np.ndarray,
    bins: np.ndarray, parents: np.ndarray, closeness: np.ndarray, table: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Return the product over fields of the mean of `table` over row pairs: (group pairs, classes)."""
    found, total = np.ones((len(starts) - 1, table.shape[2])), np.empty(table.shape[2])
    for at in range(len(found)):
        agreement = (0, 0, 0)
        for pair in range(starts[at], starts[at + 1]):
            bits = agreement_of(outcomes, pair, closeness)
            agreement = agreement[0] | bits[0], agreement[1] | bits[1], agreement[2] | bits[2]
        for field in range(outcomes.shape[1]):
            total[:] = 0
            count = 0.0
            for pair in range(starts[at], starts[at + 1]):
                outcome = outcomes[pair, field]
                if outcome:
                    one, other = bins[left[pair], field], bins[right[pair], field]
                    code = evidence_code(outcome, one, other, parents[field], agreement)
                    # "J." agrees with Jane and with John, and says nothing where both are spelt out.
                    weight = 1e-4 if outcome // STEPS == INITIAL else 1.0
                    count += weight
                    for index in range(len(total)):
                        total[index] += weight * table[field, code, index]
            for index in range(len(total)):
                found[at, index] *= total[index] / count if count else table[field, 0, index]
    return found
