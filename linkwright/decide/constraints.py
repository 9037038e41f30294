"""A job's rules as must-link and cannot-link constraints.

The order of precedence is reviewers' decisions, then never-link rules, then always-link rules.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from linkwright.candidates.blocks import Blocks, pairs_within
from linkwright.cluster.average_linkage import per_source
from linkwright.cluster.constraints import Constraints
from linkwright.core.components import components
from linkwright.core.hashing import mixed
from linkwright.core.keys import first_of_each, first_with_same
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided, decide
from linkwright.decide.thresholds import Bands
from linkwright.progress import SILENT, Progress
from linkwright.rules.candidates import JobRules
from linkwright.rules.conditions import Rules
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_WORDS = ("", "always link", "never link")
_NO_RULE, _ALWAYS, _NEVER = range(3)


def rules_of(inputs: Inputs, spec: Spec, progress: Progress = SILENT) -> tuple[Rules, Rules]:
    """Return the always-link rules and the never-link rules."""
    rules = JobRules.of(inputs, spec, progress)
    return rules.always, rules.never


def overruled(inputs: Inputs, spec: Spec, scores: Scores, progress: Progress = SILENT) -> Scores:
    """Return the scores with 1 for each pair that must be linked, and 0 for each that must not."""
    always, never = rules_of(inputs, spec, progress)
    if not (always.each or never.each):
        return scores
    kept, forced = Pairs(scores.left, scores.right), always.candidates()
    pairs = kept | forced[always.met(forced)]
    moved = np.searchsorted(pairs.keys, kept.keys)
    origin = np.full(len(pairs), -1)  # Each pair's place among the kept ones.
    origin[moved] = np.arange(len(kept))
    rule = np.select([never.met(pairs), always.met(pairs)], [_NEVER, _ALWAYS], _NO_RULE).astype(np.int8)
    outcomes = scores.outcomes.take(pa.array(origin, mask=origin < 0))
    questions = scores.questions
    if questions is not None:
        questions = moved[questions]
        questions = questions[rule[questions] == _NO_RULE]
    return replace(
        scores,
        left=pairs.left,
        right=pairs.right,
        score=np.choose(rule, [np.append(scores.score, 0)[origin], 1.0, 0.0]),
        probability=None if scores.probability is None else np.append(scores.probability, np.nan)[origin],
        outcomes=outcomes.append_column("rule", pa.DictionaryArray.from_arrays(rule, pa.array(_WORDS))),
        warnings=(*scores.warnings, *dict.fromkeys(always.notes() + never.notes())),
        questions=questions,
    )


def decide_by_rules(
    inputs: Inputs, spec: Spec, scores: Scores, bands: Bands, rules: tuple[Rules, Rules], returning: Pairs
) -> Decided:
    """Do as `decide` does, with the rules holding through clustering too. `scores` are `overruled` ones.

    The `returning` pairs of an update are linked, unless a reviewer or a never-link rule forbids it.
    """
    always, never = rules
    kept = Pairs(scores.left, scores.right)
    if not (always.each or never.each or len(returning)):
        return decide(inputs, spec, scores, bands)
    refused = never.met(kept)
    forced, apart = kept[always.met(kept) & ~refused], kept[refused]
    # For each row, the first row of the group that reviewers have joined it to.
    by_reviewers = components(inputs.scope.rows, inputs.same.left, inputs.same.right)
    # Rows can land in one entity without their own pair being scored, so each round looks for those.
    while True:
        apart = apart[by_reviewers[apart.left] != by_reviewers[apart.right]]
        different = inputs.different | apart
        ruled = replace(inputs, different=different)
        for pairs in (returning, forced):
            ruled = replace(ruled, same=_undisputed(ruled, spec, pairs))
        decided = decide(ruled, spec, scores, bands)
        inside = _inside_entities(decided, never, by_reviewers)
        inside = inside[never.met(inside) & (by_reviewers[inside.left] != by_reviewers[inside.right])]
        if apart.contains(inside.left, inside.right).all():
            return decided
        apart |= inside
        scores = replace(scores, entity=first_with_same(decided.entity))  # The next round only repairs these.


def _undisputed(inputs: Inputs, spec: Spec, forced: Pairs) -> Pairs:
    """Return the confirmed pairs, and the forced ones whose chain joins nothing that must stay apart.

    The other forced pairs are left to grouping, as ordinary links with the highest score.
    """
    same, scope = inputs.same | forced, inputs.scope
    constraints = Constraints(same, inputs.different, per_source((spec.keeps_masters_apart,), scope))
    is_disputed = constraints.broken_by(components(scope.rows, same.left, same.right), scope)
    return inputs.same | forced[~is_disputed[forced.left]]


def _inside_entities(decided: Decided, rules: Rules, by_reviewers: np.ndarray) -> Pairs:
    """Return the pairs within entities. One row stands for all that the rules can't tell from it."""
    rows = len(decided.entity)
    signature = mixed(mixed(decided.entity.astype(np.uint64)) + rules.inputs.scope.source.astype(np.uint64))
    reviewed = np.where(np.bincount(by_reviewers)[by_reviewers] > 1, by_reviewers, -1)
    for codes in (reviewed, *rules.row_codes):
        signature = mixed(signature + codes.astype(np.uint64))
    representatives = decided.members[first_of_each(signature[decided.members])]
    everyone, entity = Scope.all_pairs(rows), decided.entity[representatives]
    blocks = Blocks.of("entities", everyone, representatives, entity, lambda block, _: str(block + 1))
    return pairs_within([blocks], "Raise the level, so that entities are smaller.")
