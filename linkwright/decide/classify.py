"""From scores, bands and reviewers' decisions to each pair's decision and each row's entity."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from linkwright.cluster.average_linkage import average_linkage, per_source
from linkwright.core.components import components
from linkwright.core.keys import first_with_same
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scores import DOUBTFUL_FROM, SURE_FROM, Scores
from linkwright.core.spill import set_aside
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK, NO_LINK, REVIEW
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# The share of their pairs that must be links for two groups to join. In a transitive closure, any one does.
_MIN_SHARE_LINKED = {"average": 0.5, "transitive": 1e-30}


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


class _Edges(NamedTuple):
    """The pairs that clustering sees. Each array has an item for each pair."""

    left: np.ndarray
    right: np.ndarray
    score: np.ndarray
    above_level: np.ndarray  # It reaches the cut-off, and no reviewer or rule keeps its rows apart.
    held_back: np.ndarray  # One of its rows is new in an update, and fits several master rows.


def decide(inputs: Inputs, spec: Spec, scores: Scores, bands: Bands) -> Decided:
    """Cluster the rows and decide each pair. With probabilities, a link is a pair within one entity."""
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

    entity = _cluster(
        inputs, spec, scores, bands, _Edges(left, right, score, above_level, held_back), keys, rank
    )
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


def _cluster(
    inputs: Inputs,
    spec: Spec,
    scores: Scores,
    bands: Bands,
    edges: _Edges,
    keys: np.ndarray,
    rank: np.ndarray,
) -> np.ndarray:
    """Return each row's entity, by average linkage under the must-link and cannot-link constraints."""
    scope, (left, right, score, above_level, held_back) = inputs.scope, edges
    averages_probabilities = bands.probabilities and spec.grouping == "average"
    if averages_probabilities:
        counted = ~held_back & scope.contains(left, right) & ~np.isnan(score)
        weights, threshold = score[counted], bands.lowest(bands.level)
    else:
        counted = ~held_back & above_level
        weights, threshold = np.ones(np.count_nonzero(counted)), _MIN_SHARE_LINKED[spec.grouping]
    unique = per_source(scores.unique, scope)
    unique[0] |= spec.keeps_masters_apart
    first_rows = partial(
        average_linkage,
        scope,
        left[counted],
        right[counted],
        weights,
        threshold,
        different=inputs.different,
        unique=tuple(unique),
        satellites=scores.satellites,
        rank=rank,
    )
    copies = NO_PAIRS
    if scores.satellites is None:
        copies = _linked_copies(inputs, keys, left[above_level], right[above_level])
    is_overruled = len(inputs.same) or len(inputs.different) or unique.any() or bands.level != scores.level
    if scores.is_clustered and averages_probabilities and not is_overruled:
        first = components(scope.rows, left[above_level], right[above_level])  # The method's own entities.
    else:
        first = first_rows(same=copies)
    if len(inputs.same):
        sure = above_level & ~held_back & (first[left] == first[right])
        if bands.probabilities:
            sure &= score >= SURE_FROM
        first = first_rows(
            same=copies | _with_companions(inputs, first, Pairs.of(left[sure], right[sure]), unique)
        )
    is_first = first == np.arange(len(first))
    return set_aside((np.cumsum(is_first, dtype=np.int32) - 1)[first])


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


def _linked_copies(inputs: Inputs, keys: np.ndarray, left: np.ndarray, right: np.ndarray) -> Pairs:
    """Return pairs that join all exact copies of a row within a source, where these links join two of them.

    Blocking compares only some of many copies with each other, too few for their mean to reach the cut-off.
    """
    content = keys + inputs.scope.source.astype(np.uint64)
    linked = content[left[content[left] == content[right]]]
    # Copies that a reviewer or a rule has spoken of are left to be clustered like any other rows.
    ruled = np.r_[inputs.same.left, inputs.same.right, inputs.different.left, inputs.different.right]
    rows = np.flatnonzero(np.isin(content, np.setdiff1d(linked, content[ruled])))
    return Pairs.of(rows[first_with_same(content[rows])], rows)


def _with_companions(inputs: Inputs, first: np.ndarray, sure: Pairs, unique: np.ndarray) -> Pairs:
    """Return the confirmed pairs, and the sure links of each row that one of them takes to another entity.

    A mean over the joined rows would otherwise leave those companions behind. They do stay behind where
    they would bring together rows that must be apart. `first` is the clustering with no pair confirmed.
    """
    same, different, scope = inputs.same, inputs.different, inputs.scope
    joining = same[first[same.left] != first[same.right]]
    moved = np.r_[joining.left, joining.right]
    sure = sure[np.isin(sure.left, moved) | np.isin(sure.right, moved)]
    joined = components(scope.rows, np.r_[same.left, sure.left], np.r_[same.right, sure.right])
    clashes = (scope.counts(joined, scope.rows)[unique] > 1).any(axis=0)
    violated = different[joined[different.left] == joined[different.right]]
    clashes[joined[violated.left]] = True
    return same | sure[~clashes[joined[sure.left]]]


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
