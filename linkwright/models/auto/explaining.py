"""Why two rows were, or were not, taken for one entity. It works for rows that were never compared, too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.evaluate.charts.evidence import Evidence
from linkwright.inputs import Inputs
from linkwright.models.auto.comparing import Comparer
from linkwright.models.auto.describing import NO_VALUE, restore, words_for
from linkwright.models.auto.grades import STEPS
from linkwright.pairs import Scope
from linkwright.prepare.fields import Field, standardise
from linkwright.prepare.vectors import Vectors
from linkwright.spec import Column
from linkwright.tables.table import Table

_NOTABLE = 0.3  # A weight that at least doubles or halves the odds.
_CERTAIN = 6  # Odds of a million to one. Differences beyond them change nothing.


@dataclass(frozen=True)
class Explanation:
    prior: float  # The weight of any two rows. With the steps' weights it adds up to the pair's.
    steps: list[Evidence]
    probability: float
    sentence: str


def learned_weights(model: dict[str, Any]) -> dict[str, list[Evidence]]:
    """For each field, what each outcome weighs for a value of usual rarity."""
    return {
        field["name"]: [Evidence(field["name"], each["words"], each["weight"]) for each in field["outcomes"]]
        for field in model["fields"]
    }


def explain(
    described: dict[str, Any],
    columns: Sequence[Column],
    cells: Sequence[tuple[str, str]],
    in_b: tuple[bool, bool],
    prepared: pa.Table,
    probability: float | None = None,
) -> Explanation:
    """`described` is the job's model, and `columns` are its settled spec's.

    `cells` holds the two rows' text for each column, `in_b` their files, and `prepared` their two lines of
    that table. `probability` is the pair's score, if it was kept.
    """
    model = restore(described)
    fields = _fields(described, columns, cells, in_b, prepared)
    rarity = np.column_stack([prepared[f"{index}.rarity"].to_numpy() for index in range(len(fields))])
    one, other = np.array([0], np.int32), np.array([1], np.int32)
    outcomes = Comparer(fields).outcomes(one, other)
    codes = model.layout.codes(outcomes, one, other, rarity)
    likelihoods, same = model.likelihoods(codes), model.layout.same
    # Columns weigh as in the likeliest way of being one entity, so a move is charged only once.
    way = np.where(same, likelihoods[0], 0).argmax()
    steps = [
        Evidence(field.name, words_for(field.kind, outcome // STEPS), math.log10(table[code, way]))
        for field, outcome, code, table in zip(fields, outcomes[0], codes[0], model.flat_table, strict=True)
        if outcome or field.name in [column.label for column in columns]
    ]
    if model.layout.relations[way].name == "moved":
        steps.append(
            Evidence("Whole address", "changed", math.log10(model.prior[way] / model.prior[same].sum()))
        )
    reasons = _reasons(steps)

    prior, alone = (math.log10(model.odds(found)[0]) for found in (model.prior[None], likelihoods))
    correction = alone - prior - sum(step.weight for step in steps)
    rival = np.where(same == (correction > 0), likelihoods[0], 0).argmax()
    words = model.layout.words(model.layout.relations[rival])
    steps.append(Evidence("Columns taken together", f"could be {words}", correction))

    final = (
        alone if probability is None else math.log10(max(probability, 1e-15) / max(1 - probability, 1e-15))
    )
    shift = np.clip(final, -_CERTAIN, _CERTAIN) - np.clip(alone, -_CERTAIN, _CERTAIN)
    if abs(shift) >= _NOTABLE:
        why = "other rows support it" if shift > 0 else "other rows fit as well or better"
        steps.append(Evidence("Other rows", why, final - alone))
        reasons += f" {why.capitalize()}." * ((final > 0) != (alone > 0))
    likeliest = np.where(model.layout.same == (final > 0), likelihoods[0], 0).argmax()
    sureness = "Almost certainly" if abs(final) >= 2 else "Probably" if abs(final) >= 0.6 else "Perhaps"
    verdict = model.layout.words(model.layout.relations[likeliest])
    return Explanation(prior, steps, 1 / (1 + 10**-final), f"{sureness} {verdict}. {reasons}".strip())


def _reasons(steps: list[Evidence]) -> str:
    ordered = sorted(steps, key=lambda step: -abs(step.weight))
    told = []
    for heading, sign in (("For a match", 1), ("Against", -1)):
        if found := [f"{step.name} ({step.words})" for step in ordered if sign * step.weight >= _NOTABLE][:3]:
            told.append(f"{heading}: {', '.join(found)}.")
    return " ".join(told) or "No column says much either way."


def _fields(
    described: dict[str, Any],
    columns: Sequence[Column],
    cells: Sequence[tuple[str, str]],
    in_b: tuple[bool, bool],
    prepared: pa.Table,
) -> list[Field]:
    """The model's fields for just these two rows, which stand in as a file each."""
    names = [str(index) for index in range(len(columns))]
    one, other = (
        Table("", pa.table([pa.array([cell], pa.large_string()) for cell in row], names))
        for row in zip(*cells, strict=True)
    )
    renamed = tuple(
        Column(
            a=(name,),
            kind=column.kind,
            date_order=column.date_order_b if in_b[0] else column.date_order,
            date_order_b=column.date_order_b if in_b[1] else column.date_order,
            name_order=column.name_order_b if in_b[0] else column.name_order,
            name_order_b=column.name_order_b if in_b[1] else column.name_order,
        )
        for name, column in zip(names, columns, strict=True)
    )
    found = standardise(Inputs(one, other, Scope(1, 1, False, False), pa.array(["1", "2"])), renamed)
    fields = []
    for index, facts in enumerate(described["fields"]):
        field = next(
            f for f in found if f.column == facts["column"] and facts["kind"] in (f.kind, "numerals")
        )
        codes = np.where(prepared[f"{index}.rarity"].to_numpy() == NO_VALUE, 0, field.codes).astype(np.int32)
        field = replace(field, name=facts["name"], kind=facts["kind"], codes=codes).take(np.arange(2))
        holders = [list(field.codes).index(code) for code in range(1, field.size)]
        if f"{index}.weights" in prepared.column_names:
            weights = [w for row in holders for w in prepared[f"{index}.weights"][row].as_py()]
            field = replace(field, vectors=Vectors.of(field.values, np.array(weights, np.uint8)))
        if f"{index}.position" in prepared.column_names:
            field = replace(
                field, positions=np.r_[np.float32(0), prepared[f"{index}.position"].to_numpy()[holders]]
            )
        fields.append(field)
    return fields
