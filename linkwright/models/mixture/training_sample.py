"""Choosing the pairs that EM learns from."""

from dataclasses import dataclass

import numpy as np

from linkwright.compare.by_type import Comparisons, LevelComparer
from linkwright.core.scope import Scope
from linkwright.levels.comparison import EXACT, level_of
from linkwright.models.mixture.dependence import layout_of
from linkwright.models.mixture.em import TrainingPairs
from linkwright.models.mixture.evidence import evidence_codes
from linkwright.models.mixture.layout import Layout
from linkwright.models.mixture.profiles import profile_of
from linkwright.models.mixture.weak_labels import SampledPairs, measured_traits

# A sampled pair that stands for more pairs than this is too rough a guide to matches, and counts as none.
_MAX_MATCH_WEIGHT = 100


@dataclass(frozen=True)
class Labels:
    """The places, among the candidates, of the pairs that reviewers have decided."""

    same: np.ndarray
    different: np.ndarray


class TrainingSample:
    """Up to `max_candidates` of the candidates, the sampled other pairs, and the pairs of identical rows."""

    def __init__(
        self, comparer: LevelComparer, comparisons: Comparisons, scope: Scope,
        copies: np.ndarray, decided: Labels, max_candidates: int,
    ) -> None:  # fmt: skip
        count = len(comparisons.candidates)
        step = count // max_candidates + 1
        self.has_all_candidates = step == 1
        drawn = np.arange(0, count, step)
        if len(decided.same) or len(decided.different):
            drawn = np.union1d(drawn, np.r_[decided.same, decided.different])
        taken = np.r_[drawn, count : len(comparisons.outcomes)].astype(np.int64)
        weights = np.r_[np.full(len(drawn), step), comparisons.sample_weights]
        labels = np.full(len(taken), np.nan, np.float32)
        labels[len(drawn) :][comparisons.sample_weights > _MAX_MATCH_WEIGHT] = 0
        for label, places in ((1, decided.same), (0, decided.different)):
            at = np.searchsorted(drawn, places)
            labels[at], weights[at] = label, 1
        left, right = comparisons.left[taken], comparisons.right[taken]

        has_pairs_of_copies = (copies > 1) & np.array(scope.within)[scope.source]
        repeated = np.flatnonzero(has_pairs_of_copies)[::step].astype(np.int32)
        among_copies = step / 2 * copies[repeated] * (copies[repeated] - 1)
        self.left, self.right = np.r_[left, repeated], np.r_[right, repeated]
        self.outcomes = np.r_[comparisons.outcomes[taken], comparer.outcomes(repeated, repeated)]
        self.weights = np.r_[weights * copies[left] * copies[right], among_copies]
        self.labels = np.r_[labels, np.full(len(repeated), np.nan)]

        fields = comparer.fields
        self._pairs = SampledPairs(fields, self.outcomes, self.left)
        profile = profile_of([each.type for each in fields], [each.role for each in fields])
        weak_labels = profile.weak_labels(self._pairs)
        self.on_m = weak_labels.on_m
        self._non_matches = weak_labels.non_matches & (self.labels != 1)
        self.labels[self._non_matches] = 0

    def layout(self) -> Layout:
        agrees = level_of(self.outcomes[self._non_matches]) == EXACT
        traits = measured_traits(self._pairs, self.weights)
        return layout_of(self._pairs.fields, agrees, self.weights[self._non_matches], traits)

    def pairs(self, layout: Layout, bins: np.ndarray, row_weights: np.ndarray, rows: float) -> TrainingPairs:
        codes = evidence_codes(layout, self.outcomes, self.left, self.right, bins)
        weights = self.weights * row_weights[self.left] * row_weights[self.right]
        return TrainingPairs(codes, weights, self.labels, rows)
