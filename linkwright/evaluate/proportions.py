"""Intervals for proportions, and measures of how two of them differ. Arrays have an item for each group."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray | float, of_nothing: float = np.nan) -> np.ndarray:
    """Return part / whole, and `of_nothing` where the whole is 0."""
    return np.divide(part, whole, out=np.full(np.shape(part), float(of_nothing)), where=np.asarray(whole) > 0)


def exact_interval(yes: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Clopper and Pearson's 95% limits. The counts may be fractions, and none gives NaN."""
    from scipy.special import betaincinv

    no = np.maximum(count - yes, 0)
    low = np.where(yes > 0, betaincinv(yes, no + 1, 0.025), 0)
    high = np.where(no > 0, betaincinv(yes + 1, no, 0.975), 1)
    return np.where(count > 0, low, np.nan), np.where(count > 0, high, np.nan)


def weighted_proportion(
    group: np.ndarray, is_yes: np.ndarray, weights: np.ndarray, groups: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each group's proportion in a weighted sample, with its 95% limits.

    The arguments have an item for each sampled unit. The limits are the exact ones at Kish's effective sample
    size, (Σw)² / Σw².
    """
    total = np.bincount(group, weights, groups)
    share = ratio(np.bincount(group, weights * is_yes, groups), total)
    effective = np.nan_to_num(ratio(total**2, np.bincount(group, weights**2, groups)))
    return share, *exact_interval(np.nan_to_num(share) * effective, effective)


def standardised_difference(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the difference of two proportions in units of their pooled standard deviation."""
    return ratio(one - other, np.sqrt((one * (1 - one) + other * (1 - other)) / 2))


def homogeneity(yes: np.ndarray, count: np.ndarray) -> float:
    """Return the p-value of Pearson's chi-squared test that all groups have one proportion."""
    from scipy.special import chdtrc

    overall = yes.sum() / count.sum()
    if len(count) < 2 or overall in (0, 1):
        return 1.0
    statistic = np.sum((yes - count * overall) ** 2 / (count * overall * (1 - overall)))
    return float(chdtrc(len(count) - 1, statistic))
