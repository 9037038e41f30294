"""The conditions of a job's rules, and the pairs that meet them. `rules.grammar` reads their text."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from linkwright.candidates.blocks import Blocks, pairs_within
from linkwright.candidates.key_values import Key, named_column
from linkwright.candidates.union import candidate_pairs, pooled
from linkwright.compare.by_metric import MetricColumn, compare_rows, decode, encode, metric_of, pair_runs
from linkwright.core.encoded_column import MISSING
from linkwright.core.hashing import hash_rows
from linkwright.core.keys import distinct_pairs
from linkwright.core.pairs import Pairs
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.threads import in_turn
from linkwright.declarations import choice_from
from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.rules.grammar import Agreement, Clause, Relation, clauses_of, each_rule
from linkwright.rules.placeholders import Placeholders, find_placeholders
from linkwright.rules.relations import Operand, RelationCondition
from linkwright.sources.inputs import Inputs
from linkwright.sources.sources import joined
from linkwright.spec import Column, Spec


@dataclass(frozen=True)
class Condition:
    """Two rows' cells of one column agree, or don't. It never holds for an empty cell or a placeholder."""

    inputs: Inputs
    spec: Spec
    column: Column
    by_metric: bool  # Else by equality, without case, accents, spaces or punctuation.
    alike: bool  # Whether the cells must agree, or must not.

    @cached_property
    def placeholders(self) -> Placeholders:
        return find_placeholders(self.inputs, self.spec, self.column)

    @cached_property
    def key(self) -> Key:
        return Key.whole(self.inputs, self.column).blanked(self.placeholders.rows)

    @cached_property
    def _encoded(self) -> list[MetricColumn]:
        spec = self.spec.replace(columns=[self.column])
        return decode(encode(self.inputs, spec), spec)

    @cached_property
    def codes(self) -> np.ndarray:
        """Rows with equal codes are treated alike."""
        if self.by_metric:
            return np.where(self.placeholders.rows, MISSING, self._encoded[0].codes)
        return self.key.codes

    @property
    def columns(self) -> list[Column]:
        return [self.column]

    def notes(self) -> list[str]:
        if not self.placeholders.counts:
            return []
        return [f"Rules treat stand-ins in {self.column.label} as empty: {self.placeholders.described()}."]

    def holds(self, left: np.ndarray, right: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        """Return whether the condition holds for each pair. `progress` can cancel a slow metric."""
        one, other = self.codes[left], self.codes[right]
        alike = one == other
        if self.by_metric:
            encoded = self._encoded
            runs = in_turn(
                lambda run: compare_rows(encoded, left[run], right[run]),
                pair_runs(len(left)),
                lambda _: progress.advance(1, "Applying the rules"),
            )
            alike = np.concatenate([run.agrees[:, 0] for run in runs])
        return (one != MISSING) & (other != MISSING) & (alike == self.alike)


@dataclass(frozen=True)
class Rules:
    """A list of rules. A pair meets them if it meets every condition of any one."""

    inputs: Inputs
    spec: Spec
    each: list[list[Condition | RelationCondition]]
    progress: Progress = SILENT  # Lets a slow metric be cancelled.

    @classmethod
    def read(cls, inputs: Inputs, spec: Spec, written: str | None, progress: Progress = SILENT) -> "Rules":
        return cls(inputs, spec, [_rule(inputs, spec, rule) for rule in each_rule(written)], progress)

    def also_for(self, source: int) -> "Rules":
        """Return the rules, with a copy for the rows of `source` wherever one names a file by its letter.

        Those rows stand for whichever of a rule's two files has the most of their columns, or for either.
        """
        tables, own = self.inputs.tables, SOURCE_NAMES[source]

        def shared_columns(letter: str) -> int:
            return sum(bool(tables[SOURCE_NAMES.index(letter)].find(name)) for name in tables[source].columns)

        def moved(operand: Operand, letter: str) -> Operand:
            if operand.term.source != letter:
                return operand
            return Operand.of(self.inputs, self.spec, replace(operand.term, source=own), operand.side)

        copies = []
        for rule in self.each:
            relations = [each for each in rule if isinstance(each, RelationCondition)]
            letters = {term.source for each in relations for term in (each.one.term, each.other.term)} - {""}
            variants = []
            for letter in sorted(letters):
                with suppress(InputError):  # The rows lack a column that the rule reads from that file.
                    copy = [
                        replace(each, one=moved(each.one, letter), other=moved(each.other, letter))
                        if isinstance(each, RelationCondition)
                        else each
                        for each in rule
                    ]
                    fit = shared_columns(letter) if letter in self.inputs.scope.names else 0
                    variants.append((fit, copy))
            best = max((fit for fit, _ in variants), default=0)
            copies += [copy for fit, copy in variants if fit == best]
        return replace(self, each=self.each + copies)

    def check(self) -> None:
        """Refuse conditions that these files' values can't meet. It needs all the rows, or a fair sample."""
        for condition in self.relations:
            condition.check()

    @property
    def relations(self) -> list[RelationCondition]:
        return [each for rule in self.each for each in rule if isinstance(each, RelationCondition)]

    def notes(self) -> list[str]:
        """Return sentences on the placeholders that these rules pass over, and on what they assume."""
        return list(dict.fromkeys(note for rule in self.each for each in rule for note in each.notes()))

    @property
    def row_codes(self) -> list[np.ndarray]:
        """The rules can't tell apart two rows of one source that are equal in all of these."""
        return [condition.codes for rule in self.each for condition in rule]

    def met(self, pairs: Pairs) -> np.ndarray:
        """Return whether each pair meets the rules, with either of its rows taken as the first."""
        met = np.zeros(len(pairs), bool)
        for rule in self.each:
            directions = [(pairs.left, pairs.right)]
            if any(isinstance(condition, RelationCondition) for condition in rule):
                directions.append((pairs.right, pairs.left))
            for one, other in directions:
                at = np.flatnonzero(~met)
                for condition in rule:
                    at = at[condition.holds(one[at], other[at], self.progress)]
                met[at] = True
        return met

    def candidates(self) -> Pairs:
        """Return the pairs that are equal where a rule wants it. A rule that never does gets the job's."""
        blocks = [self._blocks(rule) for rule in self.each]
        pairs = pairs_within(filter(None, blocks), "Add a condition to that rule.")
        if all(blocks):
            return pairs
        return pooled(pairs, candidate_pairs(self.inputs, self.spec, self.progress))

    def _blocks(self, rule: list[Condition | RelationCondition]) -> Blocks | None:
        """Return the blocks of rows that meet a rule's conditions of equality, or None if it has none."""
        scope = self.inputs.scope
        keys = [
            each.key for each in rule if isinstance(each, Condition) and each.alike and not each.by_metric
        ]
        crossed = [each for each in rule if isinstance(each, RelationCondition) and each.equal_codes()]
        if not crossed:
            return reduce(Key.plus, keys).blocks(scope) if keys else None
        # A row stands in one block for what it offers as the first row, and in another as the second.
        sides = [(key.codes, key.codes) for key in keys] + [each.equal_codes() for each in crossed]
        codes = [np.concatenate(both) for both in sides if both]
        members = np.flatnonzero(np.all(codes, axis=0))
        blocks = np.unique(hash_rows(each[members] for each in codes), return_inverse=True)[1]
        blocks, rows = distinct_pairs(blocks, members % scope.rows)
        first = crossed[0]

        def value_of(block: int, row: int) -> str:
            return first.one.cells[row].as_py() or first.other.cells[row].as_py()

        return Blocks.of(str(first.relation), scope, rows, blocks, value_of)


