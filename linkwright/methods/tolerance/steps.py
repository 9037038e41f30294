"""The tolerance method's steps: plan the shards, compare each, and put their results together."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from linkwright.candidates.union import candidate_pairs
from linkwright.compare.by_metric import (
    MetricColumn,
    MetricVectors,
    compare_rows,
    decode,
    encode,
    outcome_table,
    pair_runs,
)
from linkwright.compare.cost import pair_cost
from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.core.scope import Scope
from linkwright.core.scores import LEVEL_SLACK, Histogram, Scores
from linkwright.core.threads import in_turn
from linkwright.errors import InputError
from linkwright.methods.tolerance.cost import SAMPLED_PAIRS, estimate
from linkwright.models.tolerance.counting import MARKED, count_levels
from linkwright.models.tolerance.cutoff import estimate_level
from linkwright.models.tolerance.kept import MAX_KEPT, Kept
from linkwright.models.tolerance.levels import Levels
from linkwright.models.tolerance.tiles import tiles
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# Pairs kept so that the level can be lowered afterwards: this many, or so many for each row if that is more.
KEPT, KEPT_PER_ROW = 100_000, 3
# A tile is at most this many left by right rows. Its counters take 16 MB with 8 to 15 columns.
_TILE = 4096, 8192
_TILE_SECONDS = 0.5
# A shard is long enough to outweigh claiming it, and there are enough for workers to finish together.
_SHARD_SECONDS, _MAX_SHARDS = 2, 128
_NOTHING_STANDS_OUT = (
    "No group of pairs stands out as matches, so nothing was linked. Either there are no duplicates, or "
    "these columns can't tell rows apart. Set a level yourself, or use the automatic method."
)


def plan(inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
    """Plan to compare the pairs that blocking chooses, or with no blocking every pair, tile by tile."""
    scope, cost = inputs.scope, pair_cost(inputs, spec)
    if spec.blocking and all(choice.name != "full" for choice in spec.blocking):
        chosen = candidate_pairs(inputs, spec, progress.part(0, 0.7))
        progress = progress.part(0.7, 1)
        work = {"left": chosen.left, "right": chosen.right}
        comparisons, pieces = len(chosen), len(pair_runs(len(chosen)))
        pair_seconds, seconds = cost.agreeing, (comparisons + SAMPLED_PAIRS) * cost.agreeing
    else:
        everything = estimate(scope, spec, inputs)
        if everything.refusal:
            raise InputError(everything.refusal)
        pair_seconds, seconds = cost.in_grid, everything.seconds
        shrink = min(math.sqrt(_TILE_SECONDS / pair_seconds / math.prod(_TILE)), 1)
        work = {"tiles": tiles(scope, *(math.ceil(side * shrink) for side in _TILE))}
        comparisons, pieces = scope.pair_count, len(work["tiles"])
    for name, pairs in zip(MARKED, (inputs.truth or NO_PAIRS, inputs.unknown), strict=True):
        work |= {f"{name}_left": pairs.left, f"{name}_right": pairs.right}

    shards = min(round(comparisons * pair_seconds / _SHARD_SECONDS), _MAX_SHARDS, pieces // 2)
    room = min(max(KEPT, KEPT_PER_ROW * scope.rows), MAX_KEPT)
    facts = {"room": room, "truth": inputs.truth is not None, "seconds": seconds}
    return Plan(max(shards, 1), comparisons, encode(inputs, spec, progress) | work, facts)


def compare(spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
    columns, levels = decode(plan.arrays, spec), Levels.of(spec)
    kept = Kept(len(levels), plan.facts["room"], levels.rank_reaching(spec.level))
    marked = count_levels(columns, levels, plan, slice(shard, None, plan.shards), kept, progress)
    return ShardOutput(
        {"counts": kept.counts, "marked": marked, "found": kept.pairs(), "floor": np.array([kept.floor])},
        _histogram(levels, plan, kept.counts, marked),
    )


def score(inputs: Inputs, spec: Spec, plan: Plan, parts: Iterable[ShardOutput], progress: Progress) -> Scores:
    columns, levels, scope = decode(plan.arrays, spec), Levels.of(spec), inputs.scope
    kept = Kept(len(levels), plan.facts["room"], levels.rank_reaching(spec.level))
    marked = np.zeros((len(MARKED), len(levels)), np.int64)
    for part in parts:
        kept.count(part.arrays["counts"], int(part.arrays["floor"][0]))
        kept.add(part.arrays["found"])
        marked += part.arrays["marked"]
    histogram = _histogram(levels, plan, kept.counts, marked)
    if spec.level is not None:
        _refuse_too_many(levels, kept, levels.rank_reaching(spec.level))
    left, right, scores, outcomes = _described(columns, levels, kept, progress.part(0, 0.5))

    level = None
    if plan.comparisons:
        drawn = _random_pairs(scope)
        sample = _compare_pairs(columns, *drawn, progress.part(0.5, 0.5))
        counts = kept.counts.astype(float)
        if "left" in plan.arrays:
            # Blocking cuts into the slope of non-matches and leaves false valleys. The sample fills them in.
            unseen = ~Pairs(plan.arrays["left"], plan.arrays["right"]).contains(*drawn)
            counts += levels.count(levels.ranks_of(sample)[unseen]) * scope.pair_count / len(unseen)
        filled = Histogram(levels.values[counts > 0], counts[counts > 0])
        level = estimate_level(filled, scores, outcomes, sample.outcomes, levels, scope)

    uses_estimate, rank = spec.level is None and inputs.truth is None, levels.rank_reaching(level)
    if uses_estimate and rank < kept.floor:  # The links were not all kept, so they are found again.
        _refuse_too_many(levels, kept, rank)
        kept = Kept(len(levels), plan.facts["room"], rank)
        count_levels(columns, levels, plan, slice(None), kept, progress.part(0.5, 0.9))
        left, right, scores, outcomes = _described(columns, levels, kept, progress.part(0.9, 1))
    dropped = levels.values[: kept.floor][kept.counts[: kept.floor] > 0]
    return Scores(
        left=left,
        right=right,
        score=scores,
        outcomes=outcome_table(outcomes, spec.columns),
        histogram=histogram,
        kept_from=float(dropped[-1] + 2 * LEVEL_SLACK) if len(dropped) else 0.0,
        level=level,
        comparisons=plan.comparisons,
        warnings=(_NOTHING_STANDS_OUT,) if uses_estimate and level is None else (),
        unique=tuple(spec.is_unique(source) for source in range(len(scope.sizes))),
    )


def _refuse_too_many(levels: Levels, kept: Kept, rank: int) -> None:
    if (pairs := kept.counts[rank:].sum()) > MAX_KEPT:
        raise InputError(
            f"{pairs:,} pairs reach level {levels.values[rank]:.4g}, and a job can keep at most "
            f"{MAX_KEPT:,}. Set a higher level, compare more columns, or use the automatic method."
        )


def _described(
    columns: Sequence[MetricColumn], levels: Levels, kept: Kept, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the kept pairs in order: left rows, right rows, levels and each column's outcome."""
    found = kept.pairs()
    left, right, ranks = found[np.argsort(pair_keys(found[:, 0], found[:, 1]))].T.copy()
    outcomes = in_turn(
        lambda run: compare_rows(columns, left[run], right[run]).outcomes,
        pair_runs(len(left)),
        lambda done: progress.advance(done, "Noting how each column compared"),
    )
    return left, right, levels.values[ranks], np.concatenate(list(outcomes))


