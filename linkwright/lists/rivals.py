"""Weighing the rival entities of the records that a write has placed, so that a write agrees with a match.

Clustering gives a record to whichever entity has over half its probability, and knows nothing of margins.
"""

from dataclasses import replace

import numpy as np

from linkwright.core.pairs import Pairs
from linkwright.lists import records as stored
from linkwright.lists.decisions import Decisions
from linkwright.lists.grouping import Grouping
from linkwright.lists.mapping import MIN_SAMPLE_ROWS
from linkwright.lists.ranking import PairRules, Ranking, rank_entities
from linkwright.lists.records import Records
from linkwright.lists.state import State
from linkwright.rules.candidates import JobRules


def with_rivals_weighed(state: State, grouping: Grouping, altered: np.ndarray, *, is_refit: bool) -> Grouping:
    """Return the grouping with tied records left alone, and lone things joined where their margins say so.

    `altered` has the numbers of the records that were written. All records are indexed already.
    """
    rows = _rows_to_rank(state, grouping, altered, is_refit)
    if not len(rows):
        return grouping
    asking, numbers = state.candidates(grouping.records[rows])
    grouping = _with_entities_of(state, grouping, numbers)
    partners = grouping.records.rows_of(numbers)
    if not (partners >= 0).any():
        return grouping
    ranking, near = _ranked(state, grouping, Pairs(rows[asking], partners)[partners >= 0])
    row, closest, cluster = near[ranking.row], near[ranking.closest], grouping.cluster.copy()

    leaving = row[ranking.is_tied & ~ranking.is_forced & (cluster[row] == cluster[closest])]
    cluster[leaving] = cluster.max() + 1 + np.arange(len(leaving))
    is_alone = np.bincount(cluster)[cluster[row]] == 1
    if state.model.decoys:
        links = np.flatnonzero(is_alone & (ranking.decision == "link") & ~np.isin(row, leaving))
        links = links[np.argsort(-ranking.probability[links], kind="stable")]
        _join(cluster, grouping.records.sources(state.settings), row[links], closest[links])
    is_doubt = is_alone & (ranking.decision != "no link")
    grouping = replace(grouping, cluster=np.unique(cluster, return_inverse=True)[1])
    return grouping.with_doubts(Pairs(closest, row)[is_doubt], ranking.probability[is_doubt])


def _rows_to_rank(state: State, grouping: Grouping, altered: np.ndarray, is_refit: bool) -> np.ndarray:
    """Return the rows that have just been linked but not surely, and the things that found no partner."""
    records, cluster = grouping.records, grouping.cluster
    earlier = records.entity_numbers
    was_alone, is_altered = np.bincount(earlier)[earlier] == 1, np.isin(records.numbers, altered)
    has_met_old_record = ~is_altered & (np.bincount(cluster, ~is_altered)[cluster] > 1)
    # Only a refit has seen the candidates of the records that were not altered.
    may_have_rival = grouping.is_unsure | (~is_altered & (not is_refit))
    chosen = may_have_rival & (is_altered | (was_alone & has_met_old_record))
    if state.model.decoys:
        is_alone = np.bincount(cluster)[cluster] == 1
        lost_partner = is_alone & ~is_altered & ~was_alone
        # Such a refit has weighed a whole file's rivals, as a job does.
        if is_refit and len(altered) >= MIN_SAMPLE_ROWS:
            return np.flatnonzero(lost_partner)
        chosen |= lost_partner | (is_alone & is_altered)
    return np.flatnonzero(chosen)


def _with_entities_of(state: State, grouping: Grouping, numbers: np.ndarray) -> Grouping:
    """Return the grouping with the stored entities of these records, as they are."""
    more = stored.with_their_entities(state.connection, np.setdiff1d(numbers, grouping.records.numbers))
    more = more.in_order(state.settings).without(grouping.records)
    return replace(
        grouping,
        records=grouping.records + more,
        cluster=np.r_[grouping.cluster, grouping.cluster.max() + 1 + more.entity_numbers],
        is_unsure=np.r_[grouping.is_unsure, np.zeros(len(more), bool)],
    )


def _ranked(state: State, grouping: Grouping, candidates: Pairs) -> tuple[Ranking, np.ndarray]:
    """Return the ranking among the clusters that the candidates touch, and the grouping's rows in those."""
    model, cluster = state.model, grouping.cluster
    is_near = np.isin(cluster, cluster[np.r_[candidates.left, candidates.right]])
    records = grouping.records[is_near].in_order(state.settings)
    near = grouping.records.rows_of(records.numbers)
    row_of = records.rows_of(grouping.records.numbers)
    own = Pairs(row_of[candidates.left], row_of[candidates.right])
    scorer = model.scorer(records.column("standard"), anonymous_too=True)
    entity, source = np.unique(cluster[near], return_inverse=True)[1], records.sources(state.settings)
    return rank_entities(model, scorer, entity, source, own, _constraints(state, records)), near


def _constraints(state: State, records: Records) -> PairRules | None:
    """Return what reviewers, rules and unique sources say of pairs of these records, if anything."""
    settings, decisions = state.settings, Decisions.about(state, records)
    if not (decisions.lines or settings.spec.always_link or settings.spec.never_link or any(settings.unique)):
        return None
    inputs = decisions.added_to(records.inputs(settings), records, settings)
    rules = JobRules.of(inputs, settings.spec)

    def of_pairs(pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        left, right = np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right)
        same = inputs.same.contains(left, right)
        apart = inputs.different.contains(left, right) | rules.never.met(pairs)
        return (apart | ~inputs.scope.contains(left, right)) & ~same, same | rules.always.met(pairs)

    return of_pairs


def _join(cluster: np.ndarray, source: np.ndarray, rows: np.ndarray, partners: np.ndarray) -> None:
    """Move lone rows to their partners' clusters in other sources, in turn. No cluster is altered twice."""
    altered: set[int] = set()
    for row, partner in zip(rows.tolist(), partners.tolist(), strict=True):
        both = int(cluster[row]), int(cluster[partner])
        if source[row] != source[partner] and altered.isdisjoint(both):
            cluster[row] = cluster[partner]
            altered.update(both)
