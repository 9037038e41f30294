"""Comparison vectors for the classic scorers, by each column's metric or by each field's comparison levels.

A vector has one byte for each thing compared: the outcome, as an index into `by_metric.OUTCOMES`, in the top
two bits, and the similarity in fiftieths in the other six.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from linkwright.compare import by_metric
from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED, SAME, SIMILAR
from linkwright.compare.by_type import LevelComparer
from linkwright.compare.cost import pair_cost
from linkwright.core.artifacts import Arrays, Plan
from linkwright.core.pairs import Pairs
from linkwright.encode.encoded import encode
from linkwright.encode.fields import Field, pack, standardise, unpack
from linkwright.encode.things import derived_from, derived_types, with_one_name
from linkwright.levels.comparison import EXACT, LEVELS, Comparison, level_of
from linkwright.progress import Progress
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.schema import Schema, choose_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

_SIMILARITY_BITS, _STEPS = 6, 50
# Takes left rows and right rows, and returns their vectors as uint8 of shape (pairs, width).
CompareRows = Callable[[np.ndarray, np.ndarray], np.ndarray]


def as_bytes(outcomes: np.ndarray, similarity: np.ndarray | float = 0) -> np.ndarray:
    return outcomes.astype(np.uint8) << _SIMILARITY_BITS | np.rint(similarity * _STEPS).astype(np.uint8)


def outcomes_of(codes: np.ndarray) -> np.ndarray:
    return (codes >> _SIMILARITY_BITS).astype(np.int8)


def similarity_of(codes: np.ndarray) -> np.ndarray:
    return codes % (1 << _SIMILARITY_BITS) / _STEPS


class VectorComparer(Protocol):
    def columns(self, inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
        """Return the spec's columns with all that is open filled in, or else a choice of its own."""

    def names(self, inputs: Inputs, spec: Spec) -> list[str]:
        """Return the name of each byte of a vector. They depend on the spec's columns, never on the rows."""

    def encode(
        self, inputs: Inputs, spec: Spec, comparisons: int, progress: Progress
    ) -> tuple[Arrays, dict[str, Any]]:
        """Return the arrays and the facts that a plan needs for so many comparisons, with `names`."""

    def prepare(self, spec: Spec, plan: Plan) -> CompareRows:
        """Return the function that compares rows. Several threads may call it at once."""

    def in_words(self, spec: Spec, plan: Plan, pairs: Pairs, codes: np.ndarray) -> pa.Table:
        """Return how these pairs, whose vectors are `codes`, compared in each of the spec's columns."""


@dataclass(frozen=True)
class ByMetric:
    """Each column is compared by its metric."""

    graded: bool = True  # Without it every similarity is 0, and metrics can stop once they know the outcome.

    def columns(self, inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
        return by_metric.compared_columns(inputs, spec)

    def names(self, inputs: Inputs, spec: Spec) -> list[str]:
        return [column.label for column in spec.columns]

    def encode(
        self, inputs: Inputs, spec: Spec, comparisons: int, progress: Progress
    ) -> tuple[Arrays, dict[str, Any]]:
        facts = {"seconds": comparisons * pair_cost(inputs, spec).alone, "names": self.names(inputs, spec)}
        return by_metric.encode(inputs, spec, progress), facts

    def prepare(self, spec: Spec, plan: Plan) -> CompareRows:
        columns = by_metric.decode(plan.arrays, spec)

        def compare(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            vectors = by_metric.compare_rows(columns, left, right, graded=self.graded)
            return as_bytes(vectors.outcomes, vectors.similarity)

        return compare

    def in_words(self, spec: Spec, plan: Plan, pairs: Pairs, codes: np.ndarray) -> pa.Table:
        return by_metric.outcome_table(outcomes_of(codes), spec.columns)


class ByLevels:
    """Each field is compared by its type's comparison levels, as in the automatic method."""

    def columns(self, inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
        return choose_columns(inputs, spec)

    def names(self, inputs: Inputs, spec: Spec) -> list[str]:
        fields = with_one_name(standardise(inputs, Schema(spec.columns)))
        return [field.name for field in _with_aspects(fields)]

    def encode(
        self, inputs: Inputs, spec: Spec, comparisons: int, progress: Progress
    ) -> tuple[Arrays, dict[str, Any]]:
        progress.advance(0, "Standardising values")
        # Empty fields are kept too, so that a saved model finds the same fields in other files.
        every_field = {(column, kind.name) for column in range(len(spec.columns)) for kind in COLUMN_TYPES}
        encoded = encode(inputs, Schema(spec.columns), every_field)
        arrays, fields = pack(_with_aspects(encoded.fields))
        names = [field["name"] for field in fields]
        return arrays | {"of_row": encoded.of_row}, {"fields": fields, "names": names}

    def prepare(self, spec: Spec, plan: Plan) -> CompareRows:
        comparer, of_row = LevelComparer(unpack(plan.arrays, plan.facts["fields"])), plan.arrays["of_row"]
        bytes_of = np.array([_bytes_of_levels(field.type.comparison) for field in comparer.fields])

        def compare(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            levels = level_of(comparer.outcomes(of_row[left], of_row[right]))
            return bytes_of[np.arange(len(bytes_of)), levels]

        return compare

    def in_words(self, spec: Spec, plan: Plan, pairs: Pairs, codes: np.ndarray) -> pa.Table:
        comparer, of_row = LevelComparer(unpack(plan.arrays, plan.facts["fields"])), plan.arrays["of_row"]
        return comparer.in_words(comparer.outcomes(of_row[pairs.left], of_row[pairs.right]), spec.columns)


def _with_aspects(fields: list[Field]) -> list[Field]:
    """Add a field for each aspect of a thing's name that needs no fitting, even if these rows lack it."""
    kinds = [kind for kind in derived_types() if not kind.comparison.statistics]
    return fields + [derived_from(field, kind) for field in fields if field.role == "name" for kind in kinds]


def _bytes_of_levels(comparison: Comparison) -> np.ndarray:
    """Return each level's byte. Its similarity is its prior match weight log(m / u), scaled to 0 to 1."""
    outcomes, similarity = np.full(LEVELS, NOT_COMPARED), np.zeros(LEVELS)
    for number, level in comparison.levels.items():
        outcomes[number] = SIMILAR if level.closeness else DIFFERS
    outcomes[EXACT] = SAME
    weights = np.log([level.m / level.u for level in comparison.levels.values()])
    similarity[list(comparison.levels)] = (weights - weights.min()) / np.ptp(weights)
    return as_bytes(outcomes, similarity)
