"""The automatic method: levels by column type, the latent-class mixture, assignment and agglomeration."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from linkwright.assign.assigner import PARTNERS, Assigner, Assignment, unique_sources
from linkwright.assign.margin import Margins
from linkwright.assign.whole_rows import row_similarity
from linkwright.assign.within_source import seem_unique, share_partners
from linkwright.candidates.automatic import automatic_pairs
from linkwright.candidates.random_pairs import Candidates
from linkwright.candidates.union import candidate_pairs
from linkwright.cluster.agglomerative import agglomerate
from linkwright.cluster.by_component import Partition, cluster_by_component
from linkwright.cluster.clusters import Clusters
from linkwright.cluster.expand import expand
from linkwright.cluster.group_score import GroupScorer
from linkwright.compare.by_type import Comparisons, LevelComparer
from linkwright.compare.shards import pairs_of_shard, shard_count
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.pairs import Pairs
from linkwright.core.partitions import partitioned
from linkwright.core.scope import Scope
from linkwright.core.scores import Scores
from linkwright.core.spill import set_aside, stacked
from linkwright.core.threads import slices
from linkwright.encode.encoded import Encoded, encode
from linkwright.encode.fields import pack, unpack
from linkwright.encode.things import derived_fields
from linkwright.methods.method import Method
from linkwright.models.mixture import serialise
from linkwright.models.mixture.fitted import row_statistics
from linkwright.models.mixture.reuse import Earlier
from linkwright.models.mixture.train import MAX_COPIES, PairScores, train
from linkwright.models.mixture.training_sample import Labels
from linkwright.models.recalibration import recalibrated
from linkwright.progress import Progress
from linkwright.rules.candidates import JobRules, with_forced
from linkwright.schema.notes import date_notes
from linkwright.schema.schema import Schema, choose_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_PAIRS_AT_ONCE = 50_000
_MIN_KEPT = 0.01
NOT_IDENTIFIABLE = (
    "These columns can't tell rows apart: many rows would look alike by chance. Nothing was linked. "
    "Add a column that identifies a row, such as a name, a birth date or an address."
)


def _check(inputs: Inputs, spec: Spec) -> None:
    for saved in (spec.model, spec.earlier_model):
        if saved and saved.method.name == spec.method.name:
            serialise.check(saved.learned)


def _plan(inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
    """Sources → Schema → Encoded → Candidates."""
    progress.advance(0, "Standardising values")
    saved_fields: Any = spec.model.learned["fields"] if spec.model else []
    required = {(field["column"], field["kind"]) for field in saved_fields}
    rules = JobRules.of(inputs, spec, progress.part(0.4, 0.4))
    encoded = encode(inputs, Schema(spec.columns), required, rules.row_codes)
    if any(choice.name != "auto" for choice in spec.blocking):
        pairs = encoded.among_distinct(candidate_pairs(inputs, spec, progress.part(0.4, 0.9)))
    else:
        pairs = automatic_pairs(encoded, progress.part(0.4, 0.9))
    pairs, forced = rules.among_distinct(encoded, pairs)
    same, different = encoded.among_distinct(inputs.same), encoded.among_distinct(inputs.different)
    labels = Labels(np.empty(0, int), np.empty(0, int))
    if len(same) or len(different):
        pairs = pairs | same | different
        labels = Labels(np.searchsorted(pairs.keys, same.keys), np.searchsorted(pairs.keys, different.keys))
    candidates = Candidates.with_sample(pairs, encoded.scope, [field.codes for field in encoded.fields])

    arrays, fields = pack(encoded.fields + derived_fields(encoded.fields, encoded.scope))
    arrays |= candidates.arrays | vars(labels) | {"of_row": encoded.of_row, "counted": encoded.counted}
    arrays["forced"] = np.searchsorted(pairs.keys, forced.keys) if len(forced) else np.empty(0, int)
    count = len(arrays["left"])
    return Plan(shard_count(count), count, arrays, {"fields": fields, "sizes": encoded.scope.sizes})


def _comparer(plan: Plan) -> LevelComparer:
    if "comparer" not in plan.prepared:
        plan.prepared["comparer"] = LevelComparer(unpack(plan.arrays, plan.facts["fields"]))
    return plan.prepared["comparer"]


def _compare(spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
    """Candidates → Comparisons, for one shard."""
    progress.advance(0, "Comparing pairs")
    return ShardOutput({"outcomes": _comparer(plan).outcomes(*pairs_of_shard(plan, shard))})


def _score(
    inputs: Inputs, spec: Spec, plan: Plan, parts: Iterable[ShardOutput], progress: Progress
) -> Scores:
    """Comparisons → PairScores → Assignment → Clusters."""
    arrays, scope = plan.arrays, Scope(tuple(plan.facts["sizes"]), inputs.scope.within)
    fields, of_row = _comparer(plan).fields, arrays["of_row"]
    encoded = Encoded(scope, fields, of_row, np.empty(0, np.int32), arrays["counted"])
    outcomes = stacked(part.arrays["outcomes"] for part in parts)
    comparisons = Comparisons(arrays["left"], arrays["right"], outcomes, arrays["sample_weights"])
    assigner = _assigner(encoded, comparisons, spec) if scope.is_bipartite else None
    min_score = min(_MIN_KEPT, 1 if spec.level is None else spec.level)
    labels, earlier = Labels(arrays["same"], arrays["different"]), Earlier.of(spec, fields)
    scored = train(
        encoded, _comparer(plan), comparisons, labels, assigner, earlier, min_score, progress.part(0, 0.5)
    )
    scored = with_forced(scored, comparisons.candidates, arrays["forced"])

    scorer, copies, unique = scored.scorer, np.bincount(of_row).astype(np.int32), unique_sources(spec, scope)
    repeated, identical = np.flatnonzero(copies > 1), set_aside(np.zeros(scope.rows))
    identical[repeated] = 1 - 1 / (1 + scorer.odds(repeated, repeated))
    assignment = assigner.assign(scored.chosen, scored.odds) if assigner else None
    is_assigned = assigner is not None and not assigner.cardinality.both_have_duplicates
    if assignment and is_assigned:
        # Identical rows that may well be different entities are rivals too.
        rivals = np.where(identical < 0.5, copies, 1)
        clusters = Clusters.singletons(scope.rows, _shared(assignment, scored, rivals, unique))
    else:
        clusters = _agglomerated(scored, scope, spec, unique, progress.part(0.5, 0.9))

    progress.advance(0.95, "Describing the pairs")
    kept = expand(clusters, of_row, identical, inputs.scope, min_score)
    left, right = of_row[kept.pairs.left], of_row[kept.pairs.right]
    outcomes = stacked(
        partitioned(
            "describing", lambda at: scorer.outcomes(left[at], right[at]), slices(len(left), _PAIRS_AT_ONCE)
        )
    )
    same, different = (
        each.contains(kept.pairs.left, kept.pairs.right) for each in (inputs.same, inputs.different)
    )
    score = recalibrated(kept.score, outcomes, same, different)
    warnings = [] if scored.is_identifiable else [NOT_IDENTIFIABLE]
    return Scores(
        left=kept.pairs.left,
        right=kept.pairs.right,
        score=score,
        probability=1 - 1 / (1 + scorer.model.pair_odds(outcomes, left, right, scorer.bins)),
        outcomes=scorer.comparer.in_words(outcomes, spec.columns),
        histogram=None,
        kept_from=kept.kept_from,
        level=0.5 if scored.is_identifiable else None,
        comparisons=plan.comparisons,
        model=serialise.describe(
            scorer.model, scorer.comparer.fields, scorer.bins, inputs.scope.pair_count, scored.estimates
        ),
        warnings=(*warnings, *(note for column in spec.columns for note in date_notes(inputs, column))),
        prepared=row_statistics(scorer, of_row),
        unique=unique,
        satellites=kept.satellites,
        entity=None if is_assigned else kept.entity(inputs.scope),
    )


def _assigner(encoded: Encoded, comparisons: Comparisons, spec: Spec) -> Assigner:
    """Margins count for things, whose names come in families and change."""
    pairs, margins = comparisons.candidates, None
    if name := next((field for field in encoded.fields if field.role == "name"), None):
        margins = Margins.of(
            pairs,
            row_similarity(encoded.fields, name, pairs, comparisons.outcomes[: len(pairs)]),
            encoded.scope.rows,
        )
    return Assigner(pairs, encoded.scope, spec, np.minimum(np.bincount(encoded.of_row), MAX_COPIES), margins)


def _shared(
    assignment: Assignment, scored: PairScores, rivals: np.ndarray, unique: tuple[bool, ...]
) -> Assignment:
    """Return the assignment with partners shared among duplicates, and divided among each row's `rivals`."""
    # Two products or papers in one file that look like duplicates are most often a pair from one series.
    if not scored.scorer.model.layout.is_about_titles:
        assignment = share_partners(assignment, len(rivals), scored.scorer.odds, unique)
    pairs: Pairs = assignment.pairs
    return Assignment(pairs, assignment.probability / np.maximum(rivals[pairs.left], rivals[pairs.right]))


