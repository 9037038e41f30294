"""Why two rows were, or were not, taken for one entity. It works for rows that were never compared, too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.scope import Scope
from linkwright.core.scores import Evidence
from linkwright.levels.comparison import ALIKE, EXACT, MISSING, STEPS, level_of
from linkwright.models.mixture.evidence import evidence_codes
from linkwright.models.mixture.fitted import FittedPipeline
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.train import Scorer
from linkwright.schema.schema import Schema
from linkwright.sources.sources import Sources
from linkwright.spec import Column
from linkwright.tables.table import Table

_NOTABLE = 0.3  # A weight that at least doubles or halves the odds.
_CERTAIN = 6  # Odds of a million to one. Differences beyond them change nothing.


@dataclass(frozen=True)
class Explanation:
    prior: float  # The match weight of any two rows. With the steps' weights it adds up to the pair's.
    steps: list[Evidence]
    probability: float
    sentence: str


def learned_weights(described: dict[str, Any]) -> dict[str, list[Evidence]]:
    """Return, for each field, the match weight of each level for a value of usual frequency."""
    return {
        field["name"]: [Evidence(field["name"], each["words"], each["weight"]) for each in field["outcomes"]]
        for field in described["fields"]
    }


def explain(
    described: dict[str, Any],
    columns: Sequence[Column],
    cells: Sequence[tuple[str, str]],
    sources: tuple[int, int],
    statistics: pa.Table,
    score: float | None = None,
) -> Explanation:
    """Explain a pair of a job with the model `described` and these `columns`.

    `cells` has the two rows' text for each column, `sources` the numbers of their sources, and `statistics`
    their two lines of `row_statistics`. `score` is the pair's, if it was kept.
    """
    rows, schema = _as_sources(columns, cells, sources)
    scorer = FittedPipeline.of(described, rows, schema, statistics).transform(rows, schema)
    one, other = np.array([0], np.int32), np.array([1], np.int32)
    return explain_outcomes(scorer, columns, one, other, scorer.comparer.outcomes(one, other), score)


def explain_outcomes(
    scorer: Scorer,
    columns: Sequence[Column],
    one: np.ndarray,
    other: np.ndarray,
    outcomes: np.ndarray,
    score: float | None = None,
) -> Explanation:
    """Explain a pair of the scorer's rows that has been compared. Each array holds just that pair."""
    model, layout, fields = scorer.model, scorer.model.layout, scorer.comparer.fields
    codes = evidence_codes(layout, outcomes, one, other, scorer.bins)
    joint = model.joint(codes)
    plausible = np.where(_contradicted(layout, level_of(outcomes[0])), 0, joint[0])

    def likeliest(is_match: bool) -> int:
        return int(np.where(layout.is_match == is_match, plausible, 0).argmax())

    # Fields weigh as in the likeliest class of matches, so that a move is charged only once.
    way, labels = likeliest(True), [column.label for column in columns]
    steps = [
        Evidence(field.name, field.type.comparison.label(outcome // STEPS), math.log10(table[code, way]))
        for field, outcome, code, table in zip(fields, outcomes[0], codes[0], model.table, strict=True)
        if outcome or field.name in labels
    ]
    if changed := layout.classes[way].changed:
        share_of_matches = model.prior[way] / model.prior[layout.is_match].sum()
        steps.append(Evidence(changed, "changed", math.log10(share_of_matches)))
    reasons = _reasons(steps)

    prior, alone = (math.log10(model.odds(each)[0]) for each in (model.prior[None], joint))
    correction = alone - prior - sum(step.weight for step in steps)
    rival = layout.label(layout.classes[likeliest(correction > 0)])
    steps.append(Evidence("Columns taken together", f"could be {rival}", correction))

    final = alone if score is None else math.log10(max(score, 1e-15) / max(1 - score, 1e-15))
    shift = np.clip(final, -_CERTAIN, _CERTAIN) - np.clip(alone, -_CERTAIN, _CERTAIN)
    if abs(shift) >= _NOTABLE:
        why = "other rows support it" if shift > 0 else "other rows fit as well or better"
        steps.append(Evidence("Other rows", why, final - alone))
        if (final > 0) != (alone > 0):
            reasons += f" {why.capitalize()}."
    sureness = "Almost certainly" if abs(final) >= 2 else "Probably" if abs(final) >= 0.6 else "Perhaps"
    verdict = layout.label(layout.classes[likeliest(final > 0)])
    return Explanation(prior, steps, 1 / (1 + 10**-final), f"{sureness} {verdict}. {reasons}".strip())


def _contradicted(layout: Layout, levels: np.ndarray) -> np.ndarray:
    """Return which classes have a label that a pair's comparison levels belie, of shape (classes,).

    A class allows for errors in its fields, so "twins" may be the likeliest for rows with two birth dates.
    """
    contradicted = np.zeros(len(layout.classes), bool)
    for field in np.flatnonzero(levels != MISSING).tolist():
        level = levels[field]
        agrees = layout.closeness[field, level] > 0 and level != ALIKE
        for index, latent_class in enumerate(layout.classes):
            should_agree = layout.setting(latent_class.claims, field, None)
            if should_agree is not None:
                contradicted[index] |= not agrees if should_agree else level == EXACT
    return contradicted


def _reasons(steps: list[Evidence]) -> str:
    ordered = sorted(steps, key=lambda step: -abs(step.weight))
    told = []
    for heading, sign in (("For a match", 1), ("Against", -1)):
        if found := [f"{step.name} ({step.words})" for step in ordered if sign * step.weight >= _NOTABLE][:3]:
            told.append(f"{heading}: {', '.join(found)}.")
    return " ".join(told) or "No column says much either way."


def _as_sources(
    columns: Sequence[Column], cells: Sequence[tuple[str, str]], sources: tuple[int, int]
) -> tuple[Sources, Schema]:
    """Return the two rows as a source each, and the schema that reads each as its own file was read."""
    names = [str(index) for index in range(len(columns))]
    tables = tuple(
        Table("", pa.table([pa.array([cell], pa.large_string()) for cell in row], names))
        for row in zip(*cells, strict=True)
    )
    renamed = tuple(
        column.with_sources([column.in_source(source).replace(names=(name,)) for source in sources])
        for name, column in zip(names, columns, strict=True)
    )
    return Sources(tables, Scope((1, 1), (False, False)), pa.array(["1", "2"])), Schema(renamed)
