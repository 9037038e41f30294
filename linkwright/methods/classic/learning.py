"""A classic method that learns: from its pairs, from labels, or not at all because a saved model is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkwright.errors import InputError
from linkwright.methods.classic import labels as labelling
from linkwright.methods.classic.learned import Learned
from linkwright.methods.classic.patterns import Patterns
from linkwright.methods.classic.steps import Compared, Judged, classic
from linkwright.methods.classic.two_class import by_em
from linkwright.methods.method import Method
from linkwright.sources.fingerprints import content_order, fingerprints
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

# A share of links. In generated people, no two columns of true matches differ as often as this.
_SUSPECT = 1 / 3
NOTHING_LEARNED = (
    "No group of pairs stands out as matches, so nothing was linked. Either there are no duplicates, or "
    "look-alikes such as neighbours outnumber them. Compare fewer columns that say the same thing, such as "
    "city and postcode, or use the automatic method."
)


@dataclass(frozen=True)
class Learner:
    fit: Callable[[Patterns, Compared], Learned | None]  # None: nothing stands out as matches.
    read: Callable[[Any, Spec], Learned]  # From its JSON.
    supervised: Callable[[Spec], bool] = lambda spec: False
    check: Callable[[Spec], object] = lambda spec: None  # Of the settings to learn with.
    # Each pair's chance from its pattern's, where more than the pattern counts.
    refine: Callable[[Any, Patterns, np.ndarray, Compared], np.ndarray] | None = None
    calibrated: bool = True

    def method(self, **declared: Any) -> Method:
        return classic(self._judge, reusable=True, supervised=self._trains, check=self._check, **declared)

    def _trains(self, spec: Spec) -> bool:
        return spec.model is None and self.supervised(spec)

    def _check(self, inputs: Inputs, spec: Spec) -> None:
        if spec.model is None:
            self.check(spec)
            return
        codes = np.zeros((1, len(spec.columns)), np.uint8)
        trial, _ = Patterns.count(codes, np.array([-1]), np.empty(0), spec.missing)
        try:
            self.read(spec.model.learned, spec).chances(trial)
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, InputError) else "its numbers don't fit its columns."
            raise InputError(f"The saved model is damaged: {cause}") from None

    def _judge(self, job: Compared) -> Judged:
        inputs, spec, trains = job.inputs, job.spec, self._trains(job.spec)
        keys = fingerprints(inputs, spec)
        share = job.settings["training_share"] if trains else 0
        labels, held_out = labelling.labels_of(inputs, job.pairs, share, keys)
        patterns, of_pair = Patterns.count(job.codes, labels, job.sample_weights, spec.missing)

        def asking(choose: Callable[[np.ndarray, np.ndarray], np.ndarray], chance: np.ndarray) -> np.ndarray:
            answered = inputs.reviews.pairs.contains(job.pairs.left, job.pairs.right)
            rank = content_order(keys, inputs, spec)
            at = labelling.one_of_each(job.pairs, of_pair, (labels < 0) & ~answered, rank)
            return at[choose(chance[at], patterns[of_pair[at]].vectors.mean(axis=1))]

        same, different = patterns.matches.sum(), patterns.non_matches.sum()
        if trains and min(same, different) < labelling.FEWEST:
            guess = by_em(patterns).all_chances(patterns)[of_pair]
            questions = asking(labelling.first_questions, guess)
            return Judged(guess, None, {}, (_untrained(same, different),), None, questions, calibrated=False)

        learned = self.read(spec.model.learned, spec) if spec.model else None
        if learned is None and len(job.pairs):
            learned = self.fit(patterns, job)
        if learned is None:
            return Judged(np.zeros(len(job.pairs)), None, warnings=(NOTHING_LEARNED,))
        chance = (
            self.refine(learned, patterns, of_pair, job)
            if self.refine
            else learned.all_chances(patterns)[of_pair]
        )
        model = learned.model_dump(mode="json")
        if not trains:
            warnings = _look_alikes(patterns[of_pair[chance >= 0.5]], spec)
            return Judged(chance, model=model, warnings=warnings, calibrated=self.calibrated and not warnings)
        return Judged(
            chance,
            model=model,
            warnings=() if held_out is None else (_measured_on(same, different, held_out),),
            held_out=held_out,
            questions=asking(labelling.least_certain, chance) if held_out is None or not share else None,
            # Pairs chosen for being doubtful are no fair sample of the rest.
            calibrated=self.calibrated and held_out is not None and share > 0,
        )


def _look_alikes(links: Patterns, spec: Spec) -> tuple[str, ...]:
    """Errors in matches fall now in one column and now in another. Relatives all differ in the same few."""
    differing = (links.compared & ~links.agrees).sum(axis=0) / max(len(links), 1)
    names = [column.label for column, share in zip(spec.columns, differing, strict=True) if share > _SUSPECT]
    if len(names) < 2:
        return ()
    return (
        f"Many links differ in {' and '.join(names)}, so they may be relatives or look-alikes, which this "
        "method can't tell from matches. Check some, and consider a never-link rule or the automatic method.",
    )


def _untrained(same: int, different: int) -> str:
    return (
        "Nothing is linked yet, and the scores are a first guess: this method learns from examples. "
        f"It needs {labelling.FEWEST} pairs that are the same and {labelling.FEWEST} that differ, "
        f"and has {same:,} and {different:,}. Answer the first {labelling.QUESTIONS} or so pairs to review, "
        "then have it learn from your decisions. Or give a truth file."
    )


def _measured_on(same: int, different: int, held_out: np.ndarray) -> str:
    return (
        f"The model was trained on {same:,} matches and {different:,} non-matches. Accuracy is measured only "
        f"on the {held_out.sum():,} rows whose entities were held out of training."
    )
