"""Ranking the entities that a record may belong to. Matches and writes to a list both go by it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linkwright.assign.margin import lookup_factors, lookup_strengths
from linkwright.assign.whole_rows import row_similarity
from linkwright.cluster.group_score import GroupScorer
from linkwright.core.groups import Groups
from linkwright.core.keys import packed
from linkwright.core.pairs import Pairs
from linkwright.encode.placeholders import anonymous_rows
from linkwright.lists.key_index import MAX_CANDIDATES
from linkwright.lists.model import ListModel
from linkwright.models.mixture.train import Scorer
from linkwright.rules.candidates import FORCED_ODDS

# Given pairs of rows, it flags those that must not be linked, and those that must be.
PairRules = Callable[[Pairs], tuple[np.ndarray, np.ndarray]]
_MIN_PROBABILITY = 1e-4  # An entity that is less likely is left out.
_MAX_TIED_RATIO = 10  # Two entities fit a record about equally unless their odds differ by more than this.


@dataclass(frozen=True)
class Ranking:
    """Each array has an item for each row and candidate entity. A row's likeliest entity comes first."""

    row: np.ndarray  # Ascending.
    closest: np.ndarray  # The entity's row that is most like this one.
    outcomes: np.ndarray  # The comparison levels of those two rows, of shape (items, fields).
    probability: np.ndarray
    decision: np.ndarray  # "link", "review" or "no link".
    is_tied: np.ndarray  # It is one of several entities that fit the row about equally.
    is_forced: np.ndarray  # A rule or a reviewer links the two.


def rank_entities(
    model: ListModel,
    scorer: Scorer,
    entity: np.ndarray,
    source: np.ndarray,
    candidates: Pairs,
    constraints: PairRules | None,
) -> Ranking:
    """Rank the entities of each row's candidates.

    `entity` and `source` number each of the scorer's rows. A candidate pair is a row to look up, then another
    row. As in clustering, a row is likelier to come from a large entity, and rivals share its probability:

        probability = size × odds / (1 + Σ size × odds, over the row's candidate entities)
    """
    groups = Groups.of(entity).with_singletons()
    first_singleton = len(groups.sizes) - len(entity)
    asked = Pairs.from_keys(packed(candidates.left, entity[candidates.right]))
    row, home = asked.left, asked.right

    def members(chosen: np.ndarray | slice, max_rows: int) -> tuple[Pairs, np.ndarray]:
        """Pair the other rows of some items' entities with those items' rows. Also give each pair's item."""
        left, right, item = groups.cross(home[chosen], first_singleton + row[chosen], max_rows)
        is_other = left != right
        return Pairs(left[is_other], right[is_other]), item[is_other]

    def any_of(item: np.ndarray, flags: np.ndarray) -> np.ndarray:
        return np.bincount(item, flags, len(row)) > 0

    odds = GroupScorer(scorer).odds(groups, home, first_singleton + row)
    if model.decoys:
        pairs, item = members(slice(None), MAX_CANDIDATES)
        factors = lookup_factors(strengths(model, scorer, pairs, item, row), np.array(model.decoys))
        # As in a job, margins count only between sources.
        odds *= np.where(any_of(item, source[pairs.left] == source[pairs.right]), 1, factors)
    if constraints:
        pairs, item = members(slice(None), len(entity))
        odds = np.select([any_of(item, flags) for flags in constraints(pairs)], [0, FORCED_ODDS], odds)
    weight = odds * (groups.sizes[home] - (home == entity[row]))
    probability = weight / (1 + np.bincount(row, weight))[row]
    kept = np.lexsort((-probability, row))
    kept = kept[probability[kept] >= _MIN_PROBABILITY]

    pairs, item = members(kept, MAX_CANDIDATES)
    row, odds, probability = row[kept], odds[kept], probability[kept]
    outcomes = scorer.comparer.outcomes(pairs.left, pairs.right)
    pair_odds = scorer.model.pair_odds(outcomes, pairs.left, pairs.right, scorer.bins)
    best = np.lexsort((-pair_odds, item))[item.searchsorted(np.arange(len(row)))]
    closest, is_forced = pairs.left[best], odds >= FORCED_ODDS

    link_from, review_from = (np.inf if each is None else each for each in (model.level, model.review_from))
    is_tied = _are_tied(row, odds, probability, min(link_from, review_from))
    is_link = (probability >= link_from) & ~is_tied
    if model.fitted.ignores_anonymous_rows:  # A job links no row that could be anybody.
        is_anonymous = anonymous_rows(scorer.comparer.fields)
        is_link &= is_forced | ~(is_anonymous[row] | is_anonymous[closest])
    decision = np.select([is_link, is_tied | (probability >= review_from)], ["link", "review"], "no link")
    return Ranking(row, closest, outcomes[best], probability, decision, is_tied, is_forced)


def strengths(
    model: ListModel, scorer: Scorer, pairs: Pairs, item: np.ndarray, row: np.ndarray
) -> np.ndarray:
    """Return the strength of each item, which is a `row` with a candidate entity.

    Each of the `pairs` belongs to an `item`. An entity is as similar to the row as the closest of its rows.
    """
    fields, at = scorer.comparer.fields, model.name_field
    assert at is not None
    outcomes = scorer.comparer.outcomes(pairs.left, pairs.right)
    by_pair = row_similarity(
        fields, fields[at], pairs, outcomes, model.texts, model.fitted.statistics[at].idf
    )
    similarity = np.zeros(len(row))
    np.maximum.at(similarity, item, by_pair)
    return lookup_strengths(row, similarity)


def _are_tied(
    row: np.ndarray, odds: np.ndarray, probability: np.ndarray, min_probability: float
) -> np.ndarray:
    """Flag the entities that fit a row about as well as its first, if together they are likely enough.

    Their sizes don't count here. That a father has more records than his son doesn't make a name his.
    """
    is_close = odds * _MAX_TIED_RATIO >= odds[row.searchsorted(row)]
    count, together = np.bincount(row, is_close)[row], np.bincount(row, is_close * probability)[row]
    return is_close & (count > 1) & (together >= min_probability)
