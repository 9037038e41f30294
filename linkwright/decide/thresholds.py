"""The thresholds of a job: the scores from which a pair is linked, and from which it goes to review."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from linkwright.core.scores import DOUBTFUL_FROM, LEVEL_SLACK, SURE_FROM, Scores
from linkwright.errors import InputError, LevelNotKept
from linkwright.evaluate.costs import Interval, cost_actions, first_of, intervals, within_bounds
from linkwright.evaluate.profit import best_levels
from linkwright.evaluate.stats import histogram_of, job_stats
from linkwright.methods import METHODS
from linkwright.sources.inputs import Inputs
from linkwright.spec import Action, Spec


@dataclass(frozen=True)
class Bands:
    probabilities: bool  # Scores are probabilities, and not levels.
    level: float | None  # Link from here up. None: link nothing.
    chosen_by: Literal["you", "model", "truth", "profit", "costs", "error bounds"]
    review_from: float | None = None  # Unlinked pairs from here up go to review. None: none do.
    sure_from: float = 0  # Links below this need a look too.
    actions: tuple[Action, ...] = ()
    intervals: tuple[Interval, ...] = ()
    warnings: tuple[str, ...] = ()

    def lowest(self, level: float | None) -> float:
        """Return the lowest score that counts as reaching a level."""
        return np.inf if level is None else level - (0 if self.probabilities else LEVEL_SLACK)


def _actions(spec: Spec) -> tuple[Action, ...]:
    return cost_actions(spec.costs) if spec.costs else spec.actions


def check_bands(inputs: Inputs, spec: Spec) -> None:
    """Refuse settings that can give no bands, before any work is done."""
    if _actions(spec) or spec.error_bounds:
        if not METHODS[spec.method.name].probabilities and inputs.truth is None:
            raise InputError(
                "Costs and error bounds need probabilities. Use the automatic method, or give truth."
            )
        if spec.actions:
            intervals(spec.actions)


def choose_bands(inputs: Inputs, spec: Spec, scores: Scores) -> Bands:
    """Choose the cut-offs. Raise `LevelNotKept` if a pair that they would link was not kept."""
    check_bands(inputs, spec)
    probabilities = METHODS[spec.method.name].probabilities
    if _actions(spec):
        bands = _by_costs(inputs, spec, scores, probabilities)
    elif spec.error_bounds:
        bands = _by_error_bounds(inputs, spec, scores, probabilities)
    elif probabilities:
        bands = Bands(True, scores.level, "model", DOUBTFUL_FROM, SURE_FROM)
        if spec.penalty != spec.reward:
            bands = replace(bands, level=spec.penalty / (spec.penalty + spec.reward), chosen_by="profit")
    elif inputs.truth is not None:
        best = best_levels(job_stats(inputs, scores), spec.penalty, spec.reward)["per_link"]
        bands = Bands(False, best.level, "truth")
    else:
        bands = Bands(False, scores.level, "model")
    if probabilities and scores.level is None:  # The model learned nothing, so it can justify no link.
        bands = replace(bands, level=None)
        # Its scores are then a first guess, and only the pairs that it asks about are worth a look.
        if scores.questions is not None:
            bands = replace(bands, review_from=None)
    if spec.level is not None:
        bands = replace(bands, level=spec.level, chosen_by="you")
    if spec.review_from is not None:
        bands = replace(bands, review_from=spec.review_from)
    for level in (spec.review_from, bands.level):
        if level is not None and not _all_kept(scores, bands, level):
            raise LevelNotKept(level)
    if bands.review_from is not None and not _all_kept(scores, bands, bands.review_from):
        warning = f"Pairs below {scores.kept_from:.4g} were not kept, so the review band starts there."
        bands = replace(bands, review_from=scores.kept_from, warnings=(warning,))
    return bands


def match_probabilities(inputs: Inputs, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Return the levels that occur, and the truth's share of matches at each, by isotonic regression."""
    from scipy.optimize import isotonic_regression

    histogram = histogram_of(inputs, scores)
    assert histogram.true_pairs is not None
    occurs = histogram.pairs > 0
    pairs = histogram.pairs[occurs]
    smoothed = isotonic_regression(histogram.true_pairs[occurs] / pairs, weights=pairs).x
    return histogram.levels[occurs], smoothed


def _all_kept(scores: Scores, bands: Bands, level: float) -> bool:
    if bands.probabilities or scores.histogram is None:
        return level >= scores.kept_from
    levels = scores.histogram.levels
    return not np.any((levels >= bands.lowest(level)) & (levels < scores.kept_from))


def _by_costs(inputs: Inputs, spec: Spec, scores: Scores, probabilities: bool) -> Bands:
    actions = _actions(spec)
    found = intervals(actions)
    starts = [first_of(found, "link"), first_of(found, "review")]
    if not probabilities:
        levels, probability = match_probabilities(inputs, scores)
        reaching = [levels[:0] if start is None else levels[probability >= start] for start in starts]
        starts = [float(found[0]) if len(found) else None for found in reaching]
    return Bands(probabilities, starts[0], "costs", starts[1], actions=actions, intervals=tuple(found))


def _by_error_bounds(inputs: Inputs, spec: Spec, scores: Scores, probabilities: bool) -> Bands:
    assert spec.error_bounds
    if probabilities:
        levels, pairs = np.unique(scores.score, return_counts=True)
        matches = pairs * levels
    else:
        histogram = histogram_of(inputs, scores)
        assert histogram.true_pairs is not None
        levels, pairs, matches = histogram.levels, histogram.pairs, histogram.true_pairs
    m = matches / (matches.sum() or 1)
    u = (pairs - matches) / (inputs.scope.pair_count - matches.sum() or 1)
    usual = np.inf if scores.level is None else scores.level
    level, review_from = within_bounds(spec.error_bounds, levels, m, u, usual)
    return Bands(probabilities, level, "error bounds", review_from)
