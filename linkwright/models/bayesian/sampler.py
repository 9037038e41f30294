"""A Gibbs sampler over the one-to-one matchings of two sources.

The share of the smaller source that has a partner is uniform a priori, and all matchings of one size are
equally likely. With S rows in the smaller source and L in the larger, one more link among n others then has
the prior odds (n + 1) / ((S − n)(L − n)).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.core.pairs import Pairs
from linkwright.models.bayesian.likelihood import Likelihood
from linkwright.progress import Progress

BURN_IN = 300  # Sweeps.
# In the burn-in, each time so many sweeps have passed, the pairs whose odds never reached this are dropped.
_PRUNE_EVERY, _MIN_ODDS = 50, 1e-7
_MAX_LOG_ODDS = 300  # A product of two such odds is still finite.
_FREE = -1


@dataclass(frozen=True)
class Posterior:
    probability: np.ndarray  # For each pair, the share of the sweeps in which it was linked.
    matches: np.ndarray  # For each sweep, the number of links.
    draws: list[np.ndarray]  # For each of some evenly spaced sweeps, the positions of its links.


class _Matching(NamedTuple):
    """A row's pairs are `by_row[starts[row] : starts[row + 1]]`, in the order of their `other` rows."""

    starts: np.ndarray
    by_row: np.ndarray
    other: np.ndarray
    partner: np.ndarray  # For each row, the row that it is linked to,
    held: np.ndarray  # and their pair.


