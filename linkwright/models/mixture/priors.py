"""The Dirichlet priors of the model's parameters, as pseudo-counts of pairs."""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.scope import Scope
from linkwright.core.threads import in_parallel
from linkwright.models.mixture.layout import Layout, normalised
from linkwright.models.mixture.model import Model
from linkwright.models.mixture.term_frequency import BIN_WIDTH, FREQUENCY_OF_BIN

# The built-in expectations count as this many pairs, which steadies a short list or one with no duplicates.
_U_PAIRS = (200, 5, 5)  # By context.
SHARE_PAIRS, _OWN_PAIRS = 20, 30
_ROWS = 100
_MIN_ROWS = 20  # However few the rows, they never outvote this many expected ones.


@dataclass(frozen=True)
class Priors:
    layout: Layout
    m: np.ndarray  # These three have the shapes of the model's parameters.
    u: np.ndarray
    own: np.ndarray
    shares: dict[str, np.ndarray]  # The mean of each share, which counts as `SHARE_PAIRS`.
    pairs_per_row: np.ndarray  # For each class.

    @classmethod
    def default(cls, layout: Layout, scope: Scope) -> "Priors":
        """Return the priors for a list of which nothing is known yet."""
        u_pairs = np.array(_U_PAIRS, float)
        if len(scope.sizes) == 2 and not scope.within[0]:
            # The pairs of one row are no independent observations: if it has only an initial, they all do.
            # So a very short source is filled up with rows whose pairs follow the prior.
            u_pairs[0] += max(_MIN_ROWS - min(scope.sizes), 0) * max(scope.sizes)
        m_pairs = np.array([role.m_pairs for role in layout.settings])[:, None]
        per_row = np.array([each.per_row for each in layout.classes])
        m, u, own = m_pairs * layout.prior_m, u_pairs[:, None] * layout.prior_u, _OWN_PAIRS * layout.prior_own
        return cls(layout, m, u, own, layout.prior_shares, per_row)

    def weight_against(self, rows: float) -> float:
        """Return how much `pairs_per_row` counts, where what is seen in so many rows counts 1."""
        return max(_ROWS / (rows + _ROWS), _MIN_ROWS / max(rows, 1)) + 0.01

    def mean_model(self, rows: float, pairs: float) -> Model:
        """Return the model at the means of the priors, for `rows` that could have a partner among `pairs`."""
        prior, ones = class_prior(self.pairs_per_row * rows, pairs), np.ones(len(self.m))
        m, u, own = normalised(self.m), normalised(self.u), normalised(self.own, axis=1)
        return Model(self.layout, m, u, self.shares, own, prior, ones, ones)


def class_prior(counts: np.ndarray, pairs: float) -> np.ndarray:
    """Return each class's share of all pairs. The first class has those left over, and always some."""
    return normalised(np.r_[max(pairs - counts[1:].sum(), 0.05 * pairs, 1), counts[1:]])


def with_term_frequencies(model: Model, bins: np.ndarray, filled: np.ndarray) -> Model:
    """Return the model with its summaries of these frequency bins. Both arrays are (rows, fields)."""
    typical, rarest = np.ones(len(model.m)), np.zeros(len(model.m))
    by_bin = in_parallel(lambda field: np.bincount(bins[:, field][filled[:, field]]), range(len(model.m)))
    for field, (kind, rows) in enumerate(zip(model.layout.types, by_bin, strict=True)):
        if len(rows):
            rarest[field] = len(rows) - 1
            frequencies = FREQUENCY_OF_BIN[: len(rows)] ** kind.comparison.near_miss_power
            typical[field] = np.average(frequencies, weights=rows)
    return replace(model, typical=typical, max_factors=np.exp(BIN_WIDTH * rarest))
