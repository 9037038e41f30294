"""Tables with a line per pair."""

import numpy as np
import pyarrow as pa

from linkwright.core.draws import unpack_draws
from linkwright.core.pairs import Pairs
from linkwright.core.scores import Scores
from linkwright.core.spill import taken
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import NO_LINK, OUTCOMES
from linkwright.review.comparisons import outcomes_of_pairs
from linkwright.sources.decisions import Reviews
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import words_at
from linkwright.tables.column_names import side_by_side


def review_columns(reviews: Reviews, positions: np.ndarray) -> dict[str, pa.Array]:
    """Return who made the decision at each position, and when. -1 gives empty cells."""
    if not reviews.decisions:
        return {}
    names = [decision.by for decision in reviews.decisions]
    times = [f"{decision.at:%Y-%m-%dT%H:%M:%SZ}" for decision in reviews.decisions]
    return {
        "reviewed_by": words_at(["", *names], positions + 1),
        "reviewed_at": words_at(["", *times], positions + 1),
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
        "score": pa.array(score.round(6), from_pandas=True),
        "decision": words_at(OUTCOMES, decided.decision[pairs]),
        "source_a": inputs.letters(left),
        "source_b": inputs.letters(right),
    }
    probability = score
    if scores.probability is not None:
        # Pairs that only a reviewer looked at follow the scored ones, and have no probability.
        probability = np.append(scores.probability, np.nan)[np.minimum(pairs, len(scores.score))]
    last = {"probability": pa.array(probability.round(6), from_pandas=True)}
    last |= more | review_columns(inputs.reviews, decided.review[pairs])
    last |= {"#left": left, "#right": right, "#entity": decided.entity[left]}
    return side_by_side(first, outcomes_of_pairs(scores, pairs), last, "_compared")


def draws_table(inputs: Inputs, packed: pa.Table, decided: Decided) -> pa.Table:
    """Return `draw`, `id_a` and `id_b`, with a line for each link of each draw.

    Every draw has the pairs that a reviewer or a rule confirmed, in place of their rivals, and none that a
    reviewer ruled out.
    """
    confirmed = Pairs.of(decided.left[decided.confirmed], decided.right[decided.confirmed])
    confirmed = confirmed[inputs.scope.contains(confirmed.left, confirmed.right)]
    is_taken = np.zeros(inputs.scope.rows, bool)
    is_taken[np.r_[confirmed.left, confirmed.right]] = True
    tables = []
    for number, drawn in enumerate(unpack_draws(packed), start=1):
        is_overruled = is_taken[drawn.left] | is_taken[drawn.right]
        links = drawn[~is_overruled & ~inputs.different.contains(drawn.left, drawn.right)] | confirmed
        ids = {"id_a": inputs.ids.take(links.left), "id_b": inputs.ids.take(links.right)}
        tables.append(pa.table({"draw": np.full(len(links), number), **ids}))
    return pa.concat_tables(tables)
