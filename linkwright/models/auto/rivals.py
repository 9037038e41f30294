"""Competition between pairs across two files.

Where a file has no duplicates of its own, a row of the other file has at most one partner there, so a good
pair makes its rivals unlikely. Belief propagation shares out the probability.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.pairs import Pairs, Scope

_ROUNDS = 12
_LEAST_FREE = 0.1  # At least this share of a file's rows is taken to be still without a partner.
_UNSEEN = 20  # So are this many more rows, or a short file would force its last row on some partner.
_ALONE = 1e-30
_MANY = 0.25  # With this many second partners for each first, a file plainly has duplicates.
# So it has with this many spare rows, as good as the median first partner, for each such first partner.
# Lists without duplicates gave up to 0.08, and lists with them 0.14 or more.
_MANY_SPARE, _FEWEST_SPARE = 0.12, 20


@dataclass(frozen=True)
class Rivalry:
    # How readily a row of A, and a row of B, takes a further partner: 1 freely, near 0 never.
    more_for_a: float = 1e-3
    more_for_b: float = 1e-3
    duplicates: bool = False  # Both files have many.
    # Whether A's rows, and B's, were ever seen to take many partners. That is never unlearned: once second
    # partners are held down, the model learns to call them look-alikes, and they no longer show.
    seen_many: tuple[bool, ...] = (False, False)
    lift: float = 1.0  # The more rows are taken, the likelier it is that two free ones belong together.

    def probabilities(self, left: np.ndarray, right: np.ndarray, odds: np.ndarray, rows: int) -> np.ndarray:
        found = odds / (1 + odds)
        live = np.flatnonzero(odds * self.lift > 1e-5)
        weights = np.minimum(odds[live] * self.lift, 1e100)
        found[live] = _propagate(left[live], right[live], weights, rows, self.more_for_a, self.more_for_b)
        return found


def measure(
    pairs: Pairs,
    odds: np.ndarray,
    chance: np.ndarray,
    copies: np.ndarray,
    scope: Scope,
    partners: str,
    before: Rivalry,
) -> Rivalry:
    """From how many rows are taken, and how often a second partner is as good as a typical first."""
    left, right = pairs.left, pairs.right
    taken = np.minimum(np.bincount(np.r_[left, right], np.r_[chance, chance], scope.rows), 1)
    shares = [side.sum() / (len(side) + _UNSEEN) for side in np.split(taken, [scope.rows_a])]
    free = [max(1 - share, _LEAST_FREE) for share in shares]

    likely = np.flatnonzero(odds > 1)
    likely = likely[np.argsort(-odds[likely], kind="stable")]
    best = [np.zeros(len(likely), bool), np.zeros(len(likely), bool)]
    for flags, rows in zip(best, (left, right), strict=True):
        flags[np.unique(rows[likely], return_index=True)[1]] = True
    mutual = best[0] & best[1]
    good = odds[likely] >= (np.quantile(odds[likely][mutual], 0.75) if mutual.any() else 0)
    seconds, more = [], []
    for own, partner, share, rest in zip(best, (right, left), shares, free, strict=True):
        offered = copies[partner[likely]]
        seconds.append((np.sum(good * offered) - np.sum(good & own) + 0.05) / (np.sum(good & own) + 1))
        more.append(min(seconds[-1] * rest / max(share, 1e-9), 1.0))
    usual = odds[likely] >= (np.median(odds[likely][mutual]) if mutual.any() else np.inf)
    enough = max(_MANY_SPARE * np.sum(usual & mutual), _FEWEST_SPARE)
    many = tuple(
        seen or bool(np.sum(usual & theirs & ~mutual) >= enough)
        for seen, theirs in zip(before.seen_many, reversed(best), strict=True)
    )
    seconds, more = (np.maximum(found, np.multiply(many, _MANY)).tolist() for found in (seconds, more))
    if partners != "auto":
        # In "one-to-many", a row of A has many partners and a row of B has one.
        seconds = more = [1.0 if word == "many" else _ALONE for word in reversed(partners.split("-to-"))]
    lift = np.prod([1 / (rest + (1 - rest) * further) for rest, further in zip(free, more, strict=True)])
    return Rivalry(more[0], more[1], bool(min(seconds) >= _MANY and mutual.sum() >= 5), many, float(lift))


@njit(cache=True, nogil=True)
def _propagate(
    left: np.ndarray, right: np.ndarray, weights: np.ndarray, rows: int, more_a: float, more_b: float
) -> np.ndarray:
    """A row's partners weigh the product of their weights, times `more` for each after the first."""
    from_a, from_b = np.ones(len(weights)), np.ones(len(weights))
    for _ in range(_ROUNDS):
        _tell(left, weights * from_b, rows, more_a, from_a)
        _tell(right, weights * from_a, rows, more_b, from_b)
    odds = weights * from_a * from_b
    return odds / (1 + odds)


@njit(cache=True, nogil=True)
def _tell(owner: np.ndarray, offers: np.ndarray, rows: int, more: float, answers: np.ndarray) -> None:
    """For each pair, what its row's other offers leave of it. Sums run from both ends: subtracting a pair's
    own offer from the total would lose the others beside a very large one."""
    own = np.log1p(more * offers)
    total = np.zeros(rows)
    for pair in range(len(owner)):
        answers[pair] = total[owner[pair]]
        total[owner[pair]] += own[pair]
    total[:] = 0
    for pair in range(len(owner) - 1, -1, -1):
        others = min(answers[pair] + total[owner[pair]], 600.0)
        total[owner[pair]] += own[pair]
        answers[pair] = np.exp(others) / (1 + np.expm1(others) / more)
