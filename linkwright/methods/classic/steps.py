"""The steps that the classic methods share: choose pairs, compare them, and let a model judge."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from linkwright.candidates.random_pairs import Candidates
from linkwright.candidates.union import candidate_pairs, pooled
from linkwright.compare.by_metric import (
    compare_rows,
    compared_columns,
    decode,
    encode,
    outcome_table,
    pair_runs,
)
from linkwright.compare.cost import pair_cost
from linkwright.core.artifacts import Arrays, Plan, ShardOutput
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scores import Scores
from linkwright.core.threads import in_turn
from linkwright.decide.thresholds import DOUBTFUL_FROM
from linkwright.methods.classic.patterns import as_bytes, outcomes_of
from linkwright.methods.method import Method
from linkwright.progress import Progress
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_SHARD_PAIRS = 1_000_000  # A few seconds of one core.
_LEAST_KEPT = 0.01
# Unlikely pairs are kept up to this many, or so many for each row if that is more.
_ROOM, _ROOM_PER_ROW = 100_000, 3


@dataclass(frozen=True)
class Compared:
    """A job's pairs and how they compared."""

    inputs: Inputs
    spec: Spec
    arrays: Arrays  # The plan's.
    codes: np.ndarray  # `as_bytes` of the pairs, and then of the sample of the pairs left out.

    @property
    def settings(self) -> dict[str, Any]:
        return self.spec.method.parameters

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.arrays["left"], self.arrays["right"])[: len(self.codes) - len(self.sample_weights)]

    @property
    def sample_weights(self) -> np.ndarray:
        return self.arrays["sample_weights"]


@dataclass(frozen=True)
class Judged:
    """A model's view of the compared pairs. The other fields are those of `Scores`."""

    chance: np.ndarray
    level: float | None = 0.5
    model: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    held_out: np.ndarray | None = None
    questions: np.ndarray | None = None
    calibrated: bool = True


def classic(
    judge: Callable[[Compared], Judged],
    *,
    graded: bool = True,
    sampled: bool = False,
    candidates: Callable[[Inputs, Spec, Progress], Pairs] = candidate_pairs,
    **declared: Any,
) -> Method:
    """A method that decides by `judge`.

    A `graded` one sees similarities, and a `sampled` one also a weighted sample of the pairs not compared.
    """
    return Method(
        advanced=True,
        probabilities=True,
        uses_metrics=True,
        columns=compared_columns,
        plan=partial(_plan, candidates, sampled),
        compare=partial(_compare, graded),
        score=partial(_score, judge),
        **declared,
    )


def _plan(
    candidates: Callable[[Inputs, Spec, Progress], Pairs],
    sampled: bool,
    inputs: Inputs,
    spec: Spec,
    progress: Progress,
) -> Plan:
    pairs = candidates(inputs, spec, progress.part(0, 0.7))
    for labelled in (inputs.same, inputs.different):
        if len(labelled):
            pairs = pooled(pairs, labelled[inputs.scope.contains(labelled.left, labelled.right)])
    others, weights = _sample(inputs, spec, pairs) if sampled else (NO_PAIRS, np.empty(0))
    work = {"left": np.r_[pairs.left, others.left], "right": np.r_[pairs.right, others.right]}
    arrays = encode(inputs, spec, progress.part(0.7, 1)) | work | {"sample_weights": weights}
    comparisons = len(work["left"])
    shards = max(-(-comparisons // _SHARD_PAIRS), 1)
    return Plan(shards, comparisons, arrays, {"seconds": comparisons * pair_cost(inputs, spec).alone})


def _sample(inputs: Inputs, spec: Spec, pairs: Pairs) -> tuple[Pairs, np.ndarray]:
    """Drawn from each file's rows in the order of their content, so that shuffling a file changes nothing."""
    rank = content_order(fingerprints(inputs, spec), inputs, spec)
    row_at = np.lexsort((rank, inputs.scope.source)).astype(np.int32)
    place = np.argsort(row_at)
    drawn = Candidates.with_sample(Pairs.of(place[pairs.left], place[pairs.right]), inputs.scope)
    return Pairs(row_at[drawn.sample.left], row_at[drawn.sample.right]), drawn.sample_weights


def _compare(graded: bool, spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
    columns, own = decode(plan.arrays, spec), slice(shard * _SHARD_PAIRS, (shard + 1) * _SHARD_PAIRS)
    left, right = plan.arrays["left"][own], plan.arrays["right"][own]
    runs = in_turn(
        lambda run: as_bytes(compare_rows(columns, left[run], right[run], graded=graded)),
        pair_runs(len(left)),
        lambda done: progress.advance(done, "Comparing pairs"),
    )
    return ShardOutput({"codes": np.concatenate(list(runs))})


def _score(
    judge: Callable[[Compared], Judged],
    inputs: Inputs,
    spec: Spec,
    plan: Plan,
    parts: Iterable[ShardOutput],
    progress: Progress,
) -> Scores:
    compared = Compared(inputs, spec, plan.arrays, np.concatenate([part.arrays["codes"] for part in parts]))
    progress.advance(0.1, "Judging pairs")
    judged = judge(compared)
    progress.advance(0.9, "Judging pairs")
    kept_from = _kept_from(judged.chance, inputs.scope.rows, spec.level)
    keep = judged.chance >= kept_from
    if judged.questions is not None:
        keep[judged.questions] = True
    kept = np.flatnonzero(keep)
    return Scores(
        left=compared.pairs.left[kept],
        right=compared.pairs.right[kept],
        score=judged.chance[kept],
        outcomes=outcome_table(outcomes_of(compared.codes[kept]), spec.columns),
        histogram=None,
        kept_from=kept_from,
        level=judged.level,
        comparisons=plan.comparisons,
        model=judged.model,
        warnings=judged.warnings,
        held_out=judged.held_out,
        questions=None if judged.questions is None else np.searchsorted(kept, judged.questions),
        calibrated=judged.calibrated,
    )


def _kept_from(chance: np.ndarray, rows: int, wanted: float | None) -> float:
    """A model with few labels may doubt every pair a little. Only those worth a review are then kept."""
    unlikely = np.count_nonzero((chance >= _LEAST_KEPT) & (chance < DOUBTFUL_FROM))
    least = DOUBTFUL_FROM if unlikely > max(_ROOM, _ROOM_PER_ROW * rows) else _LEAST_KEPT
    return least if wanted is None else min(least, wanted)