def _compare_pairs(
    columns: Sequence[MetricColumn], left: np.ndarray, right: np.ndarray, progress: Progress
) -> MetricVectors:
    """Run `compare_rows` on another thread, so that this one can notice that the job was cancelled."""
    (vectors,) = in_turn(
        lambda pairs: compare_rows(columns, *pairs),
        [(left, right)],
        lambda done: progress.advance(done, "Choosing the level"),
    )
    return vectors


def _random_pairs(scope: Scope) -> tuple[np.ndarray, np.ndarray]:
    """Return random pairs of different rows, from across the sources if there are several."""
    draw, size = np.random.default_rng(0).integers, min(scope.pair_count, SAMPLED_PAIRS)
    if len(scope.sizes) == 1:
        first = draw(scope.rows, size=size)
        return first, (first + draw(1, scope.rows, size)) % scope.rows
    # Each source's rows are paired with those of all later sources, in proportion to those pairs.
    pair_counts = np.array(scope.sizes) * (scope.rows - scope.starts[1:])
    left, right = [], []
    for source, count in enumerate(pair_counts[:-1]):
        rows, wanted = scope.rows_of(source), math.ceil(size * (count / pair_counts.sum()))
        left.append(draw(rows.start, rows.stop, wanted))
        right.append(draw(rows.stop, scope.rows, wanted))
    return np.concatenate(left), np.concatenate(right)


def _histogram(levels: Levels, plan: Plan, counts: np.ndarray, marked: np.ndarray) -> Histogram:
    """Return the histogram of the compared pairs, without those that the truth can't judge."""
    occurs, (true, unknown) = counts > 0, marked
    true_pairs = true[occurs] if plan.facts["truth"] else None
    return Histogram(levels.values[occurs], (counts - unknown)[occurs], true_pairs)
