"""Fitting the model to one job: learn, form rough entities, count rarity among those, and learn again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkwright.models.auto import rivals
from linkwright.models.auto.comparing import Comparer
from linkwright.models.auto.learning import Lessons, first_model, learn, with_rarities
from linkwright.models.auto.model import Layout, Model
from linkwright.models.auto.rarity import rarities
from linkwright.models.auto.rivals import Rivalry
from linkwright.models.auto.standing import Standing
from linkwright.models.method import Arrays
from linkwright.pairs import Pairs, Scope
from linkwright.progress import Progress
from linkwright.resolve.entities import group
from linkwright.threads import in_parallel, slices

_MOST_COPIES = 4  # Identical rows count as at most this many, or a few of them would be the whole list.
_MOST_LESSONS = 400_000  # Candidates to learn from. More hardly move the estimates.
_MOST_RIVALS = 3_000_000  # In a merge of things, where much of the evidence is in how rivals compare.
_HEAVY_SAMPLE = 100  # A sampled pair that stands for more pairs than this is too rough a guide to matches.
_ROUNDS = (16, 10)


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


@dataclass(frozen=True)
class Fit:
    model: Model
    rarity: np.ndarray
    pairs: Pairs  # The candidates that aren't hopeless,
    odds: np.ndarray  # and their odds, each on its own.
    shared: (
        np.ndarray | None
    )  # Their probabilities, where rivals compete and entities are no more than pairs.
    telling: bool  # Identical rows are more likely one entity than a coincidence.


def fit(compared: Compared, partners: str, least: float, progress: Progress) -> Fit:
    scope, fields = compared.scope, compared.comparer.fields
    copies = np.minimum(compared.copies, _MOST_COPIES)
    filled = np.array([field.codes > 0 for field in fields])
    rarity = rarities(fields, copies)
    a, b = (int(side.sum()) for side in np.split(copies, [scope.rows_a]))
    counted = Scope(a, b, scope.within_a, scope.within_b)
    rows = counted.rows if scope.within_a else b if scope.within_b else 2 * min(a, b)
    model = first_model(Layout.of(fields), rows, counted.pair_count, rarity, filled)
    spread_rows = np.arange(0, scope.rows, max(scope.rows // 1000, 1))
    telling = np.quantile(compared.identical_odds(model, rarity, spread_rows), 0.75) > 1

    contest = _Contest(compared, copies, partners) if compared.across else None
    syllabus = _Syllabus(compared, copies, _MOST_RIVALS if contest and contest.standing else _MOST_LESSONS)
    chosen = np.arange(len(compared.candidates))
    for turn, rounds in enumerate(_ROUNDS):
        progress.advance(turn / len(_ROUNDS), "Learning from your data")
        # Rivals can be weighed only when all of them are among the lessons.
        compete = contest.among_lessons if contest and syllabus.whole else None
        model = learn(model, syllabus.lessons(model, rarity, rows), rounds * telling, compete)
        odds = compared.odds(model, rarity, chosen)
        lifted = contest.lifted(chosen, odds) if contest else odds
        # Rivalry may lift odds a hundredfold, and counting rarity among entities far more.
        plausible = lifted >= least * (1e-2 if turn else 1e-5)
        chosen, odds = chosen[plausible], odds[plausible]
        pairs = compared.candidates[chosen]
        chance = contest.settle(chosen, odds) if contest else odds / (1 + odds)
        if not turn and telling:
            rarity = rarities(fields, copies, group(scope, pairs.left, pairs.right, chance, 0.5))
            model = with_rarities(model, rarity, filled)
    shared = chance if contest and not contest.rivalry.duplicates else None
    return Fit(model, rarity, pairs, odds, shared, bool(telling))


class _Syllabus:
    """The pairs to learn from: the candidates or a share of them, the sampled others, and identical rows."""

    def __init__(self, compared: Compared, copies: np.ndarray, most: int) -> None:
        arrays, count, scope = compared.arrays, len(compared.candidates), compared.scope
        known = np.full(len(compared.outcomes), np.nan)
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

    def lessons(self, model: Model, rarity: np.ndarray, rows: int) -> Lessons:
        codes = model.layout.codes(self.outcomes, self.left, self.right, rarity)
        return Lessons(codes, self.weights, self.known, rows)


class _Contest:
    """The competition among a merge's candidates, measured anew each time that it is held."""

    def __init__(self, compared: Compared, copies: np.ndarray, partners: str) -> None:
        self.compared, self.copies, self.partners = compared, copies, partners
        self.rivalry = Rivalry()
        self.standing: Standing | None = None
        fields, pairs = [(field.kind, field.role) for field in compared.comparer.fields], compared.candidates
        if ("title", "name") in fields:
            names = compared.outcomes[: len(pairs), fields.index(("title", "name"))]
            self.standing = Standing.of(pairs, names, compared.scope.rows)

    def lifted(self, chosen: np.ndarray, odds: np.ndarray) -> np.ndarray:
        return odds * self.standing.lift[self.standing.band[chosen]] if self.standing else odds

    def settle(self, chosen: np.ndarray, odds: np.ndarray, turns: int = 3) -> np.ndarray:
        """The probabilities of these candidates, once their rivals have had their share."""
        scope, pairs = self.compared.scope, self.compared.candidates[chosen]
        for _ in range(turns):
            lifted = self.lifted(chosen, odds)
            chance = self.rivalry.probabilities(pairs.left, pairs.right, lifted, scope.rows)
            self.rivalry = rivals.measure(pairs, lifted, chance, self.copies, scope, self.partners)
            self.standing = self.standing and self.standing.adjusted(chosen, chance, 1 / self.rivalry.lift)
        return chance

    def among_lessons(self, odds: np.ndarray) -> np.ndarray:
        chance, every = odds / (1 + odds), np.arange(len(self.compared.candidates))
        live = np.flatnonzero(self.lifted(every, odds[: len(every)]) > 1e-4)
        chance[live] = self.settle(live, odds[live], turns=1)
        return chance
