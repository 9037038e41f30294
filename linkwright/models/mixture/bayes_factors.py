"""From m and u to each piece of evidence's Bayes factor: P(evidence | match) / P(evidence | strangers)."""

import numpy as np

from linkwright.levels.comparison import EXACT, MISSING, STEPS, WITHIN
from linkwright.models.mixture import factor_constraints
from linkwright.models.mixture.factor_constraints import NEAR_MISSES, FactorConstraint, FieldParameters
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.term_frequency import BINS, FREQUENCY_OF_BIN

# Within a band of cosines, the factor rises from about 0.65 to 1.55 times the band's.
_WITHIN_BAND = np.exp((np.minimum(np.arange(BINS), STEPS - 1) + 0.5) / STEPS - 0.5)


def bayes_factors(layout: Layout, index: int, field: FieldParameters) -> np.ndarray:
    """Return the factors of the layout's field at `index`, of shape (contexts, levels, bins)."""
    m_over_u = np.divide(field.m, field.u, out=np.ones_like(field.u), where=field.u > 0)
    factors = np.repeat(m_over_u[..., None], BINS, axis=2)

    def constrain(*constraints: FactorConstraint) -> None:
        for constraint in layout.in_force(constraints):
            constraint.apply(factors, field)

    role, comparison = layout.settings[index], field.comparison
    constrain(*factor_constraints.ON_RATIOS)
    factors[:, WITHIN:] *= _WITHIN_BAND
    if comparison.term_frequencies:
        factors[0, EXACT] = field.m[EXACT] / FREQUENCY_OF_BIN
        is_close = layout.closeness[index, NEAR_MISSES] > 0
        factors[0, NEAR_MISSES][is_close] *= field.typical / FREQUENCY_OF_BIN**comparison.near_miss_power
        constrain(*role.on_near_misses, *factor_constraints.WITH_TERM_FREQUENCIES)
        if layout.is_derived[index]:
            constrain(role.if_derived)
    constrain(*role.on_all_levels, factor_constraints.max_weight)
    factors[:, MISSING] = 1
    return factors
