"""How long a job will take if the method itself chooses which pairs to compare."""

from linkwright.candidates.automatic import non_matches_per_row
from linkwright.compare.cost import pair_cost
from linkwright.core.scope import Scope
from linkwright.methods import METHODS
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_TRAINING_SECONDS = 1  # A model learns from a sample, which is full at about 10,000 rows.


def estimated_seconds(scope: Scope, spec: Spec, rows: Inputs) -> float:
    """Return the time for one core. `rows` show how long the cells are, and may be a sample."""
    method = METHODS[spec.method.name]
    seconds = _TRAINING_SECONDS + scope.rows * method.row_seconds(spec)
    if method.compares_by_metrics(spec.method):
        pairs = min(scope.rows * non_matches_per_row(scope.rows), scope.pair_count)
        seconds += pairs * pair_cost(rows, spec).alone
    return seconds
