"""What every decision model provides: plan the work, compare shard by shard, and score the pairs.

A plan and a shard's part hold only numeric arrays and JSON, so any worker can take any step.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.declarations import Declaration
from linkwright.inputs import Inputs
from linkwright.metrics.metric import Arrays
from linkwright.progress import Progress
from linkwright.spec import Column, Spec


@dataclass(frozen=True)
class Histogram:
    """How many compared pairs stand at each level. Levels ascend."""

    levels: np.ndarray
    pairs: np.ndarray
    true_pairs: np.ndarray | None = None  # Those of `pairs` that the truth lists.


@dataclass(frozen=True)
class Plan:
    shards: int  # At least one. Depends on the input alone, never on the machine.
    comparisons: int
    arrays: Arrays
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """One shard's output."""

    arrays: Arrays
    histogram: Histogram | None = None  # The shards' histograms add up to the live charts.


@dataclass(frozen=True)
class Scores:
    """A model's view of the pairs, before any cut-off is applied."""

    left: np.ndarray  # The kept pairs, int32, sorted by left, then right.
    right: np.ndarray
    score: np.ndarray  # float64 from 0 to 1: a level or a probability.
    outcomes: pa.Table  # How each column compared, in words: one dictionary column per compared column.
    histogram: Histogram | None  # Of all compared pairs. None: made from the kept pairs' scores.
    kept_from: float  # Every compared pair that scores this or more is kept.
    level: float | None  # The model's own cut-off, chosen without truth. None: link nothing.
    comparisons: int
    model: dict[str, Any] = field(default_factory=dict)  # What was learned, as JSON.
    warnings: tuple[str, ...] = ()
    one_a: bool = False  # An entity holds at most one row of A.
    one_b: bool = False
    followers: np.ndarray | None = None  # For each row, whether `resolve.entities.group` treats it as one.
    prepared: pa.Table | None = None  # Each row's values as the model compared them, to explain a pair.
    # For each row, whether its entity was kept out of training. Truth measures only pairs of such rows.
    held_out: np.ndarray | None = None
    # Positions of the kept pairs whose answers would teach the model most, in the order to ask them.
    questions: np.ndarray | None = None
    # Probabilities can be taken at face value, so accuracy can be estimated from them.
    calibrated: bool = True


@dataclass(frozen=True, kw_only=True)
class Method(Declaration):
    probabilities: bool  # Scores are probabilities, and not levels. Truth then never moves the cut-off.
    uses_metrics: bool  # Cells are compared by the spec's metrics.
    # The spec's columns with everything left open filled in, or the method's own choice if it names none.
    columns: Callable[[Inputs, Spec], tuple[Column, ...]]
    plan: Callable[[Inputs, Spec, Progress], Plan]
    compare: Callable[[Spec, Plan, int, Progress], Part]
    # Parts come in shard order, and may be read only once.
    score: Callable[[Inputs, Spec, Plan, Iterable[Part], Progress], Scores]
    # `Scores.model` can be saved. Given back as `spec.model.learned`, it is used in place of learning.
    reusable: bool = False
    # Whether it learns from reviewers' decisions even without `spec.learn`.
    supervised: Callable[[Spec], bool] = lambda spec: False
    # Raises an `InputError` for settled settings that can't work, a damaged saved model among them.
    check: Callable[[Inputs, Spec], None] = lambda inputs, spec: None
