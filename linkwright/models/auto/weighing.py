"""The odds that two groups of rows are one entity.

Two rows of one person may have little in common, one lacking the birth date and the other the address.
Between groups, each field is weighed over all the pairs of rows that have it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from linkwright.models.auto import grades
from linkwright.models.auto.comparing import Comparer
from linkwright.models.auto.grades import STEPS
from linkwright.models.auto.model import Model, close_fields, evidence
from linkwright.prepare.bags import Bags
from linkwright.threads import in_parallel, slices

_SPOKESMEN = 6  # Rows that stand for a large group against another group,
_SPOKESMEN_FOR_ROW = 16  # and against a single row.
# A field's likelihoods are pooled by a mean of this power. At 1 a single stray row decides, and near 0 one
# mistyped row outvotes several right ones.
_POWER = 0.25


@dataclass(frozen=True)
class Weigher:
    comparer: Comparer
    model: Model
    rarity: np.ndarray

    def odds(self, bags: Bags, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """For each pair of bags. A row that is in both isn't compared with itself."""
        return np.concatenate(
            [self._odds(bags, one[part], other[part]) for part in slices(len(one), 100_000)]
        )

    @cached_property
    def _table(self) -> np.ndarray:
        return self.model.flat_table**_POWER

    def _odds(self, bags: Bags, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        single = np.minimum(bags.sizes[one], bags.sizes[other]) == 1
        left, right, source = bags.cross(one, other, np.where(single, _SPOKESMEN_FOR_ROW, _SPOKESMEN))
        apart = left != right
        left, right = np.minimum(left, right)[apart], np.maximum(left, right)[apart]
        starts = np.searchsorted(source[apart], np.arange(len(one) + 1))
        outcomes, model, table = self.comparer.outcomes(left, right), self.model, self._table
        leaders, closeness = model.layout.leaders, model.layout.closeness

        def weigh(part: slice) -> np.ndarray:
            own = starts[part.start : part.stop + 1]
            pooled = _pooled(own, outcomes, left, right, self.rarity, leaders, closeness, table)
            return model.odds(model.prior * pooled ** (1 / _POWER))

        return np.concatenate(in_parallel(weigh, slices(len(one), 25_000)))


@njit(cache=True, nogil=True)
def _pooled(
    starts: np.ndarray,
    outcomes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    rarity: np.ndarray,
    leaders: np.ndarray,
    closeness: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    """By pair of groups and relation: the product over fields of the mean likelihood over pairs of rows."""
    found, total = np.ones((len(starts) - 1, table.shape[2])), np.empty(table.shape[2])
    for at in range(len(found)):
        close = (0, 0, 0)
        for pair in range(starts[at], starts[at + 1]):
            bits = close_fields(outcomes, pair, closeness)
            close = close[0] | bits[0], close[1] | bits[1], close[2] | bits[2]
        for field in range(outcomes.shape[1]):
            total[:] = 0
            count = 0.0
            for pair in range(starts[at], starts[at + 1]):
                outcome = outcomes[pair, field]
                if outcome:
                    code = evidence(
                        outcome, rarity[left[pair], field], rarity[right[pair], field], leaders[field], close
                    )
                    # "J." agrees with Jane and with John, and says nothing where both are spelt out.
                    say = 1e-4 if outcome // STEPS == grades.INITIAL else 1.0
                    count += say
                    for relation in range(len(total)):
                        total[relation] += say * table[field, code, relation]
            for relation in range(len(total)):
                found[at, relation] *= total[relation] / count if count else table[field, 0, relation]
    return found