class _Chain:
    """The current matching, among the pairs that have not been dropped."""

    def __init__(self, likelihood: Likelihood, pairs: Pairs, of_pair: np.ndarray, sizes: tuple[int, ...]):
        self._likelihood, self._pairs, self._of_pair, self._sizes = likelihood, pairs, of_pair, sizes
        self.keep(np.arange(len(pairs)), links=np.empty(0, int))

    def keep(self, active: np.ndarray, links: np.ndarray) -> None:
        """Go on with the pairs at these ascending positions, which include the `links`."""
        self.active, own = active, self._pairs[active]
        patterns, self._pattern = np.unique(self._of_pair[active], return_inverse=True)
        self._cells = self._likelihood.patterns[patterns]
        ends = np.r_[own.left, own.right]
        order = np.argsort(ends, kind="stable")
        by_row, other = np.tile(np.arange(len(own)), 2)[order], np.r_[own.right, own.left][order]
        starts = np.searchsorted(ends[order], np.arange(sum(self._sizes) + 1))
        partner, held = np.full((2, sum(self._sizes)), _FREE)
        at = np.searchsorted(active, links)
        for rows, others in ((own.left[at], own.right[at]), (own.right[at], own.left[at])):
            partner[rows], held[rows] = others, at
        self._matching = _Matching(starts, by_row, other, partner, held)

    @property
    def links(self) -> np.ndarray:
        held = self._matching.held[: self._sizes[0]]
        return self.active[held[held != _FREE]]

    def sweep(self, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw each row's partner given the cells' `weights`. Return the likelihood ratios of the pairs."""
        ratios = np.exp(np.minimum(weights[self._cells].sum(axis=1), _MAX_LOG_ODDS))[self._pattern]
        _draw_partners(self._matching, ratios, min(self._sizes), random.random(sum(self._sizes)))
        _swap_partners(self._matching, ratios, random.random((self._sizes[0], 2)))
        return ratios


def sample(
    likelihood: Likelihood,
    pairs: Pairs,
    of_pair: np.ndarray,
    sizes: tuple[int, ...],
    *,
    sweeps: int,
    draws: int,
    seed: int,
    progress: Progress,
) -> Posterior:
    """Sample matchings among the `pairs`, whose patterns are `of_pair`. There are at least `draws` sweeps."""
    random, chain = np.random.default_rng(seed), _Chain(likelihood, pairs, of_pair, sizes)

    def sweep(done: int) -> np.ndarray:
        progress.advance(done / (BURN_IN + sweeps), "Drawing linkages")
        return chain.sweep(likelihood.draw_weights(likelihood.count(of_pair[chain.links]), random), random)

    chain.sweep(likelihood.prior_weights(), random)
    for start in range(0, BURN_IN, _PRUNE_EVERY):
        best_odds = np.zeros(len(chain.active))
        for done in range(start, start + _PRUNE_EVERY):
            ratios = sweep(done)
            others = min(len(chain.links), min(sizes) - 1)
            np.maximum(best_odds, ratios * _prior_odds(others, *sizes), out=best_odds)
        chain.keep(np.union1d(chain.active[best_odds >= _MIN_ODDS], chain.links), chain.links)

    linked, matches, drawn = np.zeros(len(pairs)), np.empty(sweeps, np.int64), []
    is_drawn = np.diff(np.arange(sweeps + 1) * draws // sweeps) > 0
    for done in range(sweeps):
        sweep(BURN_IN + done)
        links = chain.links
        linked[links] += 1
        matches[done] = len(links)
        if is_drawn[done]:
            drawn.append(links)
    return Posterior(linked / sweeps, matches, drawn)


def split_r_hat(trace: np.ndarray) -> float:
    """Return Gelman and Rubin's statistic for the two halves of a chain. It is near 1 if they agree."""
    halves = trace[len(trace) % 2 :].reshape(2, -1)
    # A count that hardly moves would otherwise be judged by a single excursion.
    within = max(halves.var(axis=1).mean(), 1)
    return float(np.sqrt(1 + halves.mean(axis=1).var(ddof=1) / within))


@njit(cache=True, nogil=True)
def _prior_odds(others: int, one_size: int, other_size: int) -> float:
    return (others + 1) / ((one_size - others) * (other_size - others))


@njit(cache=True, nogil=True)
def _draw_partners(matching: _Matching, ratios: np.ndarray, smaller: int, uniform: np.ndarray) -> None:
    """Draw each row's partner, or none, given all other links. One source has `smaller` rows.

    The rows of both sources take a turn, so that two rivals for one row hand it back and forth.
    """
    starts, by_row, other, partner, held = matching
    links, larger = np.sum(partner != _FREE) // 2, len(partner) - smaller
    for row in range(len(partner)):
        if partner[row] != _FREE:
            partner[partner[row]] = held[partner[row]] = _FREE
            partner[row] = held[row] = _FREE
            links -= 1
        if links == smaller:
            continue
        total = 1 / _prior_odds(links, smaller, larger)  # The weight of having no partner.
        for at in range(starts[row], starts[row + 1]):
            if partner[other[at]] == _FREE:
                total += ratios[by_row[at]]
        remaining = uniform[row] * total
        for at in range(starts[row], starts[row + 1]):
            if partner[other[at]] == _FREE:
                remaining -= ratios[by_row[at]]
                if remaining < 0:
                    partner[row], partner[other[at]] = other[at], row
                    held[row] = held[other[at]] = by_row[at]
                    links += 1
                    break


@njit(cache=True, nogil=True)
def _swap_partners(matching: _Matching, ratios: np.ndarray, uniform: np.ndarray) -> None:
    """Let each linked row of the first source propose to trade partners with a rival, by Metropolis's rule.

    Twins who are in both sources would otherwise keep whichever partners they took first.
    """
    starts, by_row, other, partner, held = matching
    for row in range(len(uniform)):
        own = partner[row]
        if own == _FREE:
            continue
        at = starts[row] + int(uniform[row, 0] * (starts[row + 1] - starts[row]))
        wanted, rival = other[at], partner[other[at]]
        if rival in (_FREE, row):
            continue
        back = starts[rival] + np.searchsorted(other[starts[rival] : starts[rival + 1]], own)
        if back == starts[rival + 1] or other[back] != own:
            continue
        proposed = ratios[by_row[at]] * ratios[by_row[back]]
        if uniform[row, 1] * ratios[held[row]] * ratios[held[rival]] < proposed:
            partner[row], partner[wanted], partner[rival], partner[own] = wanted, row, own, rival
            held[row] = held[wanted] = by_row[at]
            held[rival] = held[own] = by_row[back]
