"""Running a classic method's stages: blocker, comparer, scorer and assigner.

Their clusterer is the one that the spec's `grouping` names. It runs in `pipeline.finalise`, so that a new
cut-off or a reviewer's decision needs no new scores.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from linkwright.assign.assigner import PARTNERS as MEASURED_PARTNERS
from linkwright.assign.assigner import Assigner, unique_sources
from linkwright.candidates.random_pairs import RANDOM_PAIRS, Candidates
from linkwright.candidates.union import candidate_pairs, pooled
from linkwright.compare.by_metric import pair_runs
from linkwright.compare.shards import pairs_of_shard, shard_count
from linkwright.compare.vectors import ByLevels, VectorComparer
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scores import DOUBTFUL_FROM, Scores
from linkwright.core.threads import in_turn
from linkwright.declarations import Parameter
from linkwright.methods.method import Method
from linkwright.models.classic.scorer import ComparedPairs, Scorer
from linkwright.progress import Progress
from linkwright.rules.candidates import JobRules
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

COMPARISON = Parameter(
    "comparison",
    str,
    "metrics",
    "How cells are compared: by the metric that you choose, or by the automatic method's levels.",
    choices=("metrics", "levels"),
)
PARTNERS = replace(MEASURED_PARTNERS, default="many-to-many")

_MIN_KEPT_SCORE = 0.01
# Unlikely pairs are kept up to this many, or so many for each row if that is more.
_MAX_UNLIKELY, _MAX_UNLIKELY_PER_ROW = 100_000, 3
_MAX_PROBABILITY = 1 - 1e-9  # A tree gives exactly 1, and rivals are weighed by their finite odds.


@dataclass(frozen=True, kw_only=True)
class Stages:
    blocker: Callable[[Inputs, Spec, Progress], Pairs] = candidate_pairs
    comparer: VectorComparer  # Where the method takes `COMPARISON`, that may replace it.
    scorer: Scorer
    assigner: type[Assigner] | None = None  # With one, the method takes `PARTNERS`.

    def method(self, name: str, title: str, help: str, *parameters: Parameter) -> Method:
        return Method(
            name=name,
            title=title,
            help=help,
            parameters=(*parameters, PARTNERS) if self.assigner else parameters,
            advanced=True,
            probabilities=True,
            uses_metrics=True,
            reusable=self.scorer.reusable,
            supervised=self.scorer.is_supervised,
            columns=lambda inputs, spec: self._comparer_of(spec).columns(inputs, spec),
            check=self._check,
            plan=self._plan,
            compare=self._compare,
            score=self._score,
        )

    def _comparer_of(self, spec: Spec) -> VectorComparer:
        """A saved model compares as it was trained to."""
        method = spec.model.method if spec.model else spec.method
        return ByLevels() if method.parameters.get(COMPARISON.name) == "levels" else self.comparer

    def _check(self, inputs: Inputs, spec: Spec) -> None:
        self.scorer.check(inputs, spec, lambda: self._comparer_of(spec).names(inputs, spec))

    def _plan(self, inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
        """Sources → Candidates and Encoded."""
        pairs = self.blocker(inputs, spec, progress.part(0, 0.7))
        for labelled in (inputs.same, inputs.different):
            if len(labelled):
                pairs = pooled(pairs, labelled[inputs.scope.contains(labelled.left, labelled.right)])
        count = min(len(pairs) + RANDOM_PAIRS * self.scorer.needs_sample, inputs.scope.pair_count)
        arrays, facts = self._comparer_of(spec).encode(inputs, spec, count, progress.part(0.7, 1))
        if self.scorer.needs_sample:
            candidates = _with_sample(inputs, spec, pairs, self.scorer.strata(arrays, facts))
        else:
            candidates = Candidates(pairs, NO_PAIRS, np.empty(0))
        count = len(pairs) + len(candidates.sample)
        return Plan(shard_count(count), count, arrays | candidates.arrays, facts)

    def _compare(self, spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
        """Candidates → Comparisons, for one shard."""
        compare_rows = self._comparer_of(spec).prepare(spec, plan)
        left, right = pairs_of_shard(plan, shard)
        runs = in_turn(
            lambda run: compare_rows(left[run], right[run]),
            pair_runs(len(left)),
            lambda done: progress.advance(done, "Comparing pairs"),
        )
        return ShardOutput({"codes": np.concatenate(list(runs))})

    def _score(
        self, inputs: Inputs, spec: Spec, plan: Plan, parts: Iterable[ShardOutput], progress: Progress
    ) -> Scores:
        """Comparisons → PairScores → Assignment."""
        comparer, arrays = self._comparer_of(spec), plan.arrays
        codes = np.concatenate([part.arrays["codes"] for part in parts])
        pairs = Pairs(arrays["left"], arrays["right"])[: len(codes) - len(arrays["sample_weights"])]
        progress.advance(0.1, "Judging pairs")
        names = plan.facts["names"]
        compared = ComparedPairs(
            inputs, spec, pairs, codes, arrays["sample_weights"], names, arrays, plan.facts
        )
        scored = self.scorer.score(compared, progress.part(0.1, 0.9))
        progress.advance(0.9, "Judging pairs")
        assigned = None if scored.level is None else self._assign(pairs, scored.probability, inputs, spec)
        score = scored.probability if assigned is None else assigned

        kept_from = _kept_from(score, inputs.scope.rows, spec.level)
        is_kept = score >= kept_from
        if scored.questions is not None:
            is_kept[scored.questions] = True
        kept = np.flatnonzero(is_kept)
        return Scores(
            left=pairs.left[kept],
            right=pairs.right[kept],
            score=score[kept],
            probability=None if assigned is None else scored.probability[kept],
            outcomes=comparer.in_words(spec, plan, pairs[kept], codes[kept]),
            histogram=None,
            kept_from=kept_from,
            level=scored.level,
            comparisons=plan.comparisons,
            model=scored.model,
            warnings=scored.warnings,
            unique=(True, True) if self.scorer.one_to_one else unique_sources(spec, inputs.scope),
            held_out=scored.held_out,
            questions=None if scored.questions is None else np.searchsorted(kept, scored.questions),
            calibrated=scored.calibrated,
            draws=scored.draws,
        )

    def _assign(self, pairs: Pairs, probability: np.ndarray, inputs: Inputs, spec: Spec) -> np.ndarray | None:
        """Return each pair's probability once its rivals have had their share, or None if none compete."""
        scope = inputs.scope
        if self.assigner is None or not scope.is_bipartite:
            return None
        if spec.method.parameters[PARTNERS.name] == "many-to-many" and not any(unique_sources(spec, scope)):
            return None
        bounded = np.minimum(probability, _MAX_PROBABILITY)
        assigner = self.assigner(pairs, scope, spec, np.ones(scope.rows, np.int64))
        odds = JobRules.of(inputs, spec).ruled_odds(pairs, bounded / (1 - bounded))
        return assigner.assign(np.arange(len(pairs)), odds).probability


