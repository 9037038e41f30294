"""Checking accuracy by hand: a stratified random sample of pairs, and intervals from the answers to it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkwright.evaluate.proportions import exact_interval

SAMPLE_SIZE = 100
# Errors gather near the cut, so the strata there are small. These are the shares of
# the links, and of the unlinked pairs, at which one stratum ends and the next begins.
_STRATA = (0.05, 0.25)
_MIN_DRAWN = 5  # From any stratum, so that one "unsure" doesn't leave it without answers.
_CANNOT_SEE = (
    "The sample can't find matches that were never compared or that scored very low, "
    "so the share found may be well below its upper limit."
)


@dataclass(frozen=True)
class Stratum:
    linked: bool
    size: int
    drawn: np.ndarray  # Positions among the pairs, in random order.


@dataclass(frozen=True)
class Sample:
    strata: tuple[Stratum, ...]

    @property
    def drawn(self) -> np.ndarray:
        """The drawn pairs, from each stratum in turn, so that a half-finished check covers them all."""
        turns = [(turn, pair) for stratum in self.strata for turn, pair in enumerate(stratum.drawn.tolist())]
        return np.array([pair for _, pair in sorted(turns)], np.int64)

    def unanswered(self, answered: Collection[int]) -> np.ndarray:
        return self.drawn[~np.isin(self.drawn, list(answered))]


@dataclass(frozen=True)
class Range:
    """An estimate and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class SampleAccuracy:
    """What the answers to a sample show.

    The sample cannot reach matches that were never compared or that scored very low. `recall.value` leaves
    them out, so it overstates recall. The interval allows for any number of them, which makes `recall.high`
    an upper limit and leaves `recall.low` near 0 for all but the smallest jobs.
    """

    precision: Range | None  # None: there are no links, or too few answers.
    recall: Range | None
    answered: int
    drawn: int
    cannot_see: str


def draw(score: np.ndarray, linked: np.ndarray, random_keys: np.ndarray, size: int = SAMPLE_SIZE) -> Sample:
    """Draw from each stratum the pairs with the lowest `random_keys`.

    If a pair's key is fixed, moving the level keeps most of the sample, and so most of the answers.
    """
    links, others = np.flatnonzero(linked), np.flatnonzero(~linked)
    # A few answers among millions of hopeless pairs would only widen the interval, so the frame is bounded.
    max_others = 2 * max(len(links), size)
    if len(others) > max_others:
        ranked = np.sort(score[others])
        just_above_rest = np.nextafter(ranked[-max_others - 1], 2)
        others = others[score[others] >= min(just_above_rest, ranked[-1])]
    groups = []
    for is_linked, pairs, nearness in ((True, links, score[links]), (False, others, -score[others])):
        edges = np.quantile(nearness, _STRATA, method="lower") if len(pairs) else nearness
        stratum = np.searchsorted(edges, nearness)
        groups += [(is_linked, pairs[stratum == n]) for n in np.unique(stratum)]
    groups.sort(key=lambda group: len(group[1]))
    # By the root of its size, a large stratum gives more pairs and a small one is sampled more densely.
    weights = np.sqrt([len(pairs) for _, pairs in groups])
    strata = []
    for done, (is_linked, pairs) in enumerate(groups):
        share = min(len(pairs), max(round(size * weights[done] / weights[done:].sum()), _MIN_DRAWN))
        size -= share
        strata.append(Stratum(is_linked, len(pairs), pairs[np.argsort(random_keys[pairs])[:share]]))
    return Sample(tuple(strata))


def check(sample: Sample, answers: Mapping[int, bool], pair_count: int) -> SampleAccuracy:
    """Measure precision and recall, for a job with `pair_count` possible pairs.

    `answers` says, by a drawn pair's position, whether it is a match. Others in it are ignored.
    """
    unreachable = pair_count - sum(stratum.size for stratum in sample.strata)
    right = _matches([stratum for stratum in sample.strata if stratum.linked], answers)
    missed = _matches([stratum for stratum in sample.strata if not stratum.linked], answers)
    links = sum(stratum.size for stratum in sample.strata if stratum.linked)
    precision = recall = None
    if right and links:
        precision = Range(right.value / links, right.low / links, right.high / links)
    if right and missed and right.value + missed.value:
        recall = _share(right, replace(missed, high=missed.high + unreachable))
    drawn = sample.drawn.tolist()
    answered = sum(pair in answers for pair in drawn)
    return SampleAccuracy(precision, recall, answered, len(drawn), _CANNOT_SEE)


def _matches(strata: Sequence[Stratum], answers: Mapping[int, bool]) -> Range | None:
    """Estimate how many of the strata's pairs match, combining intervals by Zou and Donner's MOVER."""
    total = below = above = 0.0
    for stratum in strata:
        found = [answers[pair] for pair in stratum.drawn.tolist() if pair in answers]
        if not found:
            return None
        yes, share = sum(found), sum(found) / len(found)
        # Intervals narrower than the exact ones cover too seldom once they are combined.
        low, high = map(float, exact_interval(np.array(yes), np.array(len(found))))
        # The part of the stratum that was seen is certain.
        weight = stratum.size * (stratum.size - len(found))
        total += stratum.size * share
        below += weight * (share - low) ** 2
        above += weight * (high - share) ** 2
    size = sum(stratum.size for stratum in strata)
    return Range(total, max(total - math.sqrt(below), 0), min(total + math.sqrt(above), size))


def _share(part: Range, rest: Range) -> Range:
    """Return r = part / (part + rest). At a limit, MOVER's interval for (1 − r) part − r rest ends at 0."""
    value = part.value / (part.value + rest.value)

    def limit(part_margin: float, rest_margin: float, outside: float) -> float:
        inside = value
        for _ in range(50):  # Halvings, to a float's precision.
            r = (inside + outside) / 2
            gap = abs((1 - r) * part.value - r * rest.value)
            within = gap <= math.hypot((1 - r) * part_margin, r * rest_margin)
            inside, outside = (r, outside) if within else (inside, r)
        return inside

    low = limit(part.value - part.low, rest.high - rest.value, 0)
    return Range(value, low, limit(part.high - part.value, rest.value - rest.low, 1))
