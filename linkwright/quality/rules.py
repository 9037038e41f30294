"""Rules between two columns, and the rows that break them.

A dependency A → B says that each value of A has one value of B, as a postcode has one town. A value rule says
so for one value, as in "if title is Mr, then sex is M". Both work on codes, of which 0 is a missing value.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.core.groups import Groups

_MIN_CONFIDENCE = 0.95  # Of a value rule that is no part of a dependency.
_MIN_DEPENDENCY = 0.9
_MIN_SUPPORT = 20
_MIN_MEAN_ROWS = 3  # For each value of A. Rows that agree in twos are duplicates, and follow no rule.
_MIN_GAIN = 3  # A rule is wrong this many times less often than guessing B's commonest value.
_MAX_P_VALUE = 1e-7  # Of a value rule, since many thousands are tried.
_MIN_P_VALUE_OF_ERRORS = 1e-4  # If errors would give so many rows a value more rarely, it is a true value.
_LISTED_VALUES = 20  # The value rules that are listed for one dependency.


@dataclass(frozen=True)
class Rules:
    """The rules from one column to another. A value is named by a row that holds it."""

    examples: np.ndarray  # A row that follows each rule, or -1 for the dependency as a whole.
    support: np.ndarray  # The rows that each rule applies to.
    broken: np.ndarray  # Those of them that are exceptions.
    following: np.ndarray  # Those that follow it. The rest have a second value that seems to be true too.
    exceptions: np.ndarray  # The rows that break a rule.
    expected: np.ndarray  # For each of those, a row that follows its rule,
    agreeing: np.ndarray  # and how many do.


def can_follow_rules(codes: np.ndarray) -> bool:
    """Return whether a column has several values, and those repeat."""
    distinct = np.count_nonzero(np.bincount(codes)[1:])
    return bool(1 < distinct <= np.count_nonzero(codes) / 2)


def find_rules(by_a: Groups, a: np.ndarray, b: np.ndarray, is_expected: bool) -> Rules | None:
    """Return the rules from A to B, if there are any. `by_a` gathers the rows by their code in A.

    A dependency that `is_expected` from the columns' types needs fewer rows for each value.
    """
    from scipy.special import bdtrc  # P(X > k) of a binomial. Importing it would slow every command.

    rows, most, example, together, b_counts = _count(by_a.members, by_a.starts, by_a.sizes, b, b.max() + 1)
    total, repeats = rows.sum(), np.maximum(rows - 1, 0).sum()
    if repeats < _MIN_SUPPORT:
        return None
    # A value's first row can't break a rule, so it is left out of the confidence.
    confidence = np.maximum(most - 1, 0).sum() / repeats
    repeated = rows[rows > 1]
    repeats_often = repeated.sum() >= max(_MIN_MEAN_ROWS * len(repeated), total / 2)
    is_dependency = (
        confidence >= _MIN_DEPENDENCY
        and _MIN_GAIN * (1 - confidence) < 1 - b_counts.max() / total
        and (is_expected or repeats_often)
    )
    if is_dependency:
        values = np.flatnonzero((most >= 2) & (3 * most >= 2 * rows))
    else:
        values = np.flatnonzero((most >= _MIN_SUPPORT) & (most >= _MIN_CONFIDENCE * rows))
        share = b_counts[b[example[values]]] / total
        is_gain = _MIN_GAIN * (1 - most[values] / rows[values]) < 1 - share
        values = values[is_gain & (bdtrc(most[values] - 1, rows[values], share) < _MAX_P_VALUE)]
    if not len(values):
        return None

    has_rule = np.zeros(len(rows), bool)
    has_rule[values] = True
    odd = np.flatnonzero(has_rule[a] & (b > 0) & (together < most[a]))
    # A town's smallest postcode is no error: most rows with that postcode are in this town.
    odd = odd[(together[odd] == 1) | (2 * together[odd] <= b_counts[b[odd]])]
    error_rate = len(odd) / rows[values].sum()
    odd = odd[bdtrc(together[odd] - 1, rows[a[odd]], error_rate) >= _MIN_P_VALUE_OF_ERRORS]

    broken = np.bincount(a[odd], minlength=len(rows))
    listed = values[(most[values] >= _MIN_SUPPORT) & (most[values] >= _MIN_DEPENDENCY * rows[values])]
    listed = listed[np.argsort(-rows[listed], kind="stable")][: _LISTED_VALUES if is_dependency else None]
    lines = np.array([example[listed], rows[listed], broken[listed], most[listed]])
    if is_dependency:
        lines = np.insert(lines, 0, [-1, total, len(odd), most.sum()], axis=1)
    return Rules(lines[0], lines[1], lines[2], lines[3], odd, example[a[odd]], most[a[odd]])


@njit(cache=True, nogil=True)
def _count(
    members: np.ndarray, starts: np.ndarray, sizes: np.ndarray, b: np.ndarray, b_size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Count the rows that have both an A and a B.

    Return for each value of A its rows, how many have its commonest B, and one of those. Return also for
    each row how many have its A and its B, and for each value of B its rows.
    """
    rows, most = np.zeros(len(sizes), np.int64), np.zeros(len(sizes), np.int64)
    example, together = np.zeros(len(sizes), np.int64), np.zeros(len(b), np.int32)
    counts, b_counts = np.zeros(b_size, np.int32), np.zeros(b_size, np.int64)
    for value in range(1, len(sizes)):
        own = members[starts[value] : starts[value] + sizes[value]]
        for row in own:
            if b[row]:
                rows[value] += 1
                counts[b[row]] += 1
                b_counts[b[row]] += 1
        for row in own:
            together[row] = counts[b[row]]
            if together[row] > most[value]:
                most[value], example[value] = together[row], row
        for row in own:
            counts[b[row]] = 0
    return rows, most, example, together, b_counts
