"""Fitting the model to one job: learn, form rough entities, count rarity among those, and learn again."""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.models.auto import rivals
from linkwright.models.auto.compared import Compared, Syllabus
from linkwright.models.auto.learning import first_model, learn, with_rarities
from linkwright.models.auto.model import Model
from linkwright.models.auto.priors import Priors
from linkwright.models.auto.rarity import rarities
from linkwright.models.auto.reuse import Earlier
from linkwright.models.auto.rivals import Rivalry
from linkwright.models.auto.standing import Standing
from linkwright.pairs import Pairs
from linkwright.progress import Progress
from linkwright.resolve.entities import components

_MOST_COPIES = 4  # Identical rows count as at most this many, or a few of them would be the whole list.
_MOST_LESSONS = 400_000  # Candidates to learn from. More hardly move the estimates.
_MOST_RIVALS = 3_000_000  # In a merge of things, where much of the evidence is in how rivals compare.
# An entity's pairs grow as the square of its rows, so one large entity would teach the model all it knows.
# Once it is found, its rows together count as no more than this many.
_MOST_SAY = 10
_SURE = 0.9
_ROUNDS = (14, 12)


@dataclass(frozen=True)
class Fit:
    compared: Compared
    model: Model
    rarity: np.ndarray
    pairs: Pairs  # The candidates that aren't hopeless,
    odds: np.ndarray  # and their odds, each on its own.
    # Their probabilities, where rivals compete for rows and there are no larger entities to grow.
    shared: np.ndarray | None
    telling: bool  # Identical rows are more likely one entity than a coincidence.


def fit(compared: Compared, partners: str, least: float, earlier: Earlier | None, progress: Progress) -> Fit:
    """EM starts from an `earlier` model, or takes it as it stands if it is frozen."""
    scope, fields = compared.scope, compared.comparer.fields
    copies = np.minimum(compared.copies, _MOST_COPIES)
    filled = np.array([field.codes > 0 for field in fields])
    contest = _Contest(compared, copies, partners) if compared.across else None
    most = _MOST_RIVALS if contest and contest.standing else _MOST_LESSONS
    syllabus = Syllabus(compared, copies, most)
    frozen = earlier if earlier and earlier.frozen else None
    population = frozen.population if frozen else None
    say = compared.arrays["counted"].astype(float)
    rarity, layout = rarities(fields, copies * say, population=population), syllabus.layout()
    priors = Priors.default(layout, scope)
    if earlier:
        layout = earlier.layout(layout)
        priors = earlier.priors(Priors.default(layout, scope), scope)

    def start(counts: np.ndarray, rarity: np.ndarray) -> tuple[Model, int]:
        a, b = (round(side.sum()) for side in np.split(counts, [scope.rows_a]))
        rows = a + b if scope.within_a else b if scope.within_b else 2 * min(a, b)
        pairs = replace(scope, rows_a=a, rows_b=b).pair_count
        model = first_model(priors, rows, pairs, rarity, filled)
        return frozen.model(model, pairs) if frozen else model, rows

    model, rows = start(copies * say, rarity)
    some_rows = np.arange(0, scope.rows, max(scope.rows // 1000, 1))
    telling = bool(np.quantile(compared.identical_odds(model, rarity, some_rows), 0.75) > 1)
    # Rivals can be weighed only when all of them are among the lessons.
    compete = contest.among_lessons if contest and syllabus.whole else None
    chosen = np.arange(len(compared.candidates))
    for turn, rounds in enumerate(_ROUNDS):
        progress.advance(turn / len(_ROUNDS), "Learning from your data")
        if telling and not frozen:
            model = learn(model, priors, syllabus.lessons(layout, rarity, say, rows), rounds, compete)
        odds = compared.odds(model, rarity, chosen)
        # Rivalry may lift odds a hundredfold, and counting rarity among entities far more.
        plausible = (contest.lifted(chosen, odds) if contest else odds) >= least * (1e-2 if turn else 1e-5)
        chosen, odds = chosen[plausible], odds[plausible]
        pairs = compared.candidates[chosen]
        chance = contest.settle(chosen, odds) if contest else odds / (1 + odds)
        if not turn and telling:
            reach = components(scope.rows, pairs.left[chance > _SURE], pairs.right[chance > _SURE])
            rarity = rarities(fields, copies, reach, population)
            model = model if frozen else with_rarities(model, rarity, filled)
            say = np.minimum(_MOST_SAY / np.bincount(reach, copies)[reach], 1)
            if say.mean() < 0.8:
                compared, chosen = compared.recounted(reach), np.arange(len(compared.candidates))
                syllabus = Syllabus(compared, copies, most)
                model, rows = start(copies * say, rarity)
    return Fit(
        compared,
        model,
        rarity,
        pairs,
        odds,
        chance if contest and not contest.rivalry.duplicates else None,
        telling,
    )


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
            self.rivalry = rivals.measure(
                pairs, lifted, chance, self.copies, scope, self.partners, self.rivalry
            )
            self.standing = self.standing and self.standing.adjusted(chosen, chance, 1 / self.rivalry.lift)
        return chance

    def among_lessons(self, odds: np.ndarray) -> np.ndarray:
        chance, every = odds / (1 + odds), np.arange(len(self.compared.candidates))
        live = np.flatnonzero(self.lifted(every, odds[: len(every)]) > 1e-4)
        chance[live] = self.settle(live, odds[live], turns=1)
        return chance
