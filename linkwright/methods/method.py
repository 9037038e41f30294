"""What every method provides: plan the work, compare shard by shard, and score the pairs.

A plan and a shard's part hold only numeric arrays and JSON, so any worker can take any step.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from linkwright.core.artifacts import Plan, ShardOutput
from linkwright.core.scores import Scores
from linkwright.declarations import Declaration
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column, Spec


@dataclass(frozen=True, kw_only=True)
class Method(Declaration):
    probabilities: bool  # Scores are probabilities, and not levels. Truth then never moves the cut-off.
    uses_metrics: bool  # Cells can be compared by the spec's metrics. See `compares_by_metrics`.
    # The spec's columns with everything left open filled in, or the method's own choice if it names none.
    columns: Callable[[Inputs, Spec], tuple[Column, ...]]
    plan: Callable[[Inputs, Spec, Progress], Plan]
    compare: Callable[[Spec, Plan, int, Progress], ShardOutput]
    # Parts come in shard order, and may be read only once.
    score: Callable[[Inputs, Spec, Plan, Iterable[ShardOutput], Progress], Scores]
    # `Scores.model` can be saved. Given back as `spec.model.learned`, it is used in place of learning.
    reusable: bool = False
    # Whether it learns from reviewers' decisions even without `spec.learn`.
    supervised: Callable[[Spec], bool] = lambda spec: False
    # Raises an `InputError` for resolved settings that can't work, a damaged saved model among them.
    check: Callable[[Inputs, Spec], None] = lambda inputs, spec: None
    # One core's time for each row, apart from any metrics. From `python -m benchmarks.wide`.
    row_seconds: Callable[[Spec], float] = lambda spec: 20e-6

    def compares_by_metrics(self, chosen: Choice) -> bool:
        """Return whether, with these parameters, the job's metric is used and not each type's levels."""
        return self.uses_metrics and chosen.parameters.get("comparison") != "levels"