def read_clauses(inputs: Inputs, rule: str) -> list[Clause]:
    """Return the clauses of one rule, as it reads for files with these columns."""
    return clauses_of(rule, lambda name: any(table.find(name) for table in inputs.tables))


def _rule(inputs: Inputs, spec: Spec, written: str) -> list[Condition | RelationCondition]:
    clauses = read_clauses(inputs, written)
    terms = [term for each in clauses if isinstance(each, Relation) for term in (each.one, each.other)]
    letters = sorted({term.source for term in terms} - {""})
    if len(letters) > 2:
        raise InputError(f"The rule {written!r} names more than two files, and a pair has only two rows.")
    conditions = [
        RelationCondition.of(inputs, spec, each, letters)
        if isinstance(each, Relation)
        else _condition(inputs, spec, each)
        for each in clauses
    ]
    # Equality and order are cheap to test, and leave few pairs for the metrics.
    return sorted(conditions, key=lambda each: isinstance(each, Condition) and each.by_metric)


def _condition(inputs: Inputs, spec: Spec, clause: Agreement) -> Condition:
    column = named_column(inputs, spec.columns, clause.column)
    for source, table in enumerate(inputs.tables):
        names = column.names_in(source)
        joined(table, names)  # This refuses a name that the file lacks.
        if spec.truth_column and table.find(spec.truth_column) in names:
            raise InputError(f"{column.label} holds the truth, so no rule can use it.")
    if clause.metric:
        column = column.replace(metric=choice_from(clause.metric))
        metric_of(column, spec)  # This refuses an unknown metric or parameter.
    by_metric = bool(clause.metric) or clause.word in ("similar", "dissimilar")
    return Condition(inputs, spec, column, by_metric, alike=clause.word in ("same", "similar"))
