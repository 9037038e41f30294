"""Fellegi and Sunter's model of matches and non-matches with independent columns, and ways to estimate it."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from linkwright.errors import InputError
from linkwright.models.classic.learned import Learned, probability_of
from linkwright.models.classic.patterns import Patterns
from linkwright.models.em import Iteration, expectation_maximisation
from linkwright.spec import Frozen

_EDGE = 1e-12  # Keeps every weight finite.
SMOOTHING = 0.5  # Pairs added to each count: Jeffreys' prior.
TOLERANCE = 1e-6  # EM has converged when no parameter's log odds moves by more than this.
MAX_ITERATIONS = 500
Uncertain = Annotated[float, Field(gt=0, lt=1)]


class LookAlikes(Frozen):
    """A class of non-matches that agree in some columns together, such as relatives or neighbours."""

    u: list[Uncertain]  # For each column, how often it agrees in them.
    share: Uncertain  # Their share of all non-matches.


class TwoClass(Learned):
    m: list[Uncertain]  # For each column, how often it agrees in matches,
    u: list[Uncertain]  # and in non-matches.
    prior: Uncertain  # The share of pairs that match.
    frequencies: bool = False  # Equal cells weigh by how rare their value is.
    presence: bool = False  # Each m and u goes on with how often each column is present in both rows.
    look_alikes: list[LookAlikes] = []  # With these, `u` is that of the other non-matches: strangers.
    iterations: int | None = None  # How many EM took. None: the model does not come from EM.
    converged: bool | None = None

    @property
    def share_of_strangers(self) -> float:
        """The share of non-matches that are in no class of look-alikes."""
        return max(1 - sum(look_alikes.share for look_alikes in self.look_alikes), _EDGE)

    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the `rates` and the `shares` of all its classes, as `fit_classes` takes them."""
        rates = np.array([self.m, self.u, *(each.u for each in self.look_alikes)])
        of_non_matches = np.array([self.share_of_strangers, *(each.share for each in self.look_alikes)])
        return rates, np.r_[self.prior, (1 - self.prior) * of_non_matches]

    @classmethod
    def of(cls, m: np.ndarray, u: np.ndarray, prior: float) -> Self:
        return cls(
            m=_off_the_edge(m).tolist(), u=_off_the_edge(u).tolist(), prior=float(_off_the_edge(prior))
        )

    def log_odds(self, agrees: np.ndarray, differs: np.ndarray) -> np.ndarray:
        """Return each pattern's posterior log odds of a match. `flags` gives the arguments."""

        def weight_against(non_matches: list[float]) -> np.ndarray:
            m, u = np.array([self.m, non_matches])
            return agrees @ np.log(m / u) + differs @ np.log((1 - m) / (1 - u))

        # A pattern's likelihood among non-matches is a mixture of its likelihoods in their classes.
        against = np.log(self.share_of_strangers) - weight_against(self.u)
        for look_alikes in self.look_alikes:
            against = np.logaddexp(against, np.log(look_alikes.share) - weight_against(look_alikes.u))
        return _logit(self.prior) - against

    def predict(self, patterns: Patterns) -> np.ndarray:
        return probability_of(self.log_odds_of(patterns))

    def log_odds_of(self, patterns: Patterns) -> np.ndarray:
        return self.log_odds(*flags(patterns.with_presence() if self.presence else patterns))


