"""From scores, bands and reviewers' decisions to each pair's decision and each row's entity."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from linkwright.cluster.average_linkage import average_linkage, per_source
from linkwright.core.components import components
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scores import DOUBTFUL_FROM, SURE_FROM, Scores
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK, NO_LINK, REVIEW
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# The share of their pairs that must be links for two groups to join. In a transitive closure, any one does.
_SHARE_LINKED = {"average": 0.5, "transitive": 1e-30}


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
        return np.bincount(self.entity)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def members(self) -> np.ndarray:
        """Every row, entity by entity from `starts`, and by rank within one."""
        row_at = np.empty_like(self.rank)
        row_at[self.rank] = np.arange(len(self.rank))
        return row_at[np.sort(self.entity.astype(np.int64) << 32 | self.rank) & 0xFFFFFFFF]


def decide(inputs: Inputs, spec: Spec, scores: Scores, bands: Bands) -> Decided:
    """With probabilities, a pair is a link exactly when its rows share an entity."""
    keys = fingerprints(inputs, spec)
    rank = content_order(keys, inputs, spec)
    left, right, score, review = _with_reviewed(inputs, scores)
    confirmed, different = inputs.same.contains(left, right), inputs.different.contains(left, right)
    strong = (score >= bands.lowest(bands.level)) & ~different
    keep_masters = spec.kind == "update" and not spec.merge_master
    # Rivals share a row's probability, so its second master may well be below the cut.
    fitting = strong | ((bands.probabilities and scores.calibrated) & (score >= DOUBTFUL_FROM) & ~different)
    bridges = _bridges(inputs, left[fitting], right[fitting]) if keep_masters else np.zeros(len(keys), bool)
    bridges &= np.bincount(right[strong & (left < inputs.scope.sizes[0])], minlength=len(keys)) > 0
    held = bridges[left] != bridges[right]

    averaged = bands.probabilities and spec.grouping == "average"
    counted = ~held & (inputs.scope.contains(left, right) & ~np.isnan(score) if averaged else strong)
    unique = per_source(scores.unique, inputs.scope)
    unique[0] |= keep_masters
    grouped = partial(
        average_linkage,
        inputs.scope,
        left[counted],
        right[counted],
        score[counted] if averaged else np.ones(np.count_nonzero(counted)),
        bands.lowest(bands.level) if averaged else _SHARE_LINKED[spec.grouping],
        different=inputs.different,
        unique=tuple(unique),
        satellites=scores.satellites,
        rank=rank,
    )
    copies = (
        _linked_copies(inputs, keys, left[strong], right[strong]) if scores.satellites is None else NO_PAIRS
    )
    is_overruled = len(inputs.same) or len(inputs.different) or unique.any() or bands.level != scores.level
    if scores.is_clustered and averaged and not is_overruled:
        first = components(
            inputs.scope.rows, left[strong], right[strong]
        )  # These are the method's own entities.
    else:
        first = grouped(same=copies)
    if len(inputs.same):
        sure = strong & ~held & (score >= SURE_FROM * bands.probabilities) & (first[left] == first[right])
        sure_links = Pairs.of(left[sure], right[sure])
        first = grouped(same=copies | _with_companions(inputs, first, sure_links, unique))
    entity = (np.cumsum(first == np.arange(len(first)), dtype=np.int32) - 1)[first]

    together = entity[left] == entity[right]
    settled = ~together & _kept_apart(inputs, entity, left, right, keep_masters)
    if bands.probabilities:
        linked = together
    else:
        linked = strong & ~held & (together | ~settled) | confirmed
        if keep_masters:  # A link that the master list doesn't act on would mislead.
            linked &= together
    doubtful = (fitting & held) | (strong & keep_masters) | (score >= bands.lowest(bands.review_from))
    decision = np.where(linked, LINK, np.where(doubtful & ~settled & ~together, REVIEW, NO_LINK)).astype(
        np.int8
    )
    bridging = fitting & held & (left < inputs.scope.sizes[0]) & (decision == REVIEW)
    questions = np.empty(0, np.int64) if scores.questions is None else scores.questions
    return Decided(left, right, score, decision, review, bridging, confirmed, questions, entity, keys, rank)


def _with_reviewed(inputs: Inputs, scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    reviews, kept = inputs.reviews, Pairs(scores.left, scores.right)
    review = np.full(len(kept), -1, np.int32)
    if not len(reviews.pairs):
        return kept.left, kept.right, scores.score, review
    among = kept.contains(reviews.pairs.left, reviews.pairs.right)
    review[np.searchsorted(kept.keys, reviews.pairs[among].keys)] = reviews.holding[among]
    others = reviews.pairs[~among]
    return (
        np.r_[kept.left, others.left],
        np.r_[kept.right, others.right],
        np.r_[scores.score, np.full(len(others), np.nan)],
        np.r_[review, reviews.holding[~among]],
    )


def _linked_copies(inputs: Inputs, keys: np.ndarray, left: np.ndarray, right: np.ndarray) -> Pairs:
    """Pairs that join all exact copies of a row within a file, where these links join two of them.

    Blocking compares only some of many copies with each other, too few for their mean to reach the cut.
    """
    scope = inputs.scope
    alike = keys + scope.source.astype(np.uint64)
    linked = alike[left[alike[left] == alike[right]]]
    # Copies that a reviewer or a rule has spoken of are left to be grouped like any other rows.
    ruled = np.concatenate(
        [rows for pairs in (inputs.same, inputs.different) for rows in (pairs.left, pairs.right)]
    )
    rows = np.flatnonzero(np.isin(alike, np.setdiff1d(linked, alike[ruled])))
    _, first, which = np.unique(alike[rows], return_index=True, return_inverse=True)
    return Pairs.of(rows[first][which], rows)


def _with_companions(inputs: Inputs, first: np.ndarray, sure: Pairs, unique: np.ndarray) -> Pairs:
    """The confirmed pairs, and the sure links of each row that one of them takes to another entity.

    A mean over the joined rows would otherwise leave those companions behind. They do stay behind where
    they would bring together rows that must be apart. `first` is the grouping with no pair confirmed.
    """
    same, different, scope = inputs.same, inputs.different, inputs.scope
    joining = same[first[same.left] != first[same.right]]
    moved = np.r_[joining.left, joining.right]
    sure = sure[np.isin(sure.left, moved) | np.isin(sure.right, moved)]
    joined = components(scope.rows, np.r_[same.left, sure.left], np.r_[same.right, sure.right])
    clash = (scope.counts(joined, scope.rows)[unique] > 1).any(axis=0)
    clash[joined[different.left[joined[different.left] == joined[different.right]]]] = True
    return same | sure[~clash[joined[sure.left]]]


def _bridges(inputs: Inputs, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each row, whether it is new, fits several master rows, and no reviewer has given it to one."""
    scope, to_master = inputs.scope, left < inputs.scope.sizes[0]
    joined = components(scope.rows, inputs.same.left, inputs.same.right)
    fits = Pairs.of(joined[left[to_master]], right[to_master])
    return (np.bincount(fits.right, minlength=scope.rows) > 1) & (joined >= scope.sizes[0])


def _kept_apart(
    inputs: Inputs, entity: np.ndarray, left: np.ndarray, right: np.ndarray, keep_masters: bool
) -> np.ndarray:
    """For each pair, whether a reviewer has already ruled out joining its rows' entities."""
    apart = Pairs.of(entity[inputs.different.left], entity[inputs.different.right])
    ruled_out = apart.contains(entity[left], entity[right])
    if keep_masters:
        given = inputs.same.right[inputs.same.left < inputs.scope.sizes[0]]
        ruled_out |= (left < inputs.scope.sizes[0]) & np.isin(right, given)
    return ruled_out
