"""Clustering again only the entities that some altered records touch, by the model and stages of a job."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright import pipeline
from linkwright.cluster.agglomerative import agglomerate
from linkwright.cluster.average_linkage import per_source
from linkwright.cluster.expand import expand
from linkwright.cluster.group_score import GroupScorer
from linkwright.core.keys import first_with_same
from linkwright.core.pairs import Pairs
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided
from linkwright.decide.constraints import overruled
from linkwright.lists import records as stored
from linkwright.lists.decisions import Decisions
from linkwright.lists.grouping import Grouping, pairs_within
from linkwright.lists.records import Records
from linkwright.lists.state import State
from linkwright.rules.candidates import JobRules
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import TEXT

_PLAUSIBLE = 1e-3  # The odds from which a candidate's entity is looked at.
_MIN_KEPT = 0.01
_MAX_PAIRS_PER_RECORD = 12  # A record is compared with at most so many others of its entity.


def regroup(state: State, altered: Records, entity_ids: Iterable[str], whole: set[str]) -> Grouping:
    """Cluster the `altered` records, their entities, those with these ids, and all that they may belong to.

    The records are stored and indexed already. An entity that is only a candidate is never split,
    and nor is one that is to stay `whole`.
    """
    connection, settings = state.connection, state.settings
    reopened = {*entity_ids, *altered.entity_ids}
    numbers, partners = likely_partners(state, altered)[:2]
    records = altered + stored.of_entities(connection, reopened)
    records += stored.with_their_entities(connection, np.setdiff1d(partners, records.numbers))
    reopened -= whole
    while True:
        decisions = Decisions.about(state, records)
        joined = stored.named(connection, decisions.joined - set(records.names) if decisions.lines else ())
        if not len(joined):
            break
        records += stored.with_their_entities(connection, joined.numbers)
    records = records.in_order(settings)
    if len(records) < 2:
        return Grouping.alone(records)

    entity, is_old = records.entity_numbers, np.array(pc.not_equal(records.column("entity"), ""))
    pairs = pairs_within(entity, np.flatnonzero(is_old), _MAX_PAIRS_PER_RECORD)
    pairs |= Pairs.of(records.rows_of(numbers), records.rows_of(partners))
    inputs = decisions.added_to(records.inputs(settings), records, settings)
    is_reopened = np.array(pc.is_in(records.column("entity"), pa.array(reopened, TEXT)))
    intact = np.flatnonzero(is_old & ~is_reopened)
    held = Pairs.of(first_with_same(entity)[intact], intact)
    return Grouping.of(records, _decided(state, records, replace(inputs, same=inputs.same | held), pairs))


def likely_partners(state: State, records: Records) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the numbers of these records and of their plausible candidates, pair by pair, and the odds."""
    rows, partners = state.candidates(records)
    if not len(rows):
        return rows, partners, np.empty(0)
    both = records + stored.numbered(state.connection, np.setdiff1d(partners, records.numbers))
    others = both.rows_of(partners)
    rows, partners, others = rows[others >= 0], partners[others >= 0], others[others >= 0]
    odds = state.model.scorer(both.column("standard")).odds(rows, others)
    is_plausible = odds >= (0 if state.settings.spec.always_link else _PLAUSIBLE)
    return records.numbers[rows[is_plausible]], partners[is_plausible], odds[is_plausible]


def _decided(state: State, records: Records, inputs: Inputs, pairs: Pairs) -> Decided:
    """Take a job's stages from PairScores on, with the cut-offs that the whole list was given."""
    model, settings, scope = state.model, state.settings, inputs.scope
    cut_offs = {"level": model.level, "review_from": model.review_from}
    spec = settings.spec.model_copy(update=cut_offs | {"costs": None, "actions": (), "error_bounds": None})
    scorer = model.scorer(records.column("standard"))
    pairs = pairs[scope.contains(pairs.left, pairs.right)]
    odds = JobRules.of(inputs, spec).ruled_odds(pairs, scorer.odds(pairs.left, pairs.right))
    nearly_unique = per_source(tuple(model.nearly_unique), scope)
    clusters = agglomerate(
        GroupScorer(scorer),
        scope,
        pairs,
        odds,
        unique=settings.unique,
        nearly_unique=nearly_unique,
        masters=0,
    )
    lowest = min(level for level in (_MIN_KEPT, *cut_offs.values()) if level is not None)
    kept = expand(clusters, np.arange(scope.rows, dtype=np.int32), np.zeros(scope.rows), scope, lowest)
    scores = Scores(
        left=kept.pairs.left,
        right=kept.pairs.right,
        score=kept.score,
        outcomes=pa.table({"unused": pa.nulls(len(kept.score))}),
        histogram=None,
        kept_from=min(kept.kept_from, lowest),
        level=None if model.level is None else 0.5,
        comparisons=len(pairs),
        unique=settings.unique,
        satellites=kept.satellites,
        entity=kept.entity(scope),
    )
    return pipeline.finalise(inputs, spec, overruled(inputs, spec, scores)).decided
