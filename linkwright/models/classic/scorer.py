"""What a classic scorer is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.artifacts import Arrays
from linkwright.core.pairs import Pairs
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


@dataclass(frozen=True)
class ComparedPairs:
    inputs: Inputs
    spec: Spec
    pairs: Pairs
    codes: np.ndarray  # The vectors of the pairs, followed by those of a sample of the pairs left out.
    sample_weights: np.ndarray  # How many pairs each sampled pair stands for.
    names: list[str]  # Of the bytes of a vector.
    arrays: Arrays  # The comparer's encoded columns,
    facts: dict[str, Any]  # and what it says of them.

    @property
    def settings(self) -> dict[str, Any]:
        return self.spec.method.parameters


@dataclass(frozen=True)
class ScoredPairs:
    """Each compared pair's probability of being a match. The other fields are those of `Scores`."""

    probability: np.ndarray
    level: float | None = 0.5
    model: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    held_out: np.ndarray | None = None
    questions: np.ndarray | None = None
    calibrated: bool = True
    draws: pa.Table | None = None


class Scorer:
    reusable = False  # It learns a model that can be saved.
    needs_sample = False  # It also learns from a weighted sample of the pairs that blocking left out.
    one_to_one = False  # It gives no row more than one partner.

    def strata(self, arrays: Arrays, facts: dict[str, Any]) -> list[np.ndarray]:
        """Return arrays with a code for each row. The sample has extra pairs that agree in each."""
        return []

    def is_supervised(self, spec: Spec) -> bool:
        """Return whether it trains on labelled pairs under these settings."""
        return False

    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        """Raise an `InputError` for settings that can't work. `names` returns those of a vector's bytes."""

    def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
        raise NotImplementedError
