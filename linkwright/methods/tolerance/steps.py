"""The tolerance method's steps: plan the shards, compare each, and put their results together."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from linkwright.candidates.union import candidate_pairs
from linkwright.compare.by_metric import (
    MetricColumn,
    Vectors,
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
from linkwright.core.scores import Histogram, Scores
from linkwright.core.threads import in_turn
from linkwright.errors import InputError
from linkwright.evaluate.stats import LEVEL_SLACK
from linkwright.methods.tolerance.cost import estimate
from linkwright.methods.tolerance.cutoff import estimate_level
from linkwright.methods.tolerance.kept import MOST_KEPT, Kept
from linkwright.methods.tolerance.levels import Levels
from linkwright.methods.tolerance.tiles import Tile, tiles
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# Pairs kept so that the level can be lowered afterwards: this many, or so many for each row if that is more.
KEPT, KEPT_PER_ROW = 100_000, 3
# A tile is at most this many left by right rows. Its counters take 16 MB with 8 to 15 columns.
_TILE = 4096, 8192
_TILE_SECONDS = 0.5
# A shard is long enough to outweigh claiming it, and there are enough for workers to finish together.
_SHARD_SECONDS, _MOST_SHARDS = 2, 128
_SAMPLE = 10_000  # Random pairs that show how often each column agrees by luck.
_NOTHING_STANDS_OUT = (
    "No group of pairs stands out as matches, so nothing was linked. Either there are no duplicates, or "
    "these columns can't tell rows apart. Set a level yourself, or use the automatic method."
)


def plan(inputs: Inputs, spec: Spec, progress: Progress) -> Plan:
    scope = inputs.scope
    cost = pair_cost(inputs, spec)
    truth = inputs.truth or NO_PAIRS
    if spec.blocking and all(choice.name != "full" for choice in spec.blocking):
        chosen = candidate_pairs(inputs, spec, progress.part(0, 0.7))
        progress = progress.part(0.7, 1)
        truth = truth[chosen.contains(truth.left, truth.right)]
        work = {"left": chosen.left, "right": chosen.right}
        comparisons, pieces = len(chosen), len(pair_runs(len(chosen)))
        pair_seconds = cost.alone
        seconds = (comparisons + _SAMPLE) * pair_seconds
    else:
        everything = estimate(scope, spec, inputs)
        pair_seconds, seconds = cost.in_grid, everything.seconds
        if everything.refusal:
            raise InputError(everything.refusal)
        shrink = min(math.sqrt(_TILE_SECONDS / pair_seconds / math.prod(_TILE)), 1)
        work = {"tiles": tiles(scope, *(math.ceil(side * shrink) for side in _TILE))}
        comparisons, pieces = scope.pair_count, len(work["tiles"])
    shards = max(min(round(comparisons * pair_seconds / _SHARD_SECONDS), _MOST_SHARDS, pieces // 2), 1)
    arrays = encode(inputs, spec, progress) | work | {"true_left": truth.left, "true_right": truth.right}
    room = min(max(KEPT, KEPT_PER_ROW * scope.rows), MOST_KEPT)
    facts = {"room": room, "truth": inputs.truth is not None, "seconds": seconds}
    return Plan(shards, comparisons, arrays, facts)


def compare(spec: Spec, plan: Plan, shard: int, progress: Progress) -> ShardOutput:
    columns, levels = decode(plan.arrays, spec), Levels.of(spec)
    kept = Kept(len(levels), plan.facts["room"], _rank(levels, spec.level))
    true_counts = _compare_share(columns, levels, plan, slice(shard, None, plan.shards), kept, progress)
    return ShardOutput(
        {"counts": kept.counts, "true": true_counts, "found": kept.pairs(), "floor": np.array([kept.floor])},
        _histogram(levels, plan, kept.counts, true_counts),
    )


def score(inputs: Inputs, spec: Spec, plan: Plan, parts: Iterable[ShardOutput], progress: Progress) -> Scores:
    columns, levels = decode(plan.arrays, spec), Levels.of(spec)
    kept = Kept(len(levels), plan.facts["room"], _rank(levels, spec.level))
    true_counts = np.zeros(len(levels), np.int64)
    for part in parts:
        kept.count(part.arrays["counts"], int(part.arrays["floor"][0]))
        kept.add(part.arrays["found"])
        true_counts += part.arrays["true"]
    histogram = _histogram(levels, plan, kept.counts, true_counts)
    if len(inputs.unknown):
        unknown_counts = _count_unknown(columns, levels, plan, inputs.unknown, progress.part(0, 0))
        histogram = replace(histogram, pairs=histogram.pairs - unknown_counts[kept.counts > 0])
    if spec.level is not None:
        _refuse_too_many(levels, kept, _rank(levels, spec.level))
    left, right, scores, outcomes = _described(columns, levels, kept, progress.part(0, 0.5))
    scope, level = inputs.scope, None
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
    relied_on = spec.level is None and inputs.truth is None
    if relied_on and level is not None and (rank := _rank(levels, level)) < kept.floor:
        _refuse_too_many(levels, kept, rank)
        kept = Kept(len(levels), plan.facts["room"], rank)
        _compare_share(columns, levels, plan, slice(None), kept, progress.part(0.5, 0.9))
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
        warnings=(_NOTHING_STANDS_OUT,) if relied_on and level is None else (),
    )


def _rank(levels: Levels, level: float | None) -> int:
    """The lowest rank that reaches a level, or one above them all."""
    return len(levels) if level is None else int(levels.values.searchsorted(level - LEVEL_SLACK))


def _refuse_too_many(levels: Levels, kept: Kept, rank: int) -> None:
    if (pairs := kept.counts[rank:].sum()) > MOST_KEPT:
        raise InputError(
            f"{pairs:,} pairs reach level {levels.values[rank]:.4g}, and a job can keep at most "
            f"{MOST_KEPT:,}. Set a higher level, compare more columns, or use the automatic method."
        )


def _described(
    columns: Sequence[MetricColumn], levels: Levels, kept: Kept, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The kept pairs in order: left rows, right rows, levels and each column's outcome."""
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
) -> Vectors:
    """`compare_rows` on another thread, so that this one can notice that the job was cancelled."""
    (vectors,) = in_turn(
        lambda pairs: compare_rows(columns, *pairs),
        [(left, right)],
        lambda done: progress.advance(done, "Choosing the level"),
    )
    return vectors


