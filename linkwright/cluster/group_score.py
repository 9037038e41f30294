"""The odds that two groups of rows are one entity.

Two rows of one person may have little in common, one lacking the birth date and the other the address.
Between groups, each field's likelihood ratio is a power mean over all the pairs of rows that have it. The
power is 1/4. At 1 a single stray row would decide, and near 0 one mistyped row would outvote several others.
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from linkwright.core.groups import Groups
from linkwright.core.threads import in_parallel, slices
from linkwright.levels.comparison import INITIAL, STEPS
from linkwright.models.mixture.evidence import agreement_of, evidence_code
from linkwright.models.mixture.train import Scorer

_GROUP_PAIRS_AT_ONCE = 50_000
_REPRESENTATIVES = 6  # So many rows stand for a large group against another group,
_REPRESENTATIVES_FOR_ROW = 16  # and against a single row.


@dataclass(frozen=True)
class GroupScorer:
    scorer: Scorer
    rows: np.ndarray | None = None  # The scorer's number for each row of the groups, if those have their own.

    def odds(self, groups: Groups, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Return the odds of each pair of groups. A row that is in both is not compared with itself."""
        if self.rows is not None:
            groups = replace(groups, members=self.rows[groups.members])
        parts = slices(len(one), _GROUP_PAIRS_AT_ONCE)
        return np.concatenate(in_parallel(lambda part: self._odds(groups, one[part], other[part]), parts))

    def _odds(self, groups: Groups, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        is_single = np.minimum(groups.sizes[one], groups.sizes[other]) == 1
        left, right, origin = groups.cross(
            one, other, np.where(is_single, _REPRESENTATIVES_FOR_ROW, _REPRESENTATIVES)
        )
        two_rows = left != right
        left, right = np.minimum(left, right)[two_rows], np.maximum(left, right)[two_rows]
        starts = np.searchsorted(origin[two_rows], np.arange(len(one) + 1))
        outcomes, model, layout = (
            self.scorer.outcomes(left, right),
            self.scorer.model,
            self.scorer.model.layout,
        )
        pooled = _pooled(
            starts,
            outcomes,
            left,
            right,
            self.scorer.bins,
            layout.parent_bits,
            layout.closeness,
            model.fourth_roots,
        )
        return model.odds(model.prior * pooled)


@njit(cache=True, nogil=True)
def _pooled(
    starts: np.ndarray, outcomes: np.ndarray, left: np.ndarray, right: np.ndarray,
    bins: np.ndarray, parents: np.ndarray, closeness: np.ndarray, roots: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Return the product over fields of the power mean over row pairs: (group pairs, classes)."""
    found, total = np.ones((len(starts) - 1, roots.shape[2])), np.empty(roots.shape[2])
    for at in range(len(found)):
        agreement = (0, 0, 0)
        for pair in range(starts[at], starts[at + 1]):
            bits = agreement_of(outcomes, pair, closeness)
            agreement = agreement[0] | bits[0], agreement[1] | bits[1], agreement[2] | bits[2]
        for field in range(outcomes.shape[1]):
            for index in range(len(total)):
                total[index] = 0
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
                        total[index] += weight * roots[field, code, index]
            for index in range(len(total)):
                found[at, index] *= (total[index] / count if count else roots[field, 0, index]) ** 4
    return found
