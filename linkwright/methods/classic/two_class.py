"""Fellegi and Sunter's model of matches and non-matches with independent columns, and ways to estimate it."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from linkwright.errors import InputError
from linkwright.methods.classic.learned import Learned, chance_of
from linkwright.methods.classic.patterns import Patterns
from linkwright.spec import Frozen

_EDGE = 1e-12  # Keeps every weight finite.
SMOOTHING = 0.5  # Pairs added to each count: Jeffreys' prior.
MAX_ROUNDS, SETTLED = 500, 1e-6  # EM ends when no log odds moves by more than this.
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
    look_alikes: list[LookAlikes] = []  # With these, `u` is that of the other non-matches: strangers.

    @property
    def share_of_strangers(self) -> float:
        """Of all non-matches."""
        return max(1 - sum(look_alikes.share for look_alikes in self.look_alikes), _EDGE)

    @classmethod
    def of(cls, m: np.ndarray, u: np.ndarray, prior: float) -> Self:
        m, u, share = (np.clip(each, _EDGE, 1 - _EDGE) for each in (m, u, np.array(prior)))
        return cls(m=m.tolist(), u=u.tolist(), prior=float(share))

    def log_odds(self, agrees: np.ndarray, differs: np.ndarray) -> np.ndarray:
        def weight_against(non_matches: list[float]) -> np.ndarray:
            m, u = np.array([self.m, non_matches])
            return agrees @ np.log(m / u) + differs @ np.log((1 - m) / (1 - u))

        # A pattern's likelihood among non-matches is a mixture of its likelihoods in their classes.
        against = np.log(self.share_of_strangers) - weight_against(self.u)
        for look_alikes in self.look_alikes:
            against = np.logaddexp(against, np.log(look_alikes.share) - weight_against(look_alikes.u))
        return _logit(self.prior) - against

    def chances(self, patterns: Patterns) -> np.ndarray:
        return chance_of(self.log_odds(*flags(patterns)))


def flags(patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """Where each pattern agrees, and where it differs. A missing cell does neither."""
    return patterns.agrees.astype(float), (patterns.compared & ~patterns.agrees).astype(float)


def chance_agreement(patterns: Patterns) -> np.ndarray:
    """How often each column agrees among all pairs."""
    return agreement_rates(patterns.pairs + patterns.uncompared, *flags(patterns))


def first_guess_of_m(u: np.ndarray) -> np.ndarray:
    """Where EM starts: a column differs a twentieth as often in matches as in other pairs."""
    return 1 - (1 - u) / 20


def by_em(patterns: Patterns, fixed: tuple[np.ndarray, np.ndarray] | None = None) -> TwoClass:
    """Labelled pairs keep their labels, and uncompared ones are non-matches. `fixed` m and u stay so."""
    patterns = patterns.ungraded()
    agrees, differs = flags(patterns)
    everything = patterns.pairs + patterns.uncompared
    unlabelled, total = patterns.pairs - patterns.matches - patterns.non_matches, everything.sum()
    u = chance_agreement(patterns)
    m, u = fixed or (first_guess_of_m(u), u)
    # Starting from the pairs that agree nearly throughout steers EM to matches, and not to look-alikes.
    close = patterns.pairs[differs.sum(axis=1) <= agrees.sum(axis=1) / 4].sum()
    model = TwoClass.of(m, u, prior=min((close + 1) / (total + 2), 0.5))
    for _ in range(MAX_ROUNDS):
        matches = patterns.matches + unlabelled * chance_of(model.log_odds(agrees, differs))
        rates = fixed or (
            agreement_rates(matches, agrees, differs),
            agreement_rates(everything - matches, agrees, differs),
        )
        before, model = (
            model,
            TwoClass.of(*rates, prior=(matches.sum() + SMOOTHING) / (total + 2 * SMOOTHING)),
        )
        old, new = (_logit(np.r_[each.m, each.u, each.prior]) for each in (before, model))
        if np.abs(new - old).max() < SETTLED:
            break
    return model


def by_labels(patterns: Patterns) -> TwoClass:
    """Naive Bayes. Labels come from among the compared pairs, so the prior is a share of those too."""
    compared = Patterns(
        patterns.codes, patterns.pairs, patterns.matches, patterns.non_matches, 0 * patterns.pairs
    )
    return by_em(
        compared,
        (
            agreement_rates(patterns.matches, *flags(patterns)),
            agreement_rates(patterns.non_matches, *flags(patterns)),
        ),
    )


def from_weights(agree: np.ndarray, differ: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The m and u that give these weights in bits. A column whose weights are both 0 is no evidence."""
    up, down = np.exp2(agree), np.exp2(differ)
    u = np.divide(1 - down, up - down, out=np.full(len(up), 0.5), where=up > down)
    return up * u, u


def directly(patterns: Patterns) -> TwoClass:
    """The one solution of the seven equations for three columns, from the pairs that have all three.

    With d = m - u, two columns' covariance is p(1 - p)dᵢdⱼ, and the third moment p(1 - p)(1 - 2p)d₁d₂d₃.
    """
    share = (patterns.pairs + patterns.uncompared) * patterns.compared.all(axis=1)
    share = share / (share.sum() or 1)
    mean = share @ patterns.agrees
    centred = patterns.agrees - mean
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
    matches, others = (each * (patterns.pairs + patterns.uncompared).sum() + 1 for each in (prior, 1 - prior))
    m, u = (
        np.clip(rate, SMOOTHING / pairs, 1 - SMOOTHING / pairs)
        for rate, pairs in ((mean + (1 - prior) * gap, matches), (mean - prior * gap, others))
    )
    return TwoClass.of(m, u, prior)


def stands_out(m: np.ndarray, u: np.ndarray) -> bool:
    """Whether the class found agrees in most of the columns in which others differ, as matches do."""
    return (m - u).sum() > (1 - u).sum() / 2


def agreement_rates(pairs: np.ndarray, agrees: np.ndarray, differs: np.ndarray) -> np.ndarray:
    """How often each column agrees in a class that holds so many `pairs` of each pattern."""
    return (pairs @ agrees + SMOOTHING) / (pairs @ (agrees + differs) + 2 * SMOOTHING)


def _logit(chance: np.ndarray | float) -> np.ndarray:
    return np.log(chance / (1 - chance))
