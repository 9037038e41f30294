"""Choosing a rule for each column of the merged list."""

from collections import defaultdict

from django import forms
from django.http import QueryDict

from jobs.finishing.adjusting import columns_with
from jobs.models import Job
from linkwright.resolve.merged_columns import MergedColumn
from linkwright.spec import MergeRule


def rule_words(job: Job) -> dict[str, str]:
    words = {"commonest": "The commonest value", "longest": "The longest value", "newest": "The newest value"}
    if job.settled.kind == "update":
        words |= {"prefer-a": "The master list’s value", "prefer-b": "The new file’s value"}
    elif job.dataset_a and job.dataset_b:
        words |= {"prefer-a": f"A’s value ({job.dataset_a})", "prefer-b": f"B’s value ({job.dataset_b})"}
    return words | {"keep-all": "Every distinct value"}


class RulesForm(forms.Form):
    """The parts of one address share a line, as they come from one row."""

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data)
        defaults = columns_with(job, {})
        current = {column.name: column.rule for column in columns_with(job, job.spec.merge_rules)}
        groups: dict[tuple[str | None, str], list[MergedColumn]] = defaultdict(list)
        for column in defaults:
            groups[column.address, "" if column.address else column.name].append(column)
        self._groups = list(groups.values())
        # A date that isn't a birth date most likely says when the row was written.
        dated = sorted(defaults, key=lambda column: column.kind != "date")
        words = rule_words(job)
        for place, columns in enumerate(self._groups):
            rule = current[columns[0].name]
            self.fields[f"rule-{place}"] = forms.ChoiceField(
                label="Keep", choices=list(words.items()), initial=rule.rule
            )
            self.fields[f"by-{place}"] = forms.ChoiceField(
                label="By the date in", choices=[(c.name, c.name) for c in dated], initial=rule.by
            )

    @property
    def lines(self) -> list[tuple[list[MergedColumn], forms.BoundField, forms.BoundField]]:
        return [(group, self[f"rule-{n}"], self[f"by-{n}"]) for n, group in enumerate(self._groups)]

    def rules(self) -> dict[str, MergeRule]:
        """Only those that differ from the default, so that an update still takes its own defaults."""
        rules = {}
        for place, columns in enumerate(self._groups):
            name, by = self.cleaned_data[f"rule-{place}"], self.cleaned_data[f"by-{place}"]
            rule = MergeRule(rule=name, by=by if name == "newest" else None)
            if rule != columns[0].rule:
                rules |= {column.name: rule for column in columns}
        return rules
