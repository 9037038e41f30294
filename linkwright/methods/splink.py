"""Scoring with a model that was trained in Splink: its comparison levels, weights and term frequencies."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.compare.sql_conditions import Condition
from linkwright.compare.vectors import CompareRows
from linkwright.core.artifacts import Arrays, Plan
from linkwright.core.encoded_column import MISSING, EncodedColumn
from linkwright.core.pairs import Pairs
from linkwright.core.strings import Strings
from linkwright.errors import InputError
from linkwright.methods.classic.stages import Stages
from linkwright.models.classic.learned import probability_of
from linkwright.models.classic.scorer import ComparedPairs, ScoredPairs, Scorer
from linkwright.models.splink import ELSE, NO_LEVEL, SplinkModel
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec
from linkwright.tables.cells import whole

_SECONDS_PER_LEVEL = 1e-6  # For one pair, roughly.


def _model_of(spec: Spec) -> tuple[SplinkModel, list[str]]:
    """Return the model, and its own names for the spec's columns."""
    if spec.model is None:
        raise InputError("This method needs a model from Splink. Give its JSON file as the saved model.")
    try:
        return SplinkModel.parse(spec.model.learned), [column.label for column in spec.model.columns]
    except InputError as error:
        raise InputError(f"The saved model is damaged: {error}") from None


def _columns(arrays: Arrays, names: list[str]) -> dict[str, EncodedColumn]:
    return {
        name: EncodedColumn(Strings(arrays[f"{at}.chars"], arrays[f"{at}.starts"]), arrays[f"{at}.codes"])
        for at, name in enumerate(names)
    }


class ByConditions:
    """A vector has the number of the first level that a pair meets, for each of the model's comparisons."""

    def columns(self, inputs: Inputs, spec: Spec) -> tuple[Column, ...]:
        _model_of(spec)
        return spec.columns

    def names(self, inputs: Inputs, spec: Spec) -> list[str]:
        return [comparison.name for comparison in _model_of(spec)[0].comparisons]

    def encode(
        self, inputs: Inputs, spec: Spec, comparisons: int, progress: Progress
    ) -> tuple[Arrays, dict[str, Any]]:
        """Cells are compared as they are written, as Splink does."""
        arrays: Arrays = {}
        for at, column in enumerate(spec.columns):
            encoded = EncodedColumn.of(whole(inputs.cells(column)))
            own = {"chars": encoded.values.chars, "starts": encoded.values.starts, "codes": encoded.codes}
            arrays |= {f"{at}.{name}": array for name, array in own.items()}
        levels = sum(len(comparison.levels) for comparison in _model_of(spec)[0].comparisons)
        return arrays, {
            "names": self.names(inputs, spec),
            "seconds": comparisons * levels * _SECONDS_PER_LEVEL,
        }

    def prepare(self, spec: Spec, plan: Plan) -> CompareRows:
        model, names = _model_of(spec)
        columns, conditions = _columns(plan.arrays, names), _conditions(model)

        def holds(condition: Condition, *sides: np.ndarray) -> np.ndarray:
            def cells(name: str, side: int) -> pa.Array:
                codes = columns[name].codes[sides[side]]
                return columns[name].values.arrow().take(pa.array(codes, mask=codes == MISSING))

            return condition.holds(cells, len(sides[0]))

        def compare(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            codes = np.full((len(left), len(conditions)), NO_LEVEL, np.uint8)
            for at, own in enumerate(conditions):
                for level, condition in enumerate(own):
                    pairs = np.flatnonzero(codes[:, at] == NO_LEVEL)
                    if condition and len(pairs):
                        pairs = pairs[holds(condition, left[pairs], right[pairs])]
                    codes[pairs, at] = level
            return codes

        return compare

    def in_words(self, spec: Spec, plan: Plan, pairs: Pairs, codes: np.ndarray) -> pa.Table:
        """Each column shows the level of the first comparison that reads it."""
        model, names = _model_of(spec)
        described = []
        for name in names:
            at = next(at for at, each in enumerate(model.comparisons) if name in each.columns)
            labels = pa.array([*(level.label for level in model.comparisons[at].levels), "missing"])
            described.append(labels.take(np.minimum(codes[:, at], len(labels) - 1)).dictionary_encode())
        return pa.Table.from_arrays(described, [column.label for column in spec.columns])


def _conditions(model: SplinkModel) -> list[list[Condition | None]]:
    return [
        [
            None if level.condition == ELSE else Condition.parse(level.condition, model.dialect)
            for level in each.levels
        ]
        for each in model.comparisons
    ]


class SplinkWeights(Scorer):
    reusable = True

    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        model, own = _model_of(spec)
        try:
            read = {name for each in _conditions(model) for level in each if level for name in level.columns}
        except InputError as error:
            raise InputError(f"The saved model is damaged: in one level, {error}.") from None
        levels = [level for each in model.comparisons for level in each.levels]
        read |= {level.term_frequency.column for level in levels if level.term_frequency}
        if not read <= set(own) == {name for each in model.comparisons for name in each.columns}:
            raise InputError("The saved model is damaged: its levels don't fit its columns.")

    def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
        model, names = _model_of(compared.spec)
        columns, pairs = _columns(compared.arrays, names), compared.pairs
        weight = np.full(len(pairs), math.log2(model.prior / (1 - model.prior)))
        for codes, comparison in zip(compared.codes.T, model.comparisons, strict=True):
            for number, level in enumerate(comparison.levels):
                at = np.flatnonzero(codes == number)
                weight[at] += level.weight
                if adjustment := level.term_frequency:
                    frequency = _commoner_frequency(columns[adjustment.column], pairs[at])
                    at = at[frequency > 0]
                    frequency = np.maximum(frequency[frequency > 0], adjustment.min_frequency)
                    weight[at] += adjustment.power * np.log2(adjustment.u / frequency)
        return ScoredPairs(
            probability_of(weight * math.log(2)), model=model.model_dump(mode="json"), warnings=model.left_out
        )


def _commoner_frequency(column: EncodedColumn, pairs: Pairs) -> np.ndarray:
    """Return the share of the filled cells that hold the commoner of each pair's values, or 0 for none."""
    counts = column.counts()
    commoner = np.maximum(counts[column.codes[pairs.left]], counts[column.codes[pairs.right]])
    return commoner / max(counts.sum(), 1)


SPLINK = replace(
    Stages(comparer=ByConditions(), scorer=SplinkWeights()).method(
        "splink",
        "Splink model",
        "Scores with a model that was trained in Splink. Give its file as the saved model.",
    ),
    uses_metrics=False,
)
