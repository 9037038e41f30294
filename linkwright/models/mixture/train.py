"""Comparisons → PairScores: fit the model, find rough entities, count values among those, and fit again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from linkwright.compare.by_type import Comparisons, LevelComparer
from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.core.partitions import partitioned
from linkwright.core.scope import Scope
from linkwright.core.spill import Spool, set_aside
from linkwright.core.threads import slices
from linkwright.encode.encoded import Encoded
from linkwright.levels.comparison import EXACT
from linkwright.models.em import Estimate
from linkwright.models.mixture.constraints import Constraints
from linkwright.models.mixture.em import TrainingPairs, estimate
from linkwright.models.mixture.model import PAIRS_AT_ONCE, Model
from linkwright.models.mixture.priors import Priors, with_term_frequencies
from linkwright.models.mixture.reuse import Earlier
from linkwright.models.mixture.roles import ROLES
from linkwright.models.mixture.term_frequency import frequency_bins
from linkwright.models.mixture.training_sample import Labels, TrainingSample
from linkwright.progress import Progress

MAX_COPIES = 4  # Identical rows count as at most this many, or a few of them would be the whole list.
_MAX_CANDIDATES = 400_000  # To learn from. More hardly move the estimates.
_MAX_COMPETING_CANDIDATES = 3_000_000  # The same where much of the evidence is in how rivals compare.
# An entity's pairs grow as the square of its rows, so one large entity would teach the model all that it
# knows. Once it is found, its rows together count as no more than this many.
_MAX_ENTITY_WEIGHT = 10
_SURE = 0.9


class Competition(Protocol):
    """How candidates compete for rows. `chosen` are places among the candidates, and `odds` are theirs."""

    @property
    def needs_all_candidates(self) -> bool: ...

    def boosted(self, chosen: np.ndarray, odds: np.ndarray) -> np.ndarray: ...

    def probabilities(self, chosen: np.ndarray, odds: np.ndarray, rounds: int = 3) -> np.ndarray: ...


@dataclass(frozen=True)
class Scorer:
    """A fitted model with the rows that it scores."""

    comparer: LevelComparer
    model: Model
    bins: np.ndarray  # The term frequency bins, of shape (rows, fields).
    known: tuple[Pairs, np.ndarray] | None = None  # Pairs that were compared already, and their outcomes.

    def outcomes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return the outcomes of any pairs of rows. Only those that are not `known` are compared."""
        if self.known is None or not len(self.known[0]):
            return self.comparer.outcomes(left, right)
        places = self.known[0].places(left, right)
        found, new = self.known[1].take(places, axis=0), np.flatnonzero(places < 0)
        found[new] = self.comparer.outcomes(left[new], right[new])
        return found

    def knowing_only(self, pairs: Pairs) -> "Scorer":
        """Return the scorer with only these pairs `known`, among which one is found sooner."""
        if self.known is None:
            return self
        places = self.known[0].places(pairs.left, pairs.right)
        places = places[places >= 0]
        return replace(self, known=(self.known[0][places], self.known[1].take(places, axis=0)))

    def odds(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Compare any pairs of rows, and return their posterior odds."""
        left, right = left.astype(np.int32), right.astype(np.int32)
        return self.model.pair_odds(self.outcomes(left, right), left, right, self.bins)


@dataclass(frozen=True)
class PairScores:
    scorer: Scorer
    chosen: np.ndarray  # The places of the candidates that are not hopeless,
    pairs: Pairs  # those pairs,
    odds: np.ndarray  # and their posterior odds, each on its own.
    is_identifiable: bool  # Identical rows are more likely one entity than a coincidence.
    estimates: list[Estimate[Model]]  # Of each run of EM.


def train(
    encoded: Encoded,
    comparer: LevelComparer,
    comparisons: Comparisons,
    decided: Labels,
    competition: Competition | None,
    earlier: Earlier | None,
    min_probability: float,
    progress: Progress,
) -> PairScores:
    """Fit the model and score the candidates. EM starts from an `earlier` model, unless that is frozen."""
    scope, fields = encoded.scope, encoded.fields
    copies = np.minimum(np.bincount(encoded.of_row), MAX_COPIES).astype(np.int8)
    filled = set_aside(np.array([field.filled for field in fields])).T
    limit = _MAX_COMPETING_CANDIDATES if competition and competition.needs_all_candidates else _MAX_CANDIDATES
    sample = TrainingSample(comparer, comparisons, scope, copies, decided, limit)
    layout = earlier.layout(sample.layout()) if earlier else sample.layout()
    priors = Priors.default(layout, scope)
    if earlier:
        priors = earlier.priors(priors, scope)
    frozen = earlier if earlier and earlier.frozen else None
    population = frozen.population if frozen else None

    def first_model(weights: np.ndarray, bins: np.ndarray) -> tuple[Model, int]:
        weighted = replace(scope, sizes=tuple(round(own.sum()) for own in scope.split(weights)))
        rows = _rows_with_partners(weighted)
        model = with_term_frequencies(priors.mean_model(rows, weighted.pair_count), bins, filled)
        return frozen.model(model, weighted.pair_count) if frozen else model, rows

    row_weights = encoded.counted.astype(float)
    bins = frequency_bins(fields, copies * row_weights, population=population)
    model, rows = first_model(copies * row_weights, bins)
    is_identifiable = _is_identifiable(Scorer(comparer, model, bins), filled)
    # Rivals can be weighed in training only when all of them are in the sample.
    assign = None
    if competition and sample.has_all_candidates:
        assign = _assigning(competition, len(comparisons.candidates))
    estimates = []

    def fitted(start: Model, pairs: TrainingPairs) -> Model:
        estimates.append(estimate(start, priors, Constraints.of(layout, sample.on_m), pairs, assign))
        return estimates[-1].parameters

    progress.advance(0, "Learning from your data")
    if is_identifiable and not frozen:
        model = fitted(model, sample.pairs(layout, bins, row_weights, rows))
    # Competition may lift a pair's odds a hundredfold, and counting values among entities far more.
    chosen, odds = _plausible(model, comparisons, None, bins, competition, min_probability / 1e5)

    if is_identifiable:
        probability = competition.probabilities(chosen, odds) if competition else odds / (1 + odds)
        sure = comparisons.candidates[chosen[probability > _SURE]]
        entities = components(scope.rows, sure.left, sure.right)
        bins = frequency_bins(fields, copies, entities, population)
        model = model if frozen else with_term_frequencies(model, bins, filled)
        row_weights = np.minimum(_MAX_ENTITY_WEIGHT / np.bincount(entities, copies)[entities], 1)
        among: np.ndarray | None = chosen
        if row_weights.mean() < 0.8:  # Large entities have shaped the model so far, so it starts again.
            comparer, among = _with_entity_idf(comparer, entities), None
            comparisons = replace(
                comparisons, outcomes=comparer.outcomes(comparisons.left, comparisons.right)
            )
            sample = TrainingSample(comparer, comparisons, scope, copies, decided, limit)
            model, rows = first_model(copies * row_weights, bins)
        progress.advance(0.5, "Learning from your data")
        if not frozen:
            model = fitted(model, sample.pairs(layout, bins, row_weights, rows))
        chosen, odds = _plausible(model, comparisons, among, bins, competition, min_probability / 100)
    pairs, outcomes = comparisons.candidates[chosen], set_aside(comparisons.outcomes.take(chosen, axis=0))
    scorer = Scorer(comparer, model, bins, known=(pairs, outcomes))
    return PairScores(scorer, chosen, pairs, odds, is_identifiable, estimates)


def _is_identifiable(scorer: Scorer, filled: np.ndarray) -> bool:
    """Return whether a row that is copied without error would outweigh the odds of a stranger like it."""
    rows = np.arange(0, len(filled), max(len(filled) // 1000, 1))
    has_errors = [kind.comparison.term_frequencies for kind in scorer.model.layout.types]
    without_error = np.where(filled[rows] & has_errors, scorer.model.m[:, EXACT], 1).prod(axis=1)
    return bool(np.quantile(scorer.odds(rows, rows) / without_error, 0.75) > 1)


def _rows_with_partners(scope: Scope) -> int:
    """Return how many rows could have a partner: all of them, an update's new ones, or a merge's pairs."""
    if scope.is_bipartite:
        return 2 * min(scope.sizes)
    return scope.sizes[1] if scope.within == (False, True) else scope.rows


def _plausible(
    model: Model, comparisons: Comparisons, among: np.ndarray | None, bins: np.ndarray,
    competition: Competition | None, min_odds: float,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """Return the places of the candidates that reach `min_odds`, `among` some or all, and their odds."""
    _ = model.table  # It is made before the threads start.

    def weigh(part: slice) -> tuple[np.ndarray, np.ndarray]:
        at = np.arange(part.start, part.stop) if among is None else among[part]
        outcomes = comparisons.outcomes.take(at, axis=0)
        odds = model.pair_odds(outcomes, comparisons.left[at], comparisons.right[at], bins)
        is_plausible = (competition.boosted(at, odds) if competition else odds) >= min_odds
        return at[is_plausible], odds[is_plausible]

    places, all_odds = Spool(np.empty(0, np.int64)), Spool(np.empty(0))
    for at, odds in partitioned(
        "scoring", weigh, slices(len(comparisons.candidates if among is None else among), PAIRS_AT_ONCE)
    ):
        places.append(at)
        all_odds.append(odds)
    return places.array(), all_odds.array()


def _assigning(competition: Competition, candidates: int) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from odds to probabilities for the training pairs. The candidates come first."""

    def assign(odds: np.ndarray) -> np.ndarray:
        probability = odds / (1 + odds)
        live = np.flatnonzero(competition.boosted(np.arange(candidates), odds[:candidates]) > 1e-4)
        probability[live] = competition.probabilities(live, odds[live], rounds=1)
        return probability

    return assign


def _with_entity_idf(comparer: LevelComparer, entities: np.ndarray) -> LevelComparer:
    """Return a comparer whose IDF counts each entity's spellings of a name as one.

    Otherwise a much misspelt name makes its own words look common, and its slips look important.
    """
    fields = list(comparer.fields)
    for index, field in enumerate(fields):
        if ROLES[field.role].names_thing and field.vectors is not None:
            owner = np.zeros(field.size, np.int32)
            owner[field.codes] = entities
            fields[index] = replace(field, vectors=field.vectors.recounted(1 / np.bincount(owner)[owner]))
    return LevelComparer(fields)
