"""Choosing a rule for each column of the merged list."""

from collections import defaultdict

import numpy as np
import pyarrow.compute as pc
from django import forms
from django.http import QueryDict

from jobs.models import Job
from jobs.wizard.setup import Setup
from linkwright.inputs import Inputs
from linkwright.resolve.merged_columns import MergedColumn, merged_columns
from linkwright.resolve.merging import days_of
from linkwright.spec import MergeRule

_TRIED_AS_DATES = 100  # Filled cells of each column.


class RulesForm(forms.Form):
    """The parts of one address share a line, as they come from one row."""

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data)
        sample, spec = Setup.of(job).sample, job.settled
        defaults = merged_columns(sample, spec.replace(merge_rules={}))
        current = {column.name: column.rule for column in merged_columns(sample, spec)}
        groups: dict[tuple[str | None, str], list[MergedColumn]] = defaultdict(list)
        for column in defaults:
            groups[column.address, "" if column.address else column.name].append(column)
        self._groups = list(groups.values())
        in_use = {rule.by for rule in current.values()}
        dated = [column for column in defaults if column.name in in_use or _holds_dates(sample, column)]
        # A birth date is the least likely to say when a row was written.
        dates = [(c.name, c.name) for c in sorted(dated, key=lambda column: column.kind == "birth_date")]
        words = _rule_words(job, newest=bool(dates))
        for place, columns in enumerate(self._groups):
            rule = current[columns[0].name]
            self.fields[f"rule-{place}"] = forms.ChoiceField(label="Keep", choices=words, initial=rule.rule)
            self.fields[f"by-{place}"] = forms.ChoiceField(
                label="By the date in", choices=dates, initial=rule.by, required=False
            )

    @property
    def lines(self) -> list[tuple[list[MergedColumn], forms.BoundField, forms.BoundField]]:
        return [(group, self[f"rule-{n}"], self[f"by-{n}"]) for n, group in enumerate(self._groups)]

    def rules(self) -> dict[str, MergeRule]:
        """Only those that differ from the default, so that an update still takes its own defaults."""
        rules: dict[str, MergeRule] = {}
        for place, columns in enumerate(self._groups):
            name, by = self.cleaned_data[f"rule-{place}"], self.cleaned_data[f"by-{place}"]
            rule = MergeRule.parse({"rule": name, "by": by if name == "newest" else None})
            if rule != columns[0].rule:
                rules |= {column.name: rule for column in columns}
        return rules


def _holds_dates(sample: Inputs, column: MergedColumn) -> bool:
    cells = column.cells(sample)
    filled = cells.filter(pc.not_equal(cells, ""))[:_TRIED_AS_DATES]
    return 2 * int(np.count_nonzero(days_of(filled))) > len(filled)


def _rule_words(job: Job, *, newest: bool) -> list[tuple[str, str]]:
    words = {"commonest": "The commonest value", "longest": "The longest value"}
    if newest:
        words["newest"] = "The newest value"
    if job.settled.kind == "update":
        words |= {"prefer-a": "The master list’s value", "prefer-b": "The new file’s value"}
    elif job.dataset_b:
        words |= {"prefer-a": f"A’s value ({job.dataset_a})", "prefer-b": f"B’s value ({job.dataset_b})"}
    return [*words.items(), ("keep-all", "Every distinct value")]
