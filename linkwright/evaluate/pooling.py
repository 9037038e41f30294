"""Rubin's rules, which pool one analysis over several plausible linkages."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linkwright.errors import InputError


class Pooled(NamedTuple):
    estimate: float
    standard_error: float
    low: float  # The 95% interval.
    high: float
    linkage_share: float  # The share of the variance that comes from doubt about the links.


def pool(estimates: Iterable[float], variances: Iterable[float]) -> Pooled:
    """Pool an estimate over m draws, given its value and its squared standard error in each.

    The total variance is the mean variance within the draws, plus (1 + 1/m) times that between them. The
    interval is Student's, with (m − 1) / `linkage_share`² degrees of freedom (Rubin, 1987).
    """
    from scipy.special import stdtrit

    values, within = np.array(list(estimates), float), np.array(list(variances), float)
    draws = len(values)
    if draws < 2 or values.shape != (draws,) or within.shape != (draws,):
        raise InputError("Pooling takes one estimate and one variance from each of at least two draws.")
    if not np.isfinite([values, within]).all() or within.min() < 0:
        raise InputError("Each estimate must be a number, and each variance a number that is not negative.")
    between = (1 + 1 / draws) * float(values.var(ddof=1))
    estimate, total = float(values.mean()), float(within.mean()) + between
    share = between / total if between else 0.0
    margin = float(stdtrit((draws - 1) / share**2 if share else math.inf, 0.975)) * math.sqrt(total)
    return Pooled(estimate, math.sqrt(total), estimate - margin, estimate + margin, share)