def in_content_order(inputs: Inputs, spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows by source and then by content, and each row's place in that order."""
    rank = content_order(fingerprints(inputs, spec), inputs, spec)
    rows = np.lexsort((rank, inputs.scope.source)).astype(np.int32)
    return rows, np.argsort(rows).astype(np.int32)


def _with_sample(inputs: Inputs, spec: Spec, pairs: Pairs, strata: list[np.ndarray]) -> Candidates:
    """Add a sample of the other pairs. It is drawn by the rows' content, so their order changes nothing."""
    row_at, place = in_content_order(inputs, spec)
    ordered = Pairs.of(place[pairs.left], place[pairs.right])
    drawn = Candidates.with_sample(ordered, inputs.scope, [codes[row_at] for codes in strata])
    sample = Pairs(row_at[drawn.sample.left], row_at[drawn.sample.right])
    return Candidates(pairs, sample, drawn.sample_weights)


def _kept_from(score: np.ndarray, rows: int, level: float | None) -> float:
    """Return the lowest score to keep. A model with few labels may give every pair a small probability."""
    unlikely = np.count_nonzero((score >= _MIN_KEPT_SCORE) & (score < DOUBTFUL_FROM))
    has_room = unlikely <= max(_MAX_UNLIKELY, _MAX_UNLIKELY_PER_ROW * rows)
    lowest = _MIN_KEPT_SCORE if has_room else DOUBTFUL_FROM
    return lowest if level is None else min(lowest, level)
