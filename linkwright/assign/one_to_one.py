"""Soft one-to-one matching between two sources, by belief propagation.

Where a source has no duplicates of its own, a row of the other has at most one partner there, so a good
pair makes its rivals unlikely.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope

_ROUNDS = 12
_MIN_FREE = 0.1  # At least this share of a source's rows is taken to be still without a partner.
_UNSEEN_ROWS = 20  # So are this many more rows, or a short source would force its last row on some partner.
_NEVER = 1e-30
_MANY = 0.25  # With this many second partners for each first one, a source plainly has duplicates.
# It also has with this many spare rows that are as good as the median first partner, for each such partner.
# Lists without duplicates gave up to 0.08, and lists with them 0.14 or more.
_MANY_SPARE, _MIN_SPARE = 0.12, 20
_MIN_MUTUAL = 5  # Fewer pairs than this say nothing of duplicates.


@dataclass(frozen=True)
class Cardinality:
    """How many partners the rows of two sources take."""

    # How readily a row of A, and a row of B, takes a further partner: freely at 1, and never near 0.
    further: tuple[float, float] = (1e-3, 1e-3)
    both_have_duplicates: bool = False
    # Whether A's rows, and B's, were ever seen to take many partners. That is never unlearned: once second
    # partners are held down, the model learns to call them look-alikes, and they no longer show.
    seen_many: tuple[bool, ...] = (False, False)
    boost: float = 1.0  # The more rows are taken, the likelier it is that two free ones belong together.
    free: float = 1.0  # The share of rows without a partner, in the source where that is smaller.

    def probabilities(self, pairs: Pairs, odds: np.ndarray, rows: int) -> np.ndarray:
        found = odds / (1 + odds)
        live = np.flatnonzero(odds * self.boost > 1e-5)
        weights = np.minimum(odds[live] * self.boost, 1e100)
        found[live] = _propagate(pairs.left[live], pairs.right[live], weights, rows, *self.further)
        return found

    def measured(
        self,
        pairs: Pairs,
        odds: np.ndarray,
        probability: np.ndarray,
        copies: np.ndarray,
        scope: Scope,
        partners: str,
    ) -> "Cardinality":
        """Measure it from how many rows are taken, and how often a second partner is as good as a first.

        Each row stands for `copies` identical ones. Unless `partners` is "auto", that overrules the measure.
        """
        taken = np.bincount(np.r_[pairs.left, pairs.right], np.r_[probability, probability], scope.rows)
        of_sources = scope.split(np.minimum(taken, 1))
        taken_shares = np.array([own.sum() / (len(own) + _UNSEEN_ROWS) for own in of_sources])
        free_shares = np.maximum(1 - taken_shares, _MIN_FREE)

        second_rate, has_many_spare, mutual_count = _second_partners(pairs, odds, copies)
        further = np.minimum(second_rate * free_shares / np.maximum(taken_shares, 1e-9), 1)
        many = np.array(self.seen_many) | has_many_spare
        second_rate, further = np.maximum(second_rate, many * _MANY), np.maximum(further, many * _MANY)
        if partners != "auto":
            # In "one-to-many", a row of A has many partners and a row of B has one.
            words = reversed(partners.split("-to-"))
            second_rate = further = np.array([1.0 if word == "many" else _NEVER for word in words])
        return Cardinality(
            further=(float(further[0]), float(further[1])),
            both_have_duplicates=bool(second_rate.min() >= _MANY and mutual_count >= _MIN_MUTUAL),
            seen_many=tuple(many.tolist()),
            boost=float(np.prod(1 / (free_shares + (1 - free_shares) * further))),
            free=free_shares.min(),
        )


def _second_partners(
    pairs: Pairs, odds: np.ndarray, copies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Compare rows' further partners with the mutual pairs, which are the best of both their rows.

    Return two arrays with an item for A and for B, and the number of mutual pairs. The first array has the
    good second partners for each good first one, where good is the mutual pairs' top quarter. The second
    says whether many rows of the other source are spare: as good as the median mutual pair, but not in one.
    """
    likely = np.flatnonzero(odds > 1)
    likely = likely[np.argsort(-odds[likely], kind="stable")]
    odds, sides = odds[likely], (pairs.left[likely], pairs.right[likely])
    is_best = np.zeros((2, len(likely)), bool)  # Whether a pair is the best of its row of A, and of B.
    for side, rows in enumerate(sides):
        is_best[side, np.unique(rows, return_index=True)[1]] = True
    is_mutual = is_best.all(axis=0)
    is_good = odds >= (np.quantile(odds[is_mutual], 0.75) if is_mutual.any() else 0)
    is_usual = odds >= (np.median(odds[is_mutual]) if is_mutual.any() else np.inf)

    firsts = (is_good & is_best).sum(axis=1)
    offers = np.array([np.sum(is_good * copies[rows]) for rows in reversed(sides)])
    spare = (is_usual & is_best[::-1] & ~is_mutual).sum(axis=1)
    has_many_spare = spare >= max(_MANY_SPARE * np.sum(is_usual & is_mutual), _MIN_SPARE)
    return (offers - firsts + 0.05) / (firsts + 1), has_many_spare, int(is_mutual.sum())


@njit(cache=True, nogil=True)
def _propagate(
    left: np.ndarray, right: np.ndarray, weights: np.ndarray, rows: int, further_a: float, further_b: float
) -> np.ndarray:
    """Return each pair's marginal probability.

    A row's set of partners weighs the product of their weights, times `further` for each after the first.
    """
    from_a, from_b = np.ones(len(weights)), np.ones(len(weights))
    for _ in range(_ROUNDS):
        _send_messages(left, weights * from_b, rows, further_a, from_a)
        _send_messages(right, weights * from_a, rows, further_b, from_b)
    odds = weights * from_a * from_b
    return odds / (1 + odds)


@njit(cache=True, nogil=True)
def _send_messages(
    owner: np.ndarray, offers: np.ndarray, rows: int, further: float, messages: np.ndarray
) -> None:
    """Fill in, for each pair, the factor that its row's other offers leave of its odds.

    The sums run from both ends, because subtracting a very large offer from the total would lose the others.
    """
    own = np.log1p(further * offers)
    total = np.zeros(rows)
    for pair in range(len(owner)):
        messages[pair] = total[owner[pair]]
        total[owner[pair]] += own[pair]
    total[:] = 0
    for pair in range(len(owner) - 1, -1, -1):
        others = min(messages[pair] + total[owner[pair]], 600.0)
        total[owner[pair]] += own[pair]
        messages[pair] = np.exp(others) / (1 + np.expm1(others) / further)
