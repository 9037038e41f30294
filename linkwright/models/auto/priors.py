"""The Dirichlet priors of the model's parameters, as pseudo-counts of pairs."""

from dataclasses import dataclass

import numpy as np

from linkwright.models.auto.model import Layout
from linkwright.pairs import Scope

# The built-in expectations count as this many pairs, which steadies a short list or one with no duplicates.
_M_PAIRS = 30
_U_PAIRS = (200, 5, 5)  # By context.
_SHARE_PAIRS = 20
_ROWS = 100
_MIN_ROWS = 20  # However few the rows, they never outvote this many expected ones.
# The pairs of one row are no independent observations: if it has only an initial, they all do. A merge's
# shorter file is therefore filled up to this many rows with pairs that follow the prior of u.
_MIN_U_ROWS = 20


@dataclass(frozen=True)
class Priors:
    layout: Layout
    m: np.ndarray  # (fields, grades)
    u: np.ndarray  # (fields, contexts, grades)
    own: np.ndarray  # (fields, grades, relations)
    shares: dict[str, np.ndarray]  # The mean of each share, (fields,),
    share_pairs: float  # and the pairs that it counts as.
    pairs_per_row: np.ndarray  # (relations,)

    @classmethod
    def default(cls, layout: Layout, scope: Scope) -> "Priors":
        """The priors for a list of which nothing is known yet."""
        m, u = layout.expected
        u_pairs = np.array(_U_PAIRS, float)
        if not scope.within_a:
            shorter, longer = sorted((scope.rows_a, scope.rows_b))
            u_pairs[0] += max(_MIN_U_ROWS - shorter, 0) * longer
        return cls(
            layout,
            _M_PAIRS * m,
            u_pairs[:, None] * u,
            _M_PAIRS * layout.first_own,
            layout.first_shares(),
            _SHARE_PAIRS,
            np.array([relation.per_row for relation in layout.relations]),
        )

    def weight_against(self, rows: float) -> float:
        """How much `pairs_per_row` counts, where what is seen in so many rows counts 1."""
        return max(_ROWS / (rows + _ROWS), _MIN_ROWS / max(rows, 1)) + 0.01
