"""Rules as users write them, such as `ssn, surname similar + born`, and the pairs that meet them."""

import re
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from linkwright.candidates.blocks import pairs_within
from linkwright.candidates.key_values import Key, named_column
from linkwright.candidates.union import candidate_pairs, pooled
from linkwright.compare.by_metric import MetricColumn, compare_rows, decode, encode, metric_of, pair_runs
from linkwright.core.encoded_column import MISSING
from linkwright.core.pairs import Pairs
from linkwright.core.threads import in_turn
from linkwright.declarations import choice_from
from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.rules.placeholders import Placeholders, find_placeholders
from linkwright.sources.inputs import Inputs
from linkwright.sources.sources import joined
from linkwright.spec import Column, Spec

RULES_HELP = (
    "Rules with commas between, such as ssn, surname similar + born. + joins conditions that must all hold. "
    "A column alone must be the same in both rows. Or add a word: differs, "
    "or similar or dissimilar by the metric."
)
_WORDED = re.compile(r"(.*\S)\s+(same|differs|similar|dissimilar)", re.IGNORECASE)


@dataclass(frozen=True)
class Condition:
    """No condition holds where either cell is empty or a placeholder."""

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
    each: list[list[Condition]]
    progress: Progress = SILENT  # Lets a slow metric be cancelled.

    @classmethod
    def read(cls, inputs: Inputs, spec: Spec, written: str | None, progress: Progress = SILENT) -> "Rules":
        rules = []
        for rule in each_rule(written):
            conditions = [_condition(inputs, spec, part.strip(), rule) for part in rule.split("+")]
            # Equality is cheap to test, and leaves few pairs for the metrics.
            rules.append(sorted(conditions, key=lambda condition: condition.by_metric))
        return cls(inputs, spec, rules, progress)

    def placeholder_notes(self) -> list[str]:
        """Return a sentence for each column in which these rules pass over placeholders."""
        found = {each.column.label: each.placeholders for rule in self.each for each in rule}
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

    def candidates(self) -> Pairs:
        """Return the pairs that are equal where a rule wants it. A rule that never does gets the job's."""
        keys = [[each.key for each in rule if each.alike and not each.by_metric] for rule in self.each]
        blocks = (reduce(Key.plus, own).blocks(self.inputs.scope) for own in keys if own)
        pairs = pairs_within(blocks, "Add a condition to that rule.")
        if all(keys):
            return pairs
        return pooled(pairs, candidate_pairs(self.inputs, self.spec, self.progress))


def each_rule(written: str | None) -> list[str]:
    return [rule.strip() for rule in re.split(r"[,;\n]", written or "") if rule.strip()]


def _condition(inputs: Inputs, spec: Spec, written: str, rule: str) -> Condition:
    named, word = written, "same"
    is_column_name = any(table.find(written) for table in inputs.tables)
    if not is_column_name and (worded := _WORDED.fullmatch(written)):
        named, word = worded[1], worded[2].lower()
    name, _, metric = named.partition(":")
    if not name.strip():
        raise InputError(f"The rule {rule.strip()!r} has a condition with no column.")
    column = named_column(inputs, spec.columns, name.strip())
    for source, table in enumerate(inputs.tables):
        names = column.names_in(source)
        joined(table, names)  # This refuses a name that the file lacks.
        if spec.truth_column and table.find(spec.truth_column) in names:
            raise InputError(f"{column.label} holds the truth, so no rule can use it.")
    if metric:
        column = column.replace(metric=choice_from(metric))
        metric_of(column, spec)  # This refuses an unknown metric or parameter.
    by_metric = bool(metric) or word in ("similar", "dissimilar")
    return Condition(inputs, spec, column, by_metric, alike=word in ("same", "similar"))
