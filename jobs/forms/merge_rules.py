"""Choosing a rule for each column of the merged list."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from django import forms
from django.http import QueryDict

from jobs.models import Job
from jobs.services.setup import Setup
from linkwright.core.scope import SOURCE_NAMES
from linkwright.merge.columns import AS_OF, MergedColumn, merged_columns
from linkwright.merge.opt_outs import CAUTIOUS_RULES
from linkwright.merge.recency import SAYS_LAST_CHANGE, holds_dates
from linkwright.spec import MergeRule

RULE_WORDS = {
    "commonest": "The commonest value",
    "longest": "The longest value",
    "newest": "The newest value",
    "oldest": "The oldest value",
    "sum": "The total",
    "count": "The number of values",
    "min": "The lowest number or earliest date",
    "max": "The highest number or latest date",
    "keep-all": "Every distinct value",
    "any": "Yes, if any row says yes",
    "all": "No, if any row says no",
}
_DATED_RULES = ("newest", "oldest")


class RulesForm(forms.Form):
    """The parts of one address share a line, as they come from one row."""

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data)
        sample, spec = Setup.of(job).sample, job.settled
        current = {column.name: column.rule for column in merged_columns(sample, spec)}
        defaults = [c for c in merged_columns(sample, spec.replace(merge_rules={})) if c.name in current]
        # The sample may lack the few rows by which the job knew a column for one of opt-outs.
        cautious = {
            name: MergeRule.parse(rule)
            for name, rule in cautious_columns(job).items()
            if name not in job.summary["spec"]["merge_rules"]
        }
        current |= {name: rule for name, rule in cautious.items() if name not in spec.merge_rules}
        groups: dict[tuple[str | None, str], list[MergedColumn]] = defaultdict(list)
        for column in defaults:
            default = replace(column, rule=cautious.get(column.name, column.rule))
            groups[column.address, "" if column.address else column.name].append(default)
        self._groups = list(groups.values())
        in_use = {rule.by for rule in current.values()}
        dated = [
            c.name for c in defaults if c.name in in_use or (_may_date_rows(c) and holds_dates(sample, c))
        ]
        dates = [(name, name) for name in sorted(dated, key=lambda name: not SAYS_LAST_CHANGE.search(name))]
        words = _rule_words(
            job, [each.rule for each in (*current.values(), *(c.rule for c in defaults))], dated=bool(dates)
        )
        for place, columns in enumerate(self._groups):
            rule = current[columns[0].name]
            self.fields[f"rule-{place}"] = forms.ChoiceField(label="Keep", choices=words, initial=rule.rule)
            self.fields[f"by-{place}"] = forms.ChoiceField(
                label="By the date in", choices=dates, initial=rule.by, required=False
            )
        files = [
            (letter, f"{letter.upper()} ({each})")
            for letter, each in zip(SOURCE_NAMES, job.sources, strict=False)
        ]
        self._ranks = [f"rank-{place}" for place in range(len(files) - 1)]
        for place, name in enumerate(self._ranks):
            self.fields[name] = forms.ChoiceField(
                label="Then" if place else "Trust first",
                choices=[("", "No preference"), *files],
                initial=spec.ranked_sources[place : place + 1],
                required=False,
            )

    @property
    def ranks(self) -> list[forms.BoundField]:
        return [self[name] for name in self._ranks]

    def ranked_sources(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.cleaned_data[name] for name in self._ranks))))

    @property
    def lines(self) -> list[tuple[list[MergedColumn], forms.BoundField, forms.BoundField]]:
        return [(group, self[f"rule-{n}"], self[f"by-{n}"]) for n, group in enumerate(self._groups)]

    def rules(self) -> dict[str, MergeRule]:
        """Only those that differ from the default, so that an update still takes its own defaults."""
        rules: dict[str, MergeRule] = {}
        for place, columns in enumerate(self._groups):
            name, by = self.cleaned_data[f"rule-{place}"], self.cleaned_data[f"by-{place}"]
            rule = MergeRule.parse({"rule": name, "by": by if name in _DATED_RULES else None})
            if rule != columns[0].rule:
                rules |= {column.name: rule for column in columns}
        return rules


def cautious_columns(job: Job) -> dict[str, str]:
    """The columns of the job's merged list that keep the cautious value, each with its rule."""
    rules = {name: each["rule"] for name, each in job.summary["merge_rules"].items()}
    return {name: rule for name, rule in rules.items() if rule in CAUTIOUS_RULES}


def _may_date_rows(column: MergedColumn) -> bool:
    """A birth date doesn't say when a row was written."""
    return column.kind not in ("birth_date", "birth_part") and not column.name.endswith(AS_OF)


def _rule_words(job: Job, in_use: Iterable[str], *, dated: bool) -> list[tuple[str, str]]:
    words = {rule: text for rule, text in RULE_WORDS.items() if dated or rule not in _DATED_RULES}
    if job.settled.kind == "update":
        words |= {"prefer-a": "The master list’s value", "prefer-b": "The new file’s value"}
    elif len(job.sources) > 1:
        for source, dataset in zip(SOURCE_NAMES, job.sources, strict=False):
            words[f"prefer-{source}"] = f"{source.upper()}’s value ({dataset})"
    for rule in sorted(set(in_use) - words.keys()):
        words[rule] = "’s value, or else ".join(rule.upper().split("-")[1:]) + "’s"
    return list(words.items())
