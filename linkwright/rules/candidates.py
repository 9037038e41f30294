"""A job's rules, applied to its candidate pairs before those compete for a partner.

A pair that must not be linked then takes no row from its true partner, and one that must be linked leaves
nothing for its rivals.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.encode.encoded import Encoded
from linkwright.models.mixture.train import PairScores
from linkwright.progress import SILENT, Progress
from linkwright.rules.conditions import Rules
from linkwright.sources.inputs import Inputs
from linkwright.spec import DateOrder, Spec

FORCED_ODDS = 1e60  # Far above any pair's own odds, and within what assignment can multiply.


@dataclass(frozen=True)
class JobRules:
    """A job's rules. Precedence: decisions, then never-link rules, then always-link rules."""

    always: Rules
    never: Rules

    @classmethod
    def of(cls, inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> "JobRules":
        always = Rules.read(inputs, spec, spec.always_link, progress)
        return cls(always, Rules.read(inputs, spec, spec.never_link, progress))

    def __bool__(self) -> bool:
        return bool(self.always.each or self.never.each)

    @property
    def row_codes(self) -> list[np.ndarray]:
        return self.always.row_codes + self.never.row_codes

    def forced(self) -> Pairs:
        """Return every pair that the rules link."""
        pairs = self.always.candidates()
        pairs = pairs[self.always.met(pairs)]
        return pairs[~self.never.met(pairs)]

    def among_distinct(self, encoded: Encoded, candidates: Pairs) -> tuple[Pairs, Pairs]:
        """Return the candidates without the forbidden pairs and with the forced ones, and those alone.

        The rows must have been encoded with `row_codes` kept apart.
        """
        if not self:
            return candidates, NO_PAIRS
        row = np.empty(encoded.scope.rows, np.int32)  # An input row for each distinct one.
        row[encoded.of_row] = np.arange(len(encoded.of_row))
        allowed = candidates[~self.never.met(Pairs(row[candidates.left], row[candidates.right]))]
        forced = encoded.among_distinct(self.forced())
        return allowed | forced, forced

    def ruled_odds(self, pairs: Pairs, odds: np.ndarray) -> np.ndarray:
        """Return the odds of these pairs of input rows, with the rules' word in place of the model's."""
        return np.select([self.never.met(pairs), self.always.met(pairs)], [0, FORCED_ODDS], odds)


def with_rules_checked(inputs: Inputs, spec: Spec) -> Spec:
    """Refuse rules that don't suit these files, and return the spec with the orders of the dates in them."""
    rules = JobRules.of(inputs, spec)
    orders: dict[str, DateOrder] = {}
    for condition in rules.always.relations + rules.never.relations:
        condition.check()
        if condition.kind == "dates":
            orders |= condition.one.date_orders() | condition.other.date_orders()
    return spec if orders == spec.rule_date_orders else spec.replace(rule_date_orders=orders)


def with_forced(scored: PairScores, candidates: Pairs, forced: np.ndarray) -> PairScores:
    """Return the scores with the candidates at the places `forced` made certain."""
    if not len(forced):
        return scored
    chosen = np.union1d(scored.chosen, forced)
    odds = np.full(len(chosen), FORCED_ODDS)
    is_free = ~np.isin(scored.chosen, forced)
    odds[np.searchsorted(chosen, scored.chosen[is_free])] = scored.odds[is_free]
    return replace(scored, chosen=chosen, pairs=candidates[chosen], odds=odds)
