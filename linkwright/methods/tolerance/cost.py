"""How long a tolerance job will take, and when it is too large to start."""

from dataclasses import dataclass

from linkwright.compare.cost import pair_cost
from linkwright.core.scope import Scope
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# All pairs of two files of 316,000 rows. Past this, choosing pairs is always the better job to run.
MAX_COMPARISONS = 10**11
MAX_SECONDS = 12 * 3600
# About so many pairs are kept, and compared again one by one to note how each column compared.
_DESCRIBED_PAIRS = 100_000
SAMPLED_PAIRS = 10_000  # Random pairs that show how often each column agrees in non-matches.


@dataclass(frozen=True)
class Estimate:
    comparisons: int
    seconds: float  # On one core. Usually within a factor of 2 on the benchmarks' machine.

    @property
    def refusal(self) -> str | None:
        """Why the job may not start and what to do instead, or None if it may."""
        if self.comparisons <= MAX_COMPARISONS and self.seconds <= MAX_SECONDS:
            return None
        return (
            f"This job would compare {self.comparisons:,} pairs of rows, about {self.seconds / 3600:,.1f} "
            f"hours of work for one core. The limits are {MAX_COMPARISONS:,} pairs and "
            f"{MAX_SECONDS // 3600} hours. Use the automatic method, or choose which pairs to compare "
            "(blocking), so that only likely pairs are compared."
        )


def estimate(scope: Scope, spec: Spec, rows: Inputs) -> Estimate:
    """Return the cost of comparing every pair in scope on the spec's columns, with no blocking.

    `rows` show how long the cells are, and may be a sample of the rows in scope.
    """
    cost = pair_cost(rows, spec)
    # With one column there is no level between the links and all other pairs, so only the links are kept.
    described = _DESCRIBED_PAIRS if len(spec.columns) > 1 else 0
    listed = min(scope.pair_count, described) + min(scope.pair_count, SAMPLED_PAIRS)
    seconds = scope.rows * cost.each_row + scope.pair_count * cost.in_grid + listed * cost.agreeing
    return Estimate(scope.pair_count, seconds)
