"""Tables with a line per pair."""

import numpy as np
import pyarrow as pa

from linkwright.core.scores import Scores
from linkwright.core.spill import taken
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import NO_LINK, OUTCOMES
from linkwright.merge.layout import distinct_names
from linkwright.sources.decisions import Reviews
from linkwright.sources.inputs import Inputs


def words(codes: np.ndarray, spelt: list[str] | tuple[str, ...]) -> pa.Array:
    return taken(pa.array(spelt, pa.large_string()), codes)


def sources(inputs: Inputs, rows: np.ndarray) -> pa.Array:
    return words(inputs.scope.source[rows], inputs.scope.names)


def review_columns(reviews: Reviews, positions: np.ndarray) -> dict[str, pa.Array]:
    """Return who made the decision at each position, and when. -1 gives empty cells."""
    if not reviews.decisions:
        return {}
    return {
        "reviewed_by": words(positions + 1, ["", *(decision.by for decision in reviews.decisions)]),
        "reviewed_at": words(positions + 1, ["", *(f"{d.at:%Y-%m-%dT%H:%M:%SZ}" for d in reviews.decisions)]),
    }


def best_first(decided: Decided) -> np.ndarray:
    """Return the positions of the pairs that `links.csv` lists."""
    listed = np.flatnonzero((decided.decision != NO_LINK) | (decided.review >= 0))
    return listed[np.argsort(-decided.score[listed], kind="stable")]


def pair_table(
    inputs: Inputs, scores: Scores, decided: Decided, pairs: np.ndarray, more: dict[str, pa.Array]
) -> pa.Table:
    """Return the columns of `links` for the pairs at these positions. `more` follow `probability`."""
    left, right, score = decided.left[pairs], decided.right[pairs], decided.score[pairs]
    first = {
        "id_a": taken(inputs.ids, left),
        "id_b": taken(inputs.ids, right),
        "score": pa.array(score.round(6), mask=np.isnan(score)),
        "decision": words(decided.decision[pairs], OUTCOMES),
        "source_a": sources(inputs, left),
        "source_b": sources(inputs, right),
    }
    probability = score
    if scores.probability is not None:
        # Pairs that only a reviewer looked at follow the scored ones, and have no probability.
        probability = np.append(scores.probability, np.nan)[np.minimum(pairs, len(scores.score))]
    last = {"probability": pa.array(probability.round(6), mask=np.isnan(probability))}
    last |= more | review_columns(inputs.reviews, decided.review[pairs])
    last |= {"#left": left, "#right": right, "#entity": decided.entity[left]}
    outcomes = scores.outcomes.take(pa.array(pairs, mask=pairs >= len(scores.score)))
    names = distinct_names(outcomes.column_names, [*first, *last], "_compared")
    return pa.table(first | dict(zip(names, outcomes.columns, strict=True)) | last)
