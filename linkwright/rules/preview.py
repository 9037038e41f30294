"""What each always-link and never-link rule would join or part, for showing before the run."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.progress import SILENT, Progress
from linkwright.rules.conditions import Rules
from linkwright.rules.grammar import each_rule
from linkwright.rules.wording import rule_in_words
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

MAX_EXAMPLES = 3
MAX_ROWS_SHOWN = 4  # Of one example.
MAX_COLUMNS_SHOWN = 5
MAX_CELL_LENGTH = 80


@dataclass(frozen=True)
class Example:
    """A group of rows that a rule joins, or a pair that it parts."""

    size: int
    rows: list[list[str]]  # The cells of its first rows.


@dataclass(frozen=True)
class RuleEffect:
    """What one rule would change. `dataclasses.asdict` of it is JSON."""

    rule: str
    words: str  # The same in plain words.
    joins: bool  # An always-link rule. Otherwise a never-link one.
    pairs: int  # That it links, or that would be linked without it.
    new_pairs: int  # Those of them that the method would have decided otherwise.
    rows: int  # In those pairs.
    columns: list[str]
    examples: list[Example]  # Of what it changes, or else of what it confirms, the largest first.
    notes: list[str]  # On the placeholders that it passes over.


def rule_effects(
    inputs: Inputs, spec: Spec, entity: np.ndarray, linked: Pairs, progress: Progress = SILENT
) -> list[RuleEffect]:
    """Return each rule's effect on what a method decides with no rules: each row's `entity`, and `linked`."""
    effects, never = [], Rules.read(inputs, spec, spec.never_link, progress)
    never.check()
    for written in each_rule(spec.always_link):
        rule = Rules.read(inputs, spec, written, progress)
        rule.check()
        candidates = rule.candidates()
        met = candidates[rule.met(candidates)]
        linked |= met
        joined = met[~never.met(met)]
        new = joined[entity[joined.left] != entity[joined.right]]
        group = components(inputs.scope.rows, joined.left, joined.right)
        changed = np.unique(group[(new if len(new) else joined).left])
        largest = changed[np.argsort(-np.bincount(group)[changed], kind="stable")[:MAX_EXAMPLES]]
        examples = [np.flatnonzero(group == first) for first in largest]
        effects.append(_effect(rule, written, joined, new, examples, joins=True))
    for written in each_rule(spec.never_link):
        rule = Rules.read(inputs, spec, written, progress)
        parted = linked[rule.met(linked)]
        examples = list(np.column_stack([parted.left, parted.right])[:MAX_EXAMPLES])
        effects.append(_effect(rule, written, parted, parted, examples, joins=False))
    return effects


def _effect(
    rule: Rules, written: str, pairs: Pairs, new: Pairs, examples: list[np.ndarray], *, joins: bool
) -> RuleEffect:
    own = {column.label: column for condition in rule.each[0] for column in condition.columns}
    others = [column for column in rule.spec.columns if column.label not in own]
    columns = [*own.values(), *others[: max(MAX_COLUMNS_SHOWN - len(own), 1)]]
    return RuleEffect(
        rule=written,
        words=rule_in_words(rule.inputs, written),
        joins=joins,
        pairs=len(pairs),
        new_pairs=len(new),
        rows=len(np.union1d(pairs.left, pairs.right)),
        columns=[column.label for column in columns],
        examples=[_example(rule.inputs, columns, rows) for rows in examples],
        notes=rule.notes(),
    )


def _example(inputs: Inputs, columns: list[Column], rows: np.ndarray) -> Example:
    by_column = [inputs.cells(column).take(rows[:MAX_ROWS_SHOWN]).to_pylist() for column in columns]
    cells = [[cell[:MAX_CELL_LENGTH] for cell in row] for row in zip(*by_column, strict=True)]
    return Example(len(rows), cells)
