"""What a method makes of a job's pairs, before any cut-off is applied."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.core.components import components

# With no costs given, a pair is doubtful when the odds either way are shorter than 9 to 1.
DOUBTFUL_FROM, SURE_FROM = 0.1, 0.9
# Levels are fractions with small denominators. This slack lets 0.6667, as typed or printed, mean 2/3.
LEVEL_SLACK = 5e-5


class Evidence(NamedTuple):
    name: str
    words: str  # How the values compared.
    weight: float  # The match weight: the base 10 logarithm of the Bayes factor.


@dataclass(frozen=True)
class Histogram:
    """How many compared pairs stand at each level. Levels ascend."""

    levels: np.ndarray
    pairs: np.ndarray
    true_pairs: np.ndarray | None = None  # Those of `pairs` that the truth lists.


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
    # Each pair's own probability, where `score` also reflects its rivals and its entity. None: it is `score`.
    probability: np.ndarray | None = None
    unique: tuple[bool, ...] = ()  # For each source, whether an entity holds at most one of its rows.
    # For each row, the first row of the entity that the method put it in. None: it leaves that to `finalise`.
    entity: np.ndarray | None = None
    satellites: np.ndarray | None = None  # Flags the rows of very large entities that have one pair each.
    prepared: pa.Table | None = None  # Each row's values as the model compared them, to explain a pair.
    # For each row, whether its entity was kept out of training. Truth measures only pairs of such rows.
    held_out: np.ndarray | None = None
    # Positions of the kept pairs whose answers would teach the model most, in the order to ask them.
    questions: np.ndarray | None = None
    # Each row's rank before any was erased, by which the accuracy sample is drawn. None: its rank now.
    sample_rank: np.ndarray | None = None
    # Probabilities can be taken at face value, so accuracy can be estimated from them.
    calibrated: bool = True
    draws: pa.Table | None = None  # Linkages drawn from the posterior, as `core.draws` packs them.

    def only_pairs(self, kept: np.ndarray) -> "Scores":
        """Return the scores of the pairs at the ascending positions `kept`.

        A row stays in the method's entity only as far as those pairs connect it with the others.
        """
        left, right, entity, questions = self.left[kept], self.right[kept], self.entity, self.questions
        if entity is not None:
            is_within = entity[left] == entity[right]
            entity = components(len(entity), left[is_within], right[is_within])
        if questions is not None:
            questions = np.searchsorted(kept, questions[np.isin(questions, kept)])
        return replace(
            self,
            left=left,
            right=right,
            score=self.score[kept],
            outcomes=self.outcomes.take(kept) if self.outcomes.num_columns else self.outcomes,
            probability=None if self.probability is None else self.probability[kept],
            entity=entity,
            questions=questions,
        )