def flags(patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """Return where each pattern agrees, and where it differs. A missing cell does neither."""
    return patterns.agrees.astype(float), patterns.differs.astype(float)


def overall_agreement(patterns: Patterns) -> np.ndarray:
    """Return how often each column agrees among all pairs."""
    return agreement_rates(patterns.pairs + patterns.uncompared, *flags(patterns))


def first_guess_of_m(u: np.ndarray) -> np.ndarray:
    """Return EM's first m: a column differs a twentieth as often in matches as in other pairs."""
    return 1 - (1 - u) / 20


def by_em(patterns: Patterns, fixed: tuple[np.ndarray, np.ndarray] | None = None) -> TwoClass:
    """Fit two classes by EM. With `fixed` m and u, only the prior is estimated."""
    patterns = patterns.ungraded()
    u = overall_agreement(patterns)
    rates = np.array(fixed or (first_guess_of_m(u), u))
    # Starting from the pairs that agree nearly throughout steers EM to matches, and not to look-alikes.
    is_close = patterns.differs.sum(axis=1) <= patterns.agrees.sum(axis=1) / 4
    total = (patterns.pairs + patterns.uncompared).sum()
    prior = min((patterns.pairs[is_close].sum() + 1) / (total + 2), 0.5)
    return fit_classes(patterns, rates, np.array([prior, 1 - prior]), fixed_rates=fixed is not None)


def fit_classes(
    patterns: Patterns, rates: np.ndarray, shares: np.ndarray, *, fixed_rates: bool = False
) -> TwoClass:
    """Run EM from agreement `rates` of shape (classes, columns), and `shares` of shape (classes,).

    The classes are matches, strangers and any look-alikes. Labelled pairs keep their labels, and uncompared
    pairs are non-matches of some class.
    """
    agrees, differs = flags(patterns)
    unlabelled = patterns.pairs - patterns.matches - patterns.non_matches
    non_matches = patterns.non_matches + patterns.uncompared

    def iterate(before: tuple[np.ndarray, np.ndarray]) -> tuple[tuple[np.ndarray, np.ndarray], Iteration]:
        rates, shares = before
        log_joint = np.log(shares) + agrees @ np.log(rates).T + differs @ np.log1p(-rates).T
        pairs = unlabelled[:, None] * _softmax(log_joint)  # Of shape (patterns, classes).
        pairs[:, 0] += patterns.matches
        pairs[:, 1:] += non_matches[:, None] * _softmax(log_joint[:, 1:])

        if not fixed_rates:
            rates = _off_the_edge(np.array([agreement_rates(own, agrees, differs) for own in pairs.T]))
        sizes = pairs.sum(axis=0) + SMOOTHING
        after = rates, _off_the_edge(sizes / sizes.sum())
        change = max(np.abs(_logit(new) - _logit(old)).max() for new, old in zip(after, before, strict=True))
        return after, Iteration(float(pairs[:, 0].sum()), float(change))

    start = _off_the_edge(rates), _off_the_edge(shares)
    estimate = expectation_maximisation(start, iterate, TOLERANCE, MAX_ITERATIONS)
    rates, shares = estimate.parameters
    look_alikes = [
        LookAlikes(u=u.tolist(), share=float(share / shares[1:].sum()))
        for u, share in zip(rates[2:], shares[2:], strict=True)
    ]
    model = TwoClass.of(rates[0], rates[1], shares[0])
    return model.replace(
        look_alikes=look_alikes, iterations=len(estimate.trace), converged=estimate.converged
    )


def by_labels(patterns: Patterns) -> TwoClass:
    """Fit naive Bayes. Labels come from among the compared pairs, so the prior is a share of those too."""
    m = agreement_rates(patterns.matches, *flags(patterns))
    u = agreement_rates(patterns.non_matches, *flags(patterns))
    return by_em(replace(patterns, uncompared=np.zeros(len(patterns))), fixed=(m, u))


def from_weights(agree: np.ndarray, differ: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the m and u that give these match weights in bits. Two weights of 0 are no evidence."""
    up, down = np.exp2(agree), np.exp2(differ)
    u = np.divide(1 - down, up - down, out=np.full(len(up), 0.5), where=up > down)
    return up * u, u


def directly(patterns: Patterns) -> TwoClass:
    """Solve the seven moment equations for three columns, from the pairs that have all three.

    With d = m - u, two columns' covariance is p(1 - p)dᵢdⱼ, and the third moment p(1 - p)(1 - 2p)d₁d₂d₃.
    """
    share = (patterns.pairs + patterns.uncompared) * patterns.compared.all(axis=1)
    share = share / (share.sum() or 1)
    mean = share @ patterns.agrees
    centred = patterns.agrees - mean
    # For each column, the covariance of the other two.
    opposite = share @ (np.roll(centred, 1, axis=1) * np.roll(centred, 2, axis=1))
    if opposite.min() <= 0:
        raise InputError(
            "The direct solution doesn't exist for these three columns, as two of them agree together no "
            "more often than by chance. Choose other columns, or estimate by em."
        )
    third = share @ centred.prod(axis=1)
    prior = (1 - third / np.sqrt(third**2 + 4 * opposite.prod())) / 2
    gap = np.sqrt(opposite.prod() / (prior * (1 - prior))) / opposite
    # Real columns are never quite independent, which can put a rate past what the pairs could show.
    total = (patterns.pairs + patterns.uncompared).sum()
    m_margin, u_margin = SMOOTHING / (prior * total + 1), SMOOTHING / ((1 - prior) * total + 1)
    m = np.clip(mean + (1 - prior) * gap, m_margin, 1 - m_margin)
    u = np.clip(mean - prior * gap, u_margin, 1 - u_margin)
    return TwoClass.of(m, u, prior)


def stands_out(m: np.ndarray, u: np.ndarray) -> bool:
    """Return whether a class agrees in most of the columns in which others differ, as matches do."""
    return (m - u).sum() > (1 - u).sum() / 2


def agreement_rates(pairs: np.ndarray, agrees: np.ndarray, differs: np.ndarray) -> np.ndarray:
    """Return how often each column agrees in a class that holds so many `pairs` of each pattern."""
    return (pairs @ agrees + SMOOTHING) / (pairs @ (agrees + differs) + 2 * SMOOTHING)


def _logit(probability: np.ndarray | float) -> np.ndarray:
    return np.log(probability / (1 - probability))


def _off_the_edge(probability: np.ndarray | float) -> np.ndarray:
    return np.clip(probability, _EDGE, 1 - _EDGE)


def _softmax(log_weights: np.ndarray) -> np.ndarray:
    """Return each row's weights scaled to add up to 1."""
    by_class = np.ascontiguousarray(log_weights.T)  # Numpy is slow to reduce many short rows.
    weights = np.exp(by_class - by_class.max(axis=0))
    return np.ascontiguousarray((weights / weights.sum(axis=0)).T)
