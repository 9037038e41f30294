"""From scores, bands and reviewers' decisions to each pair's decision and each row's entity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.core.scores import DOUBTFUL_FROM, Scores
from linkwright.core.spill import set_aside
from linkwright.decide.entities import ScoredPairs, entities
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK, NO_LINK, REVIEW
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


@dataclass(frozen=True)
class Decided:
    # For each pair: the kept ones in their order, then those that only a reviewer looked at.
    left: np.ndarray
    right: np.ndarray
    score: np.ndarray  # NaN: not among the kept pairs.
    decision: np.ndarray  # NO_LINK, REVIEW or LINK.
    review: np.ndarray  # The position of the reviewer's decision that holds for it, or -1.
    bridging: np.ndarray  # A new row's pair with a master row, held back because another fits too.
    confirmed: np.ndarray  # A reviewer or a rule says that its rows are the same.
    questions: np.ndarray  # The positions of the pairs that the model asks about, in its order.
    # For each row.
    entity: np.ndarray  # Numbered from 0, in the order of their first rows.
    keys: np.ndarray  # Its fingerprint.
    rank: np.ndarray  # Its place in an order that content decides.

    @cached_property
    def sizes(self) -> np.ndarray:
        return set_aside(np.bincount(self.entity))

    @property
    def links(self) -> Pairs:
        linked = self.decision == LINK
        return Pairs.of(self.left[linked], self.right[linked])

    @cached_property
    def starts(self) -> np.ndarray:
        return set_aside(np.cumsum(self.sizes) - self.sizes)

    @cached_property
    def members(self) -> np.ndarray:
        """Every row, entity by entity from `starts`, and by rank within one."""
        row_of_rank = np.empty_like(self.rank)
        row_of_rank[self.rank] = np.arange(len(self.rank), dtype=np.int32)
        # Sorting one key that packs entity and rank is several times as quick as `np.lexsort`.
        keys = self.entity.astype(np.int64)
        keys <<= 32
        keys |= self.rank
        keys.sort()
        return set_aside(row_of_rank[keys.astype(np.int32)])

    @cached_property
    def grouped_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of `members` whose entities have several rows, and their entities."""
        rows = self.members[np.repeat(self.sizes > 1, self.sizes)]
        return set_aside(rows), set_aside(self.entity[rows])


def decide(inputs: Inputs, spec: Spec, scores: Scores, bands: Bands) -> Decided:
    """Form the entities and decide each pair. With probabilities, a link is a pair within one entity."""
    keys = fingerprints(inputs, spec)
    rank = content_order(keys, inputs, spec)
    left, right, score, review = _with_reviewed(inputs, scores)
    confirmed, different = inputs.same.contains(left, right), inputs.different.contains(left, right)
    above_level = (score >= bands.lowest(bands.level)) & ~different

    plausible, held_back = above_level, np.zeros(len(left), bool)
    to_master = left < inputs.scope.sizes[0]
    if spec.keeps_masters_apart:
        if bands.probabilities and scores.calibrated:
            # Rivals share a row's probability, so its second master may well be below the cut-off.
            plausible = above_level | ((score >= DOUBTFUL_FROM) & ~different)
        is_bridge = _fits_several_masters(inputs, left[plausible & to_master], right[plausible & to_master])
        is_bridge &= np.bincount(right[above_level & to_master], minlength=len(keys)) > 0
        held_back = is_bridge[left] != is_bridge[right]

    scored = ScoredPairs(Pairs(left, right), score, above_level, held_back)
    entity = entities(inputs, spec, scores, bands, scored, keys, rank)
    together = entity[left] == entity[right]
    ruled_out = ~together & _ruled_out(inputs, spec, entity, left, right)
    linked = together
    if not bands.probabilities:
        linked = (above_level & ~held_back & ~ruled_out) | confirmed
    doubtful = (plausible & held_back) | (score >= bands.lowest(bands.review_from))
    if spec.keeps_masters_apart:  # A link that the master list doesn't act on would mislead.
        linked, doubtful = linked & together, doubtful | above_level
    decision = np.full(len(left), NO_LINK, np.int8)
    decision[doubtful & ~ruled_out & ~together] = REVIEW
    decision[linked] = LINK
    bridging = plausible & held_back & to_master & (decision == REVIEW)
    questions = np.empty(0, np.int64) if scores.questions is None else scores.questions
    return Decided(left, right, score, decision, review, bridging, confirmed, questions, entity, keys, rank)


def _with_reviewed(inputs: Inputs, scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return `Decided.left`, `right`, `score` and `review`."""
    reviews, kept = inputs.reviews, Pairs(scores.left, scores.right)
    review = np.full(len(kept), -1, np.int32)
    if not len(reviews.pairs):
        return kept.left, kept.right, scores.score, review
    is_kept = kept.contains(reviews.pairs.left, reviews.pairs.right)
    review[np.searchsorted(kept.keys, reviews.pairs[is_kept].keys)] = reviews.holding[is_kept]
    others = reviews.pairs[~is_kept]
    return (
        np.r_[kept.left, others.left],
        np.r_[kept.right, others.right],
        np.r_[scores.score, np.full(len(others), np.nan)],
        np.r_[review, reviews.holding[~is_kept]],
    )


def _fits_several_masters(inputs: Inputs, masters: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return whether each row is new, is paired with several master rows, and no reviewer gave it to one."""
    scope = inputs.scope
    joined = components(scope.rows, inputs.same.left, inputs.same.right)
    fits = Pairs.of(joined[masters], new)
    return (np.bincount(fits.right, minlength=scope.rows) > 1) & (joined >= scope.sizes[0])


def _ruled_out(
    inputs: Inputs, spec: Spec, entity: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Return, for each pair, whether a reviewer has already ruled out joining its rows' entities."""
    apart = Pairs.of(entity[inputs.different.left], entity[inputs.different.right])
    ruled_out = apart.contains(entity[left], entity[right])
    if spec.keeps_masters_apart:
        master_rows = inputs.scope.sizes[0]
        given_to_a_master = inputs.same.right[inputs.same.left < master_rows]
        ruled_out |= (left < master_rows) & np.isin(right, given_to_a_master)
    return ruled_out
