"""The model's parameters, and the posterior odds that they give a pair.

For a class c and a field f with the Bayes factor B_f, the likelihood ratio against strangers is
s B_f + 1 - s, where s is the share of the class's pairs in which f behaves as in a match. A pair's
posterior is proportional to the class's prior times the product of those ratios over the fields.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from linkwright.core.threads import in_parallel, slices
from linkwright.levels.comparison import CLOSE, NAMESAKE, PART, TYPO
from linkwright.models.mixture.bayes_factors import bayes_factors
from linkwright.models.mixture.evidence import evidence_codes
from linkwright.models.mixture.factor_constraints import FieldParameters
from linkwright.models.mixture.layout import Layout

_NEAR_MISSES = [TYPO, CLOSE, PART, NAMESAKE]
_IMPOSSIBLE = 1e-9
PAIRS_AT_ONCE = 25_000


@dataclass(frozen=True)
class Model:
    layout: Layout
    m: np.ndarray  # P(level | match), of shape (fields, levels).
    u: np.ndarray  # P(level | strangers, context), of shape (fields, contexts, levels).
    shares: dict[str, np.ndarray]  # Each learned share, of shape (fields,).
    own: np.ndarray  # P(level | class) where the class leaves the field free: (fields, levels, classes).
    prior: np.ndarray  # Each class's share of all pairs.
    max_factors: np.ndarray  # For each field, 1 / the least term frequency. No partial similarity exceeds it.
    typical: np.ndarray  # For each field, the mean over rows of term frequency ** `near_miss_power`.

    @cached_property
    def bayes_factors(self) -> np.ndarray:
        """Of shape (fields, contexts, levels, bins)."""
        layout, by_field = self.layout, []
        for at, (kind, role) in enumerate(zip(layout.types, layout.roles, strict=True)):
            learned = self.m[at], self.u[at], self.max_factors[at], self.typical[at]
            parameters = FieldParameters(kind.comparison, *learned, layout.roles.count(role))
            by_field.append(bayes_factors(layout, at, parameters))
        return np.array(by_field)

    @cached_property
    def class_shares(self) -> np.ndarray:
        """How often each field behaves as in a match in each class, of shape (fields, classes)."""
        layout, found = self.layout, np.zeros(self.layout.is_free.shape)
        for field, index in np.ndindex(found.shape):
            share = layout.setting(layout.classes[index].shares, field)
            found[field, index] = self.shares[share][field] if isinstance(share, str) else share
        return found

    @cached_property
    def likelihood_ratios(self) -> np.ndarray:
        """Against strangers, of shape (fields, contexts, levels, bins, classes)."""
        layout, factors, share = self.layout, self.bayes_factors, self.class_shares[:, None, None, None]
        table = share * factors[..., None] + 1 - share
        for field, index in np.ndindex(layout.is_free.shape):
            latent_class, ratios, m = layout.classes[index], table[field, ..., index], self.m[field]
            if layout.is_free[field, index]:
                scale = self.own[field, 1:, index] / np.maximum(m[1:], 1e-300)
                ratios[:, 1:] = np.maximum(factors[field, :, 1:] * scale[:, None], _IMPOSSIBLE)
            if near := layout.setting(latent_class.near_misses, field):
                ratios[:, 1:] *= 1 - near
                ratios[:, _NEAR_MISSES] += near * factors[field][:, _NEAR_MISSES] / m[_NEAR_MISSES].sum()
        for index, latent_class in enumerate(layout.classes):
            for meaning, levels in latent_class.only.items():
                field = layout.first_of(meaning)
                if only := [level for level in levels if self.u[field, 0, level] > 0]:
                    ratios = table[field, ..., index]
                    ratios[:] = _IMPOSSIBLE
                    ratios[:, only] = 1 / (len(only) * self.u[field][:, only, None])
        return table

    @cached_property
    def table(self) -> np.ndarray:
        """The likelihood ratios by evidence code, of shape (fields, codes, classes)."""
        return self.likelihood_ratios.reshape(len(self.m), -1, len(self.prior))

    @cached_property
    def fourth_roots(self) -> np.ndarray:
        """Of `table`. Clustering takes their mean over the pairs of rows between two groups."""
        return np.sqrt(np.sqrt(self.table))

    def joint(self, codes: np.ndarray) -> np.ndarray:
        """Return each class's prior times its likelihood ratio, of shape (pairs, classes)."""
        return _joint(codes, self.table, self.prior)

    def odds(self, joint: np.ndarray) -> np.ndarray:
        """Return the posterior odds of a match."""
        return _odds(joint, self.layout.is_match)

    def pair_odds(
        self, outcomes: np.ndarray, left: np.ndarray, right: np.ndarray, bins: np.ndarray
    ) -> np.ndarray:
        """Return the posterior odds of pairs of rows, each on its own. `bins` has a line for each row."""
        _ = self.table  # It is made before the threads start.

        def weigh(part: slice) -> np.ndarray:
            return self.odds(
                self.joint(evidence_codes(self.layout, outcomes[part], left[part], right[part], bins))
            )

        return np.concatenate(in_parallel(weigh, slices(len(left), PAIRS_AT_ONCE)))


@njit(cache=True, nogil=True)
def _joint(codes: np.ndarray, table: np.ndarray, prior: np.ndarray) -> np.ndarray:
    found = np.empty((len(codes), len(prior)))
    for pair in range(len(codes)):
        for index in range(len(prior)):
            found[pair, index] = prior[index]
        for field in range(codes.shape[1]):
            code = codes[pair, field]
            for index in range(len(prior)):
                found[pair, index] *= table[field, code, index]
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def _odds(joint: np.ndarray, is_match: np.ndarray) -> np.ndarray:
    odds = np.empty(len(joint))
    for pair in range(len(joint)):
        for_match = against = 0.0
        for index in range(len(is_match)):
            if is_match[index]:
                for_match += joint[pair, index]
            else:
                against += joint[pair, index]
        odds[pair] = for_match / against
    return odds
