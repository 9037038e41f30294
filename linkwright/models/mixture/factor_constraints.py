"""Constraints on one field's Bayes factors. Each changes an array of shape (contexts, levels, bins) in place.

Context 0 is the unconditional one. Those at the end of this module hold for every comparison that they fit,
and `roles` declares the others.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linkwright.levels.comparison import DIFFERENT, EXACT, LEVELS, OVERLAP, TYPO, WITHIN, Comparison

NEAR_MISSES = slice(TYPO, DIFFERENT)
_MAX_VAGUE_FIELDS = 3
_MIN_NAME_TYPO = 0.05
_MAX_NEAR_MISS, _MAX_CONDITIONAL_NEAR_MISS = 0.5, 0.7  # As shares of exact agreement's factor.


class FieldParameters(NamedTuple):
    """What one field's Bayes factors are made from."""

    comparison: Comparison
    m: np.ndarray  # Of shape (levels,).
    u: np.ndarray  # Of shape (contexts, levels).
    max_factor: float  # This and the next are the field's items in `Model`.
    typical: float
    fields_of_role: int  # How many of the model's fields have this one's role.


class FactorConstraint(NamedTuple):
    name: str  # The manual's table and the benchmark's switches know it by this.
    apply: Callable[[np.ndarray, FieldParameters], None]


def constraint(name: str) -> Callable[[Callable[[np.ndarray, FieldParameters], None]], FactorConstraint]:
    return lambda apply: FactorConstraint(name, apply)


def _cap(factors: np.ndarray, limit: np.ndarray | float) -> None:
    np.minimum(factors, limit, out=factors)


def _floor(factors: np.ndarray, limit: np.ndarray | float) -> None:
    np.maximum(factors, limit, out=factors)


@constraint("disagreement")
def disagreement(factors: np.ndarray, field: FieldParameters) -> None:
    """A disagreement is never evidence for a match, and no level counts against one more than it does."""
    # Where strangers always share something, such as the word "Year", their usual level is the disagreement.
    usual = factors[np.arange(len(factors)), field.u.argmax(axis=1)]
    _cap(factors[:, DIFFERENT], np.minimum(usual, 1))
    _floor(factors, factors[:, DIFFERENT, None].copy())


@constraint("min-factor")
def min_factor(factors: np.ndarray, field: FieldParameters) -> None:
    _floor(factors[0], field.comparison.by_level("min_factor")[:, None])


@constraint("rising-bands")
def rising_bands(factors: np.ndarray, field: FieldParameters) -> None:
    """The factor rises with the cosine: it is the geometric mean of the two monotone envelopes."""
    for bands in (factors[:, WITHIN:OVERLAP], factors[:, OVERLAP:LEVELS]):
        upper = np.maximum.accumulate(bands, axis=1)
        lower = np.flip(np.minimum.accumulate(np.flip(bands, axis=1), axis=1), axis=1)
        bands[:] = np.sqrt(upper * lower)


@constraint("name-slips")
def name_slips(factors: np.ndarray, field: FieldParameters) -> None:
    """In a large entity, one misspelling meets the right name so often that it would pass for a stranger."""
    _floor(factors[0, TYPO], _MIN_NAME_TYPO * factors[0, EXACT])


@constraint("near-misses")
def near_misses(factors: np.ndarray, field: FieldParameters) -> None:
    """A near miss weighs less than exact agreement. Where m and u say otherwise, the two are pooled."""
    exact, near, near_m = factors[0, EXACT], factors[0, NEAR_MISSES], field.m[NEAR_MISSES, None]
    pooled = (field.m[EXACT] + near_m) / (field.m[EXACT] / exact + near_m / near)
    _floor(exact, pooled.max(axis=0))
    _cap(near, np.maximum(_MAX_NEAR_MISS * exact, 1))


@constraint("rarest-value")
def rarest_value(factors: np.ndarray, field: FieldParameters) -> None:
    """A partial similarity says no more than the rarest value does."""
    _cap(factors[0, WITHIN:], field.max_factor)


@constraint("conditional-caps")
def conditional_caps(factors: np.ndarray, field: FieldParameters) -> None:
    """Agreement says no more once the parents agree, and a near miss still says less, which breaks ties."""
    exact = factors[1:, EXACT]
    _cap(exact, np.maximum(factors[0, EXACT], 1))
    _cap(factors[1:, NEAR_MISSES], _MAX_CONDITIONAL_NEAR_MISS * np.maximum(exact[:, None], 1))


@constraint("derived-fields")
def says_nothing(factors: np.ndarray, field: FieldParameters) -> None:
    """A field that spells out its parents is no evidence once those are alike."""
    factors[1:] = 1


@constraint("derived-identifiers")
def counts_if_exact(factors: np.ndarray, field: FieldParameters) -> None:
    """An e-mail address that is made of the name is evidence for a match only if it is the very same."""
    _cap(factors[1:, TYPO:], 1)


@constraint("vague-fields")
def vague_fields(factors: np.ndarray, field: FieldParameters) -> None:
    """A ward, a district and a zone say one thing in more ways than can be learned."""
    if field.fields_of_role > _MAX_VAGUE_FIELDS:
        factors **= _MAX_VAGUE_FIELDS / field.fields_of_role


@constraint("max-weight")
def max_weight(factors: np.ndarray, field: FieldParameters) -> None:
    _cap(factors, np.exp(field.comparison.by_level("max_weight"))[:, None])


ON_RATIOS = (disagreement, min_factor, rising_bands)  # These apply to m / u, before term frequencies do.
WITH_TERM_FREQUENCIES = (near_misses, rarest_value, conditional_caps)