def _agglomerated(
    scored: PairScores, scope: Scope, spec: Spec, unique: tuple[bool, ...], progress: Progress
) -> Clusters:
    masters = scope.sizes[0] if spec.kind == "update" and not spec.merge_master else 0
    nearly_unique = np.zeros(len(unique), bool)
    if len(unique) > 2:
        declared = [spec.has_duplicates_in(source) for source in range(len(unique))]
        nearly_unique = seem_unique(scored.pairs, scored.odds, scope) & ~np.array(declared)

    def of_partition(own: Partition) -> Clusters:
        return agglomerate(
            GroupScorer(scored.scorer.knowing_only(scored.pairs[own.places]), own.rows),
            own.scope,
            own.pairs,
            scored.odds[own.places],
            unique=(True, *unique[1:]) if masters else unique,
            nearly_unique=nearly_unique,
            masters=own.scope.sizes[0] if masters else 0,
        )

    return cluster_by_component(scope, scored.pairs, of_partition, progress)


AUTO = Method(
    name="auto",
    title="Automatic",
    help="Learns from your files how much each column says, and gives every pair a probability.",
    parameters=(PARTNERS,),
    probabilities=True,
    uses_metrics=False,
    reusable=True,
    check=_check,
    columns=choose_columns,
    plan=_plan,
    compare=_compare,
    score=_score,
)
