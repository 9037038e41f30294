"""Trying a metric on the user's own values before a job is run."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkwright.compare.by_metric import comparison_vectors
from linkwright.core.scope import Scope
from linkwright.metrics import METRICS
from linkwright.metrics.normalisation import normalise
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column, Spec
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Trial:
    similarity: float  # From 0 to 1.
    agrees: bool
    missing: bool  # One of the values is empty, so they can't be compared.
    codes: tuple[tuple[str, ...], tuple[str, ...]]  # Each value's sound codes, under a metric that has them.


def try_values(choice: Choice, one: str, other: str) -> Trial:
    """Compare two values as a job would."""
    metric = METRICS[choice.name]
    settings = metric.settings(choice)
    # Among many rows, every word of the two is about equally rare to the metrics that weigh words.
    cells = pa.array([one, other] + [""] * 1000, pa.large_string())
    table = Table("The values", pa.table({"value": cells}))
    inputs = Inputs((table,), Scope.all_pairs(len(table)), cells)
    spec = Spec(columns=(Column(a=("value",)),), metric=choice)
    found = comparison_vectors(inputs, spec, np.array([0]), np.array([1]))
    codes = metric.codes(normalise(one), settings), metric.codes(normalise(other), settings)
    return Trial(found.similarity.item(), found.agrees.item(), found.missing.item(), codes)


def why_unsuitable(choice: Choice, sample: Iterable[str]) -> str | None:
    """Return a sentence on why these cells don't suit the metric, or None if most of them do."""
    metric = METRICS[choice.name]
    suited = [metric.suits(text) for text in map(normalise, sample) if text]
    return metric.unsuitable if 2 * sum(suited) < len(suited) else None
