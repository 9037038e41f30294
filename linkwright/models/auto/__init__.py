"""The automatic method: Fellegi-Sunter learned by EM, with relatives, rivals and whole entities."""

from linkwright.declarations import Parameter
from linkwright.models.auto.describing import check_saved
from linkwright.models.auto.planning import compare, plan
from linkwright.models.auto.scoring import score
from linkwright.models.method import Method
from linkwright.prepare.columns import choose_columns

AUTO = Method(
    name="auto",
    title="Automatic",
    help="Learns from your files how much each column says, and gives every pair a probability.",
    parameters=(
        Parameter(
            "partners",
            str,
            "auto",
            "How many partners a row may have in a merge. In one-to-many, a row of A may have many in B.",
            choices=("auto", "one-to-one", "one-to-many", "many-to-one", "many-to-many"),
        ),
    ),
    probabilities=True,
    uses_metrics=False,
    reusable=True,
    check=check_saved,
    columns=choose_columns,
    plan=plan,
    compare=compare,
    score=score,
)
