"""Deterministic linkage: a pair is a link if it meets any of the user's rules."""

from collections.abc import Callable

from linkwright.candidates.union import candidate_pairs
from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED
from linkwright.compare.vectors import outcomes_of
from linkwright.core.pairs import Pairs
from linkwright.declarations import Parameter
from linkwright.models.classic.scorer import ComparedPairs, ScoredPairs, Scorer
from linkwright.progress import SILENT, Progress
from linkwright.rules.conditions import Rules
from linkwright.rules.grammar import RULES_HELP
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

RULES = Parameter("rules", str, None, f"{RULES_HELP} Empty: all columns but one are similar.")
_MIN_COLUMNS_TO_FORGIVE = 4  # With fewer columns, the others say too little for one to be let differ.


def _rules(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> Rules:
    return Rules.read(inputs, spec, str(spec.method.parameters[RULES.name] or ""), progress)


def rule_candidates(inputs: Inputs, spec: Spec, progress: Progress) -> Pairs:
    """Return the pairs that the rules could link, unless the user chose the blocking or wrote no rule."""
    rules = _rules(inputs, spec, progress)
    if rules.each and not spec.blocking:
        return rules.candidates()
    return candidate_pairs(inputs, spec, progress)


class RuleScorer(Scorer):
    def check(self, inputs: Inputs, spec: Spec, names: Callable[[], list[str]]) -> None:
        _rules(inputs, spec).check()

    def score(self, compared: ComparedPairs, progress: Progress) -> ScoredPairs:
        rules = _rules(compared.inputs, compared.spec, progress)
        if rules.each:
            return ScoredPairs(rules.met(compared.pairs).astype(float), calibrated=False)
        outcomes, columns = outcomes_of(compared.codes), len(compared.names)
        differing, missing = (outcomes == DIFFERS).sum(axis=1), (outcomes == NOT_COMPARED).sum(axis=1)
        failing = differing + missing if compared.spec.missing == "disagree" else differing
        max_failing = 1 if columns >= _MIN_COLUMNS_TO_FORGIVE else 0
        met = (failing <= max_failing) & (differing + missing < columns / 2)
        return ScoredPairs(met.astype(float), calibrated=False)
