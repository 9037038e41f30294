"""The likelihood of comparison vectors among matches and non-matches, with Dirichlet priors on m and u.

A field's *category* is its comparison level, with exact agreement split by how common the value is. Its
*context* says which other fields it is conditioned on. Each field and context has one multinomial
distribution among matches (m) and one among non-matches (u), and their categories are the model's *cells*.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED, SAME
from linkwright.compare.vectors import outcomes_of
from linkwright.core.pairs import Pairs
from linkwright.encode.fields import Field
from linkwright.models.em import distinct_patterns

NO_CELL = 0  # That of a missing value, which is no evidence.
# Relatives, neighbours and branches agree in several fields of these roles at once.
_SHARED_ROLES = ("place", "contact", "surname", "name", "other")
# The prior lets fields of these roles differ outright in at most this share of matches. They are what tells
# the members of a household apart, who would otherwise be learned as matches with a great many errors.
_OWN_ROLES, MAX_DIFFERING = ("given", "birth", "sex"), 0.02
# The prior on m is worth this many matches, of which these shares differ, are similar and are the same.
_PRIOR_MATCHES, _PRIOR_M = 10, np.array([0.05, 0.15, 0.8])
# The prior on u is Jeffreys', plus this many pairs that compare as all pairs do.
_JEFFREYS, _PRIOR_NON_MATCHES = 0.5, 5
_MAX_PARENTS = 3  # The agreeing fields that one field is conditioned on.
_FREQUENCY_RATIO = 3  # Between the values of one frequency bin and those of the next.
_BYTES = 256  # The categories of exact agreement are numbered after a vector's bytes.


@dataclass(frozen=True)
class Likelihood:
    """Every array but `patterns` has an item for each cell."""

    patterns: np.ndarray  # The distinct vectors as cells, of shape (patterns, fields).
    distribution: np.ndarray  # The multinomial distribution that a cell belongs to.
    pairs: np.ndarray  # How many of all possible pairs are in it.
    prior_m: np.ndarray  # The Dirichlet parameters.
    prior_u: np.ndarray
    is_capped: np.ndarray  # The m of such cells of one distribution add up to at most `MAX_DIFFERING`.

    def count(self, of_pair: np.ndarray) -> np.ndarray:
        """Return how many of the pairs with these patterns are in each cell."""
        return np.bincount(self.patterns[of_pair].ravel(), minlength=len(self.pairs))

    def draw_weights(self, matches: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw m and u given each cell's count of `matches`, and return each cell's log(m / u)."""
        non_matches = np.maximum(self.pairs - matches, 0)
        u = random.gamma(self.prior_u + non_matches)
        return self._log_shares(self._draw_m(self.prior_m + matches, random)) - self._log_shares(u)

    def prior_weights(self) -> np.ndarray:
        """Return each cell's log(m / u) at the means of m and u, given no match."""
        return self._log_shares(self.prior_m) - self._log_shares(self.prior_u + self.pairs)

    def _draw_m(self, shapes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw from the truncated Dirichlet distributions.

        The capped cells' total is a beta variate, which is independent of the shares on either side of it.
        """
        from scipy.special import betainc, betaincinv

        side = 2 * self.distribution + self.is_capped
        free, capped = np.bincount(side, shapes, 2 * self.distribution[-1] + 2).reshape(-1, 2).T
        total, both = (capped > 0).astype(float), (free > 0) & (capped > 0)
        below = random.random(both.sum()) * betainc(capped[both], free[both], MAX_DIFFERING)
        # Where the data lie so far past the cap that no mass is left below it, the draw is at the cap.
        total[both] = np.where(below > 1e-200, betaincinv(capped[both], free[both], below), MAX_DIFFERING)
        amounts = random.gamma(shapes)
        return amounts / np.bincount(side, amounts)[side] * np.column_stack([1 - total, total]).ravel()[side]

    def _log_shares(self, amounts: np.ndarray) -> np.ndarray:
        amounts = np.maximum(amounts, 1e-300)  # A gamma variate of a small shape can underflow.
        return np.log(amounts / np.bincount(self.distribution, amounts)[self.distribution])


def likelihood_of(
    codes: np.ndarray, weights: np.ndarray, pairs: Pairs, fields: Sequence[Field]
) -> tuple[Likelihood, np.ndarray]:
    """Return the likelihood, and each pair's pattern.

    `codes` are the vectors of the `pairs`, each of which stands for `weights` of all possible pairs. The
    `fields` have a code for each row.
    """
    categories = np.column_stack([_categories(codes[:, at], field, pairs) for at, field in enumerate(fields)])
    distinct, of_pair = distinct_patterns(categories)
    totals = np.bincount(of_pair, weights, len(distinct))
    outcomes = _outcomes(distinct)
    contexts = _contexts(outcomes, totals, fields)

    patterns = np.full(distinct.shape, NO_CELL, np.int32)
    cells = 1
    prior_m, prior_u, is_capped = [np.ones(1)], [np.ones(1)], [np.zeros(1, bool)]  # By distribution.
    for at, field in enumerate(fields):
        filled = np.flatnonzero(outcomes[:, at] != NOT_COMPARED)
        seen, category = np.unique(distinct[filled, at], return_inverse=True)
        occurring, context = np.unique(contexts[filled, at], return_inverse=True)
        patterns[filled, at] = cells + context * len(seen) + category
        cells += len(occurring) * len(seen)
        outcome, overall = _outcomes(seen), np.bincount(category, totals[filled])
        prior_m += [_PRIOR_MATCHES * _PRIOR_M[outcome] / np.bincount(outcome)[outcome]] * len(occurring)
        prior_u += [_JEFFREYS + _PRIOR_NON_MATCHES * overall / totals[filled].sum()] * len(occurring)
        is_capped += [(outcome == DIFFERS) & (field.role in _OWN_ROLES)] * len(occurring)
    likelihood = Likelihood(
        patterns,
        distribution=np.repeat(np.arange(len(prior_m)), [len(each) for each in prior_m]),
        pairs=np.bincount(patterns.ravel(), np.repeat(totals, len(fields)), cells),
        prior_m=np.concatenate(prior_m),
        prior_u=np.concatenate(prior_u),
        is_capped=np.concatenate(is_capped),
    )
    return likelihood, of_pair


def _categories(codes: np.ndarray, field: Field, pairs: Pairs) -> np.ndarray:
    """Return one field's bytes, with exact agreement replaced by the frequency bin of the shared value."""
    categories = codes.astype(np.int16)
    if field.type.comparison.term_frequencies:
        same = np.flatnonzero(outcomes_of(codes) == SAME)
        holders = np.bincount(field.codes)[field.codes[pairs.left[same]]]
        categories[same] = _BYTES + np.log(holders) // np.log(_FREQUENCY_RATIO)
    return categories


def _outcomes(categories: np.ndarray) -> np.ndarray:
    return np.where(categories >= _BYTES, SAME, outcomes_of(categories))


def _contexts(outcomes: np.ndarray, totals: np.ndarray, fields: Sequence[Field]) -> np.ndarray:
    """Return each pattern's context for each field, which is 0 for none.

    The shared fields are ordered from the one that agrees least often. Each is conditioned on the first few
    before it that agree, so that a town says next to nothing once the street address has agreed. A given
    name is conditioned on the surname alone, since the two come from one language.
    """
    compared = outcomes != NOT_COMPARED
    agrees = compared & (outcomes != DIFFERS)
    agreement = totals @ (outcomes == SAME) / np.maximum(totals @ compared, 1)
    shared = [at for at, field in enumerate(fields) if field.role in _SHARED_ROLES]
    contexts, parents = np.zeros(outcomes.shape, np.uint64), np.zeros(len(outcomes), np.uint64)  # As bits.
    for place, at in enumerate(sorted(shared, key=lambda at: agreement[at])):
        contexts[:, at] = parents
        parents[agrees[:, at] & (np.bitwise_count(parents) < _MAX_PARENTS)] |= np.uint64(1 << place)
    roles = np.array([field.role for field in fields])
    contexts[:, roles == "given"] = agrees[:, roles == "surname"].any(axis=1, keepdims=True)
    return contexts
