"""How long a tolerance job will take, and when it is too large to start."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkwright.metrics.vectors import metric_of
from linkwright.pairs import Scope
from linkwright.spec import Spec

# All pairs of two files of 316,000 rows. Past this, choosing pairs is always the better job to run.
MOST_COMPARISONS = 10**11
MOST_SECONDS = 12 * 3600
# The mean length of a cell in the files on which `Metric.nanoseconds` was measured.
_TYPICAL_LENGTH = 10


@dataclass(frozen=True)
class Estimate:
    comparisons: int
    seconds: float  # On one core. Good to a factor of a few: it depends on the values and the machine.

    @property
    def refusal(self) -> str | None:
        """Why the job may not start and what to do instead, or None if it may."""
        if self.comparisons <= MOST_COMPARISONS and self.seconds <= MOST_SECONDS:
            return None
        return (
            f"This job would compare {self.comparisons:,} pairs of rows, about {self.seconds / 3600:,.1f} "
            f"hours of work for one core. The limits are {MOST_COMPARISONS:,} pairs and "
            f"{MOST_SECONDS // 3600} hours. Use the automatic method, or choose which pairs to compare "
            "(blocking), so that only likely pairs are compared."
        )


def estimate(scope: Scope, spec: Spec, lengths: Sequence[float] | None = None) -> Estimate:
    """The cost of comparing every pair in scope on the spec's columns, without reading any row.

    `lengths` are the columns' mean cell lengths, where known. Blocking is not taken into account.
    """
    nanoseconds = 0.0
    for column, length in zip(spec.columns, lengths or [0] * len(spec.columns), strict=True):
        metric, _ = metric_of(column, spec)
        nanoseconds += metric.nanoseconds * max(length / _TYPICAL_LENGTH, 1) ** metric.growth
    return Estimate(scope.pair_count, scope.pair_count * nanoseconds / 1e9)
