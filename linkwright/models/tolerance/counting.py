"""Counting the pairs at each level, over a plan's tiles or over its list of candidates."""

from collections.abc import Sequence

import numpy as np

from linkwright.compare.by_metric import MetricColumn, compare_rows, pair_runs
from linkwright.core.artifacts import Plan
from linkwright.core.pairs import Pairs
from linkwright.core.threads import in_turn
from linkwright.models.tolerance.kept import Kept
from linkwright.models.tolerance.levels import Levels
from linkwright.models.tolerance.tiles import Tile
from linkwright.progress import Progress

# The pairs that are counted apart: the true ones, and those that the truth can't judge.
MARKED = ("true", "unknown")


def count_levels(
    columns: Sequence[MetricColumn], levels: Levels, plan: Plan, share: slice, kept: Kept, progress: Progress
) -> np.ndarray:
    """Compare a share of the plan's tiles or candidates, and count and offer their pairs to `kept`.

    Return how many of them are `MARKED` in each way, of shape (2, ranks).
    """
    marked = [Pairs(plan.arrays[f"{name}_left"], plan.arrays[f"{name}_right"]) for name in MARKED]

    def ranks_of(pairs: Pairs) -> np.ndarray:
        return levels.ranks_of(compare_rows(columns, pairs.left, pairs.right))

    def in_tile(rectangle: np.ndarray) -> np.ndarray:
        tile = Tile.compare(columns, levels, rectangle)
        room = plan.facts["room"]
        counts, found = tile.read(kept.floor, room)
        floor = kept.count(counts)
        if len(found) == room:  # Some were cut off. Now that the floor is known, there is room for all.
            _, found = tile.read(floor, int(counts[floor:].sum()))
        kept.add(found)
        return np.array([levels.count(ranks_of(_inside(pairs, rectangle))) for pairs in marked])

    def among_candidates(run: slice) -> np.ndarray:
        left, right = plan.arrays["left"][run], plan.arrays["right"][run]
        ranks = ranks_of(Pairs(left, right))
        kept.count(levels.count(ranks))
        kept.add(np.column_stack([left, right, ranks]))
        return np.array([levels.count(ranks[pairs.contains(left, right)]) for pairs in marked])

    def report(done: float) -> None:
        progress.advance(done, "Comparing pairs")

    if "tiles" in plan.arrays:
        counts = in_turn(in_tile, list(plan.arrays["tiles"][share]), report)
    else:
        counts = in_turn(among_candidates, pair_runs(plan.comparisons)[share], report)
    return sum(counts, np.zeros((len(MARKED), len(levels)), np.int64))


def _inside(pairs: Pairs, rectangle: np.ndarray) -> Pairs:
    top, bottom, first, last = rectangle
    start, end = pairs.left.searchsorted([top, bottom])
    pairs = pairs[start:end]
    return pairs[(pairs.right >= first) & (pairs.right < last)]
