"""The three ways to choose a level from what a right link earns and a wrong one costs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.tables.table import Table

Stats: TypeAlias = Mapping[str, Any] | pa.Table  # Column name to numbers, as in `stats.csv`.
_NEEDED = ("level", "true_positives", "false_positives", "total_matches", "total_non_matches")


@dataclass(frozen=True)
class Line:
    """y = slope × (x − x₀) + y₀, through the best point."""

    slope: float | None  # None: upright, as a right link earns nothing.
    x: float
    y: float


@dataclass(frozen=True)
class BestLevel:
    level: float | None  # None: link nothing.
    profit: float  # What linking from that level really earns.
    line: Line | None = None


def best_levels(stats: Stats, penalty: float, reward: float) -> dict[str, BestLevel]:
    """Return the choices of `per_link`, `rates` and `counts`. Of levels that tie, the highest wins.

    The line of `rates` lies on the ROC curve, and that of `counts` on true against false positives.
    """
    levels, right, wrong, all_matches, all_non_matches = (np.asarray(stats[name], float) for name in _NEEDED)
    matches, non_matches = float(all_matches[0]), float(all_non_matches[0])
    earned = reward * right - penalty * wrong
    top = np.lexsort((levels, earned))[-1]
    # a × specificity + b × sensitivity is this over P × N, plus a constant: `rates` and `counts` agree.
    at = np.lexsort((levels, reward * non_matches * right - penalty * matches * wrong))[-1]
    level, profit, x, y = float(levels[at]), float(earned[at]), float(wrong[at]), float(right[at])
    on_rates = Line(penalty / reward if reward else None, x / (non_matches or 1), y / (matches or 1))
    on_counts = Line(penalty * matches / (reward * non_matches) if reward * non_matches else None, x, y)
    per_link = BestLevel(float(levels[top]), float(earned[top])) if earned[top] > 0 else BestLevel(None, 0)
    return {
        "per_link": per_link,
        "rates": BestLevel(level, profit, on_rates),
        "counts": BestLevel(level, profit, on_counts),
    }


def read_stats(table: Table) -> Stats:
    """Return the numbers that profit needs, from a `stats.csv`."""
    if not table.find("true_positives"):
        raise InputError(
            f"{table.name} has no true_positives column. Profit needs the stats of a job with truth."
        )
    if not len(table):
        raise InputError(f"{table.name} has no levels.")
    stats = {name: np.full(len(table), np.nan) for name in _NEEDED}
    for name, numbers in stats.items():
        for row, cell in enumerate(table.column(name).to_pylist()):
            with suppress(ValueError):
                numbers[row] = float(cell)
            if not 0 <= numbers[row] < np.inf:
                raise InputError(
                    f"{table.name}, row {row + 1}: {name} must be a number from 0 up, not {cell!r}."
                )
    return stats