def _count_unknown(
    columns: Sequence[MetricColumn], levels: Levels, plan: Plan, unknown: Pairs, progress: Progress
) -> np.ndarray:
    """How many of the compared pairs that the truth can't judge stand at each rank. They are not scored."""
    if "left" in plan.arrays:
        unknown = unknown[
            Pairs(plan.arrays["left"], plan.arrays["right"]).contains(unknown.left, unknown.right)
        ]
    counts = in_turn(
        lambda run: levels.count(
            levels.ranks_of(compare_rows(columns, unknown.left[run], unknown.right[run]))
        ),
        pair_runs(len(unknown)),
        lambda done: progress.advance(done, "Comparing pairs"),
    )
    return sum(counts, np.zeros(len(levels), np.int64))


def _random_pairs(scope: Scope) -> tuple[np.ndarray, np.ndarray]:
    """Return random pairs of different rows, from across the sources if there are several."""
    draw, size = np.random.default_rng(0).integers, min(scope.pair_count, _SAMPLE)
    if len(scope.sizes) == 1:
        rows = draw(scope.rows, size=size)
        return rows, (rows + draw(1, scope.rows, size)) % scope.rows
    # Each source's rows are paired with those of all later sources, in proportion to those pairs.
    pair_counts = np.array(scope.sizes) * (scope.rows - scope.starts[1:])
    left, right = [], []
    for source, count in enumerate(pair_counts[:-1]):
        rows, wanted = scope.rows_of(source), math.ceil(size * (count / pair_counts.sum()))
        left.append(draw(rows.start, rows.stop, wanted))
        right.append(draw(rows.stop, scope.rows, wanted))
    return np.concatenate(left), np.concatenate(right)


def _histogram(levels: Levels, plan: Plan, counts: np.ndarray, true_counts: np.ndarray) -> Histogram:
    occurs = counts > 0
    return Histogram(
        levels.values[occurs], counts[occurs], true_counts[occurs] if plan.facts["truth"] else None
    )


def _compare_share(
    columns: Sequence[MetricColumn], levels: Levels, plan: Plan, share: slice, kept: Kept, progress: Progress
) -> np.ndarray:
    """Compare a share of the plan's tiles or candidates into `kept`. Returns its true pairs at each rank."""
    truth = Pairs(plan.arrays["true_left"], plan.arrays["true_right"])

    def in_tile(rectangle: np.ndarray) -> np.ndarray:
        tile = Tile.compare(columns, levels, rectangle)
        room = plan.facts["room"]
        counts, found = tile.read(kept.floor, room)
        floor = kept.count(counts)
        if len(found) == room:
            _, found = tile.read(floor, int(counts[floor:].sum()))
        kept.add(found)
        top, bottom, first, last = rectangle
        true = truth[slice(*truth.left.searchsorted([top, bottom]))]
        true = true[(true.right >= first) & (true.right < last)]
        return levels.count(levels.ranks_of(compare_rows(columns, true.left, true.right)))

    def among_candidates(run: slice) -> np.ndarray:
        left, right = plan.arrays["left"][run], plan.arrays["right"][run]
        ranks = levels.ranks_of(compare_rows(columns, left, right))
        kept.count(levels.count(ranks))
        kept.add(np.column_stack([left, right, ranks]))
        return levels.count(ranks[truth.contains(left, right)])

    def report(done: float) -> None:
        progress.advance(done, "Comparing pairs")

    if "tiles" in plan.arrays:
        true_counts = in_turn(in_tile, list(plan.arrays["tiles"][share]), report)
    else:
        true_counts = in_turn(among_candidates, pair_runs(plan.comparisons)[share], report)
    return sum(true_counts, np.zeros(len(levels), np.int64))
