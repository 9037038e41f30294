"""The tolerance method: a pair's level is the share of its columns that agree."""

from linkwright.compare.by_metric import compared_columns
from linkwright.methods.method import Method
from linkwright.methods.tolerance.steps import compare, plan, score

TOLERANCE = Method(
    name="tolerance",
    title="Tolerance",
    help="Compares all pairs of rows by a metric you choose, and links those whose columns mostly agree.",
    probabilities=False,
    uses_metrics=True,
    columns=compared_columns,
    plan=plan,
    compare=compare,
    score=score,
)
