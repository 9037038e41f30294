"""A job's compared pairs, and the lessons drawn from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linkwright.models.auto.anchors import plainly_two
from linkwright.models.auto.comparing import Comparer
from linkwright.models.auto.grades import EXACT, STEPS
from linkwright.models.auto.learning import Lessons
from linkwright.models.auto.model import Layout, Model
from linkwright.models.method import Arrays
from linkwright.pairs import Pairs, Scope
from linkwright.threads import in_parallel, slices

_HEAVY_SAMPLE = 100  # A sampled pair that stands for more pairs than this is too rough a guide to matches.


@dataclass(frozen=True)
class Compared:
    """A job's distinct rows and compared pairs: the candidates, then the sample of the others."""

    comparer: Comparer
    scope: Scope
    arrays: Arrays
    outcomes: np.ndarray

    @cached_property
    def candidates(self) -> Pairs:
        count = len(self.outcomes) - len(self.arrays["sample_weights"])
        return Pairs(self.arrays["left"][:count], self.arrays["right"][:count])

    @cached_property
    def copies(self) -> np.ndarray:
        return np.bincount(self.arrays["of_row"])

    @property
    def across(self) -> bool:
        return not (self.scope.within_a or self.scope.within_b)

    def recounted(self, entities: np.ndarray) -> "Compared":
        """Compared again, with each entity's spellings of a name counting as one.

        Otherwise a much misspelt name makes its own words look common, and its slips look important.
        """
        fields = list(self.comparer.fields)
        for index, field in enumerate(fields):
            if field.role == "name" and field.vectors is not None:
                owner = np.zeros(field.size, np.int32)
                owner[field.codes] = entities
                fields[index] = replace(field, vectors=field.vectors.recounted(1 / np.bincount(owner)[owner]))
        if all(x is y for x, y in zip(fields, self.comparer.fields, strict=True)):
            return self
        comparer = Comparer(fields)
        return replace(
            self, comparer=comparer, outcomes=comparer.outcomes(self.arrays["left"], self.arrays["right"])
        )

    def odds(self, model: Model, rarity: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Of these candidates. A reviewer's decision stands."""
        _ = model.flat_table

        def weigh(part: slice) -> np.ndarray:
            at = chosen[part]
            codes = model.layout.codes(
                self.outcomes[at], self.candidates.left[at], self.candidates.right[at], rarity
            )
            return model.odds(model.likelihoods(codes))

        odds = np.concatenate(in_parallel(weigh, slices(len(chosen), 100_000)))
        for decided, value in (("same", 1e30), ("different", 1e-30)):
            odds[np.isin(chosen, self.arrays[decided])] = value
        return odds

    def identical_odds(self, model: Model, rarity: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """That two copies of each of these rows are one entity."""
        rows = rows.astype(np.int32)
        return model.odds(
            model.likelihoods(model.layout.codes(self.comparer.outcomes(rows, rows), rows, rows, rarity))
        )


class Syllabus:
    """The pairs to learn from: up to `most` of the candidates, the sampled others, and identical rows."""

    def __init__(self, compared: Compared, copies: np.ndarray, most: int) -> None:
        arrays, count, scope = compared.arrays, len(compared.candidates), compared.scope
        known = np.full(len(compared.outcomes), np.nan, np.float32)
        known[count:][arrays["sample_weights"] > _HEAVY_SAMPLE] = 0
        known[arrays["same"]], known[arrays["different"]] = 1, 0
        step = count // most + 1
        self.whole = step == 1
        weights = np.r_[np.zeros(count), arrays["sample_weights"]]
        weights[:count:step] = step
        weights[np.r_[arrays["same"], arrays["different"]]] = 1
        taken = np.flatnonzero(weights)
        left, right = arrays["left"][taken], arrays["right"][taken]

        repeated = np.flatnonzero(copies > 1).astype(np.int32)
        repeated = repeated[np.where(repeated < scope.rows_a, scope.within_a, scope.within_b)][::step]
        self.left, self.right = np.r_[left, repeated], np.r_[right, repeated]
        self.outcomes = np.r_[compared.outcomes[taken], compared.comparer.outcomes(repeated, repeated)]
        among_copies = step * copies[repeated] * (copies[repeated] - 1) / 2
        self.weights = np.r_[weights[taken] * copies[left] * copies[right], among_copies]
        self.known = np.r_[known[taken], np.full(len(repeated), np.nan)]

        self.fields = compared.comparer.fields
        apart, self.hidden = plainly_two(self.fields, self.outcomes, self.left)
        self.apart = apart & (self.known != 1)
        self.known[self.apart] = 0

    def layout(self) -> Layout:
        return Layout.of(self.fields, self.outcomes[self.apart] == EXACT * STEPS, self.weights[self.apart])

    def lessons(self, layout: Layout, rarity: np.ndarray, say: np.ndarray, rows: int) -> Lessons:
        """`say` is how much each row counts."""
        codes = layout.codes(self.outcomes, self.left, self.right, rarity)
        return Lessons(codes, self.weights * say[self.left] * say[self.right], self.known, rows, self.hidden)
