"""Rules as users write them, such as `ssn, surname similar + born`, and the pairs that meet them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from linkwright.candidates.blocks import pairs_within
from linkwright.candidates.key_values import Key, named_column
from linkwright.candidates.union import candidate_pairs, pooled
from linkwright.compare.by_metric import Encoded, compare_rows, decode, encode, metric_of, pair_runs
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.threads import in_turn
from linkwright.declarations import choice_from
from linkwright.errors import InputError
from linkwright.metrics.values import MISSING
from linkwright.progress import SILENT, Progress
from linkwright.rules.placeholders import StandIns, find_stand_ins
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

RULES_HELP = (
    "Rules with commas between, such as ssn, surname similar + born. + joins conditions that must all hold. "
    "A column alone must be the same in both rows. Or add a word: differs, "
    "or similar or dissimilar by the metric."
)
_WORDED = re.compile(r"(.*\S)\s+(same|differs|similar|dissimilar)", re.IGNORECASE)


@dataclass(frozen=True)
class Condition:
    """No condition holds where either cell is empty or a stand-in."""

    inputs: Inputs
    spec: Spec
    column: Column
    by_metric: bool  # Else by equality, without case, accents, spaces or punctuation.
    alike: bool

    @cached_property
    def stand_ins(self) -> StandIns:
        return find_stand_ins(self.inputs, self.spec, self.column)

    @cached_property
    def key(self) -> Key:
        whole = Key.whole(self.inputs, self.column)
        return replace(whole, codes=np.where(self.stand_ins.rows, MISSING, whole.codes))

    @cached_property
    def _encoded(self) -> list[Encoded]:
        alone = self.spec.replace(columns=[self.column])
        return decode(encode(self.inputs, alone), alone)

    @cached_property
    def codes(self) -> np.ndarray:
        """Rows with equal codes are treated alike."""
        if self.by_metric:
            return np.where(self.stand_ins.rows, MISSING, self._encoded[0].codes)
        return self.key.codes

    def holds(self, left: np.ndarray, right: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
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
    """A pair meets them if it meets every condition of any one."""

    inputs: Inputs
    spec: Spec
    each: list[list[Condition]]
    progress: Progress = SILENT  # Lets a slow metric be cancelled.

    @classmethod
    def read(cls, inputs: Inputs, spec: Spec, written: str | None, progress: Progress = SILENT) -> "Rules":
        rules = each_rule(written)
        each = [[_condition(inputs, spec, part.strip(), rule) for part in rule.split("+")] for rule in rules]
        return cls(
            inputs, spec, [sorted(rule, key=lambda condition: condition.by_metric) for rule in each], progress
        )

    def stand_in_notes(self) -> list[str]:
        """A sentence for each column in which these rules pass over stand-ins."""
        found = {each.column.label: each.stand_ins for rule in self.each for each in rule}
        return [
            f"Rules treat stand-ins in {label} as empty: {each.described()}."
            for label, each in found.items()
            if each.counts
        ]

    def met(self, pairs: Pairs) -> np.ndarray:
        met = np.zeros(len(pairs), bool)
        for rule in self.each:
            at = np.flatnonzero(~met)
            for condition in rule:
                at = at[condition.holds(pairs.left[at], pairs.right[at], self.progress)]
            met[at] = True
        return met

    def candidates(self, progress: Progress = SILENT) -> Pairs:
        """The pairs that share what a rule wants the same. If a rule wants nothing so, also the job's."""
        keys = [[each.key for each in rule if each.alike and not each.by_metric] for rule in self.each]
        blocks = (reduce(Key.plus, own).blocks(self.inputs.scope) for own in keys if own)
        sharing = pairs_within(blocks, "Add a condition to that rule.")
        return pooled(sharing, NO_PAIRS if all(keys) else candidate_pairs(self.inputs, self.spec, progress))


def each_rule(written: str | None) -> list[str]:
    return [rule.strip() for rule in re.split(r"[,;\n]", written or "") if rule.strip()]


def _condition(inputs: Inputs, spec: Spec, written: str, rule: str) -> Condition:
    worded = None if inputs.a.find(written) else _WORDED.fullmatch(written)
    named, word = (worded[1], worded[2].lower()) if worded else (written, "same")
    name, _, metric = named.partition(":")
    if not name.strip():
        raise InputError(f"The rule {rule.strip()!r} has a condition with no column.")
    column = named_column(inputs, spec.columns, name.strip())
    for table, names in zip(inputs.tables, (column.a, column.b or column.a), strict=False):
        for each in names:
            table.column(each)
    if spec.truth_column and inputs.a.find(spec.truth_column) in column.a:
        raise InputError(f"{column.label} holds the truth, so no rule can use it.")
    if metric:
        column = column.replace(metric=choice_from(metric))
        metric_of(column, spec)
    return Condition(inputs, spec, column, bool(metric) or "similar" in word, word in ("same", "similar"))
