"""The competition among the candidates of two sources, and the assignment that it ends in."""

from dataclasses import dataclass

import numpy as np

from linkwright.assign.margin import Margins
from linkwright.assign.one_to_one import Cardinality
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.declarations import Parameter
from linkwright.spec import Spec

PARTNERS = Parameter(
    "partners",
    str,
    "auto",
    "How many partners a row may have in a merge. In one-to-many, a row of A may have many in B.",
    choices=("auto", "one-to-one", "one-to-many", "many-to-one", "many-to-many"),
)


@dataclass(frozen=True)
class Assignment:
    """Pairs with their probabilities, once their rivals have had their share."""

    pairs: Pairs
    probability: np.ndarray


def unique_sources(spec: Spec, scope: Scope) -> tuple[bool, ...]:
    """Return, for each source, whether the user says that an entity holds at most one of its rows."""
    partners = str(spec.method.parameters.get(PARTNERS.name) or "auto").split("-to-")
    by_partners = [at for at, word in enumerate(partners) if word == "one" and scope.is_bipartite]
    return tuple(spec.is_unique(source) or source in by_partners for source in range(len(scope.sizes)))


class Assigner:
    """It measures the sources' cardinality again each time that it assigns. It works on any method's odds."""

    def __init__(
        self, candidates: Pairs, scope: Scope, spec: Spec, copies: np.ndarray, margins: Margins | None = None
    ) -> None:
        """Each row stands for `copies` identical ones."""
        self._candidates, self._scope, self._copies, self._margins = candidates, scope, copies, margins
        self.cardinality = Cardinality()
        self._partners = str(spec.method.parameters.get(PARTNERS.name) or "auto")
        if any(unique := unique_sources(spec, scope)):
            self._partners = "-to-".join("one" if each else "many" for each in unique)

    @property
    def needs_all_candidates(self) -> bool:
        return self._margins is not None

    def boosted(self, chosen: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """Return the odds of the `chosen` candidates, with the evidence of their margins."""
        return odds * self._margins.factors(chosen) if self._margins else odds

    def probabilities(self, chosen: np.ndarray, odds: np.ndarray, rounds: int = 3) -> np.ndarray:
        pairs, scope = self._candidates[chosen], self._scope
        for _ in range(rounds):
            boosted = self.boosted(chosen, odds)
            probability = self.cardinality.probabilities(pairs, boosted, scope.rows)
            self.cardinality = self.cardinality.measured(
                pairs, boosted, probability, self._copies, scope, self._partners
            )
            if self._margins:
                self._margins = self._margins.adjusted(chosen, probability, self.cardinality.free)
        return probability

    def assign(self, chosen: np.ndarray, odds: np.ndarray) -> Assignment:
        return Assignment(self._candidates[chosen], self.probabilities(chosen, odds))
