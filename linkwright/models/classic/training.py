"""A scorer that learns: from its pairs, from labels, or not at all because a saved model is given."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linkwright.errors import InputError
from linkwright.models.classic.labels import (
    MIN_LABELS,
    QUESTIONS,
    first_questions,
    labels_of,
    least_certain,
    one_of_each,
)
from linkwright.models.classic.learned import Learned
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.scorer import ComparedPairs, ScoredPairs, Scorer
from linkwright.models.classic.two_class import by_em
from linkwright.progress import Progress
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# A share of links. In generated people, no two columns of true matches differ as often as this.
_MAX_DIFFERING = 1 / 3
NOTHING_LEARNED = (
    "No group of pairs stands out as matches, so nothing was linked. Either there are no duplicates, or "
    "look-alikes such as neighbours outnumber them. Compare fewer columns that say the same thing, such as "
    "city and postcode, or use the automatic method."
)


class LearningScorer(Scorer):
    reusable = True
    calibrated = True  # Its probabilities can be taken at face value.

    def fit(self, patterns: Patterns, compared: ComparedPairs) -> Learned | None:
        """Return the model of these patterns, or None if no group of them stands out as matches."""
        raise NotImplementedError

    def read(self, learned: Any, spec: Spec) -> Learned:
        """Return the model whose JSON is `learned`."""
        raise NotImplementedError

    def predict(
        self, model: Any, patterns: Patterns, of_pair: np.ndarray, compared: ComparedPairs
    ) -> np.ndarray:
        """Return each pair's match probability. `of_pair` has each pair's pattern."""
        return model.predict_all(patterns)[of_pair]

    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        """Refuse a saved model that can't score a vector."""
        if spec.model is None:
            return
        codes = np.zeros((1, len(names())), np.uint8)
        trial, _ = Patterns.count(codes, np.array([-1]), np.empty(0), spec.missing)
        try:
            self.read(spec.model.learned, spec).predict(trial)
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, InputError) else "its numbers don't fit its columns."
            raise InputError(f"The saved model is damaged: {cause}") from None

    def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
        inputs, spec, pairs = compared.inputs, compared.spec, compared.pairs
        trains = self.is_supervised(spec)
        share = compared.settings["training_share"] if trains else 0
        keys = fingerprints(inputs, spec)
        labels, held_out = labels_of(inputs, pairs, share, keys)
        patterns, of_pair = Patterns.count(compared.codes, labels, compared.sample_weights, spec.missing)

        def questions(choose: Callable[..., np.ndarray], probability: np.ndarray) -> np.ndarray:
            is_open = (labels < 0) & ~inputs.reviews.pairs.contains(pairs.left, pairs.right)
            at = one_of_each(pairs, of_pair, is_open, content_order(keys, inputs, spec))
            return at[choose(probability[at], patterns[of_pair[at]].vectors.mean(axis=1))]

        same, different = patterns.matches.sum(), patterns.non_matches.sum()
        if trains and min(same, different) < MIN_LABELS:
            guess = by_em(patterns).predict_all(patterns)[of_pair]
            return ScoredPairs(
                guess,
                level=None,
                warnings=(_untrained(same, different),),
                questions=questions(first_questions, guess),
                calibrated=False,
            )

        learned = self.read(spec.model.learned, spec) if spec.model else None
        if learned is None and len(pairs):
            learned = self.fit(patterns, compared)
        if learned is None:
            return ScoredPairs(np.zeros(len(pairs)), level=None, warnings=(NOTHING_LEARNED,))
        probability = self.predict(learned, patterns, of_pair, compared)
        model = learned.model_dump(mode="json")
        if not trains:
            warnings = _look_alikes(patterns[of_pair[probability >= 0.5]], compared.names)
            calibrated = self.calibrated and not warnings
            return ScoredPairs(probability, model=model, warnings=warnings, calibrated=calibrated)
        # Labels from the truth are a fair sample. Pairs that were chosen for being doubtful are not.
        has_fair_labels = held_out is not None and share > 0
        return ScoredPairs(
            probability,
            model=model,
            warnings=() if held_out is None else (_measured_on(same, different, held_out),),
            held_out=held_out,
            questions=None if has_fair_labels else questions(least_certain, probability),
            calibrated=self.calibrated and has_fair_labels,
        )


def _look_alikes(links: Patterns, columns: list[str]) -> tuple[str, ...]:
    """Return a warning if the links look like relatives, who all differ in the same few columns."""
    differing = links.differs.sum(axis=0) / max(len(links), 1)
    names = [name for name, share in zip(columns, differing, strict=True) if share > _MAX_DIFFERING]
    if len(names) < 2:
        return ()
    return (
        f"Many links differ in {' and '.join(names)}, so they may be relatives or look-alikes, which this "
        "method can't tell from matches. Check some, and consider a never-link rule or the automatic method.",
    )


def _untrained(same: int, different: int) -> str:
    return (
        "Nothing is linked yet, and the scores are a first guess: this method learns from examples. "
        f"It needs {MIN_LABELS} pairs that are the same and {MIN_LABELS} that differ, "
        f"and has {same:,} and {different:,}. Answer the first {QUESTIONS} or so pairs to review, "
        "then have it learn from your decisions. Or give it known matches."
    )


def _measured_on(same: int, different: int, held_out: np.ndarray) -> str:
    return (
        f"The model was trained on {same:,} matches and {different:,} non-matches. Accuracy is measured only "
        f"on the {held_out.sum():,} rows whose entities were held out of training."
    )
