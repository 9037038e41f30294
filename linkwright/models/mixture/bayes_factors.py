"""From m and u to each piece of evidence's Bayes factor: P(evidence | match) / P(evidence | strangers)."""

import numpy as np

from linkwright.levels.comparison import DIFFERENT, EXACT, LEVELS, MISSING, OVERLAP, STEPS, TYPO, WITHIN
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.term_frequency import BINS, FREQUENCY_OF_BIN

_NEAR_MISSES = slice(TYPO, DIFFERENT)
_MAX_VAGUE_FIELDS = 3  # Fields of no known meaning share the weight of this many.
_MIN_NAME_TYPO = 0.05  # A slip in a thing's name has at least this share of exact agreement's factor.


def bayes_factors(
    layout: Layout, m: np.ndarray, u: np.ndarray, max_factors: np.ndarray, typical: np.ndarray
) -> np.ndarray:
    """Return an array of shape (fields, contexts, levels, bins). The arguments are those of `Model`."""
    factors = np.repeat(_monotone_ratios(layout, m, u)[..., None], BINS, axis=3)
    # Within a band of cosines, the factor rises from about 0.65 to 1.55 times the band's.
    factors[:, :, WITHIN:] *= np.exp((np.minimum(np.arange(BINS), STEPS - 1) + 0.5) / STEPS - 0.5)
    for field, kind in enumerate(layout.types):
        if kind.comparison.term_frequencies:
            _adjust_for_term_frequency(factors[field, 0], layout, field, m[field], typical[field])
            np.minimum(factors[field, 0, WITHIN:], max_factors[field], out=factors[field, 0, WITHIN:])
            _cap_conditional(factors[field], layout, field)
    # A ward, a district and a latitude say one thing in more ways than can be learned. A citation's parts
    # each say their own.
    vague = np.flatnonzero(np.array(layout.roles) == "other")
    if len(vague) > _MAX_VAGUE_FIELDS and not layout.is_about_titles:
        factors[vague] **= _MAX_VAGUE_FIELDS / len(vague)
    factors[:, :, MISSING] = 1
    return np.minimum(factors, np.exp(layout.by_level("max_weight"))[:, None, :, None])


def _monotone_ratios(layout: Layout, m: np.ndarray, u: np.ndarray) -> np.ndarray:
    """Return m / u, such that a disagreement is never evidence for a match, and similarity never costs."""
    ratios = np.divide(m[:, None], u, out=np.ones_like(u), where=u > 0)
    ratios[..., DIFFERENT] = np.minimum(ratios[..., DIFFERENT], 1)
    # Where strangers always share something, such as the word "Year", their usual level is the disagreement.
    usual = np.take_along_axis(ratios, u.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    ratios[..., DIFFERENT] = np.minimum(ratios[..., DIFFERENT], usual)
    ratios = np.maximum(ratios, ratios[..., DIFFERENT, None])
    ratios[:, 0] = np.maximum(ratios[:, 0], layout.by_level("min_factor"))
    for bands in (slice(WITHIN, OVERLAP), slice(OVERLAP, LEVELS)):
        # The geometric mean of the upper and the lower monotone envelope rises with the cosine.
        upper = np.maximum.accumulate(ratios[..., bands], axis=-1)
        lower = np.minimum.accumulate(ratios[..., bands][..., ::-1], axis=-1)[..., ::-1]
        ratios[..., bands] = np.sqrt(upper * lower)
    return ratios


def _adjust_for_term_frequency(
    factors: np.ndarray, layout: Layout, field: int, m: np.ndarray, typical: float
) -> None:
    """Make exact agreement on a value of frequency f weigh m / f. `factors` has the shape (levels, bins)."""
    exact, near = m[EXACT] / FREQUENCY_OF_BIN, factors[_NEAR_MISSES]
    power = layout.types[field].comparison.near_miss_power
    near[layout.closeness[field, _NEAR_MISSES] > 0] *= typical / FREQUENCY_OF_BIN**power
    if layout.roles[field] == "name":
        # In a large entity, one misspelling meets the right name so often that it would pass for chance.
        np.maximum(near[0], _MIN_NAME_TYPO * exact, out=near[0])
    # Where slips are the rule, a slip would outweigh exact agreement. The two levels are then pooled.
    near_m = m[_NEAR_MISSES, None]
    pooled = (m[EXACT] + near_m) / (FREQUENCY_OF_BIN + near_m / near)
    factors[EXACT] = np.maximum(exact, pooled.max(axis=0))
    np.minimum(near, np.maximum(factors[EXACT] / 2, 1), out=near)


def _cap_conditional(factors: np.ndarray, layout: Layout, field: int) -> None:
    """Cap the factors given agreeing parents. `factors` has the shape (contexts, levels, bins)."""
    conditional = factors[1:]
    np.minimum(conditional[:, EXACT], np.maximum(factors[0, EXACT], 1), out=conditional[:, EXACT])
    # A near miss always loses to exact agreement, which settles a tie between rivals.
    near = conditional[:, _NEAR_MISSES]
    np.minimum(near, 0.7 * np.maximum(conditional[:, EXACT, None], 1), out=near)
    if layout.is_derived[field] and layout.roles[field] == "personal":
        # An e-mail address that is made of the name is news only where it is the very same.
        np.minimum(conditional[:, TYPO:], 1, out=conditional[:, TYPO:])
    elif layout.is_derived[field]:
        conditional[:] = 1
