"""Choosing a rule for each column of the merged list."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django import forms
from django.http import QueryDict

from jobs.models import Job
from jobs.services.setup import Setup
from linkwright.core.scope import SOURCE_NAMES
from linkwright.merge.columns import AS_OF, MergedColumn, merged_columns
from linkwright.merge.opt_outs import CAUTIOUS_RULES
from linkwright.merge.recency import SAYS_LAST_CHANGE, holds_dates
from linkwright.schema import type_named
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


Choices = Sequence[tuple[str, str]]


class MergeRuleFields(forms.Form):
    """The menus of jobs/result/merge_rule_fields.html: a ranking of the sources, and lines of columns."""

    def __init__(self, data: QueryDict | None, sources: Choices, ranked: Sequence[str]) -> None:
        """`sources` has each one's letter and name, and `ranked` the letters that are ranked so far."""
        super().__init__(data)
        self.lines: list[tuple[Sequence[str], forms.BoundField, forms.BoundField]] = []
        self.ranks: list[forms.BoundField] = []
        for place in range(len(sources) - 1):
            self.fields[f"rank-{place}"] = forms.ChoiceField(
                label="Then" if place else "Trust first",
                choices=[("", "No preference"), *sources],
                initial=ranked[place] if place < len(ranked) else "",
                required=False,
            )
            self.ranks.append(self[f"rank-{place}"])

    def add_line(
        self, columns: Sequence[str], rule: MergeRule | None, rules: Choices, dates: Choices
    ) -> None:
        """Add the menus for some columns that share one rule. It may be left blank if `rules` offers that."""
        place = len(self.lines)
        self.fields[f"rule-{place}"] = forms.ChoiceField(
            label="Keep", choices=rules, initial=rule and rule.rule, required="" not in dict(rules)
        )
        self.fields[f"by-{place}"] = forms.ChoiceField(
            label="By the date in", choices=dates, initial=rule and rule.by, required=False
        )
        self.lines.append((columns, self[f"rule-{place}"], self[f"by-{place}"]))

    def ranked_sources(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.cleaned_data[rank.name] for rank in self.ranks))))

    def chosen_rules(self) -> dict[str, MergeRule]:
        """Return the rule of each column whose line has one, or raise an `InputError`."""
        chosen: dict[str, MergeRule] = {}
        for columns, rule_menu, date_menu in self.lines:
            if rule := self.cleaned_data[rule_menu.name]:
                by = self.cleaned_data[date_menu.name] if rule in _DATED_RULES else None
                chosen |= dict.fromkeys(columns, MergeRule.parse({"rule": rule, "by": by or None}))
        return chosen


class RulesForm(MergeRuleFields):
    """The parts of one address share a line, as they come from one row."""

    def __init__(self, job: Job, data: QueryDict | None) -> None:
        sample, spec = Setup.of(job).sample, job.resolved_spec
        files = zip(SOURCE_NAMES, job.sources, strict=False)
        sources = [(letter, f"{letter.upper()} ({each})") for letter, each in files]
        super().__init__(data, sources, spec.ranked_sources)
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
        rules = [*current.values(), *(column.rule for column in defaults)]
        words = _rule_words(job, [each.rule for each in rules], dated=bool(dates))
        for group in self._groups:
            self.add_line([column.name for column in group], current[group[0].name], words, dates)

    def rules(self) -> dict[str, MergeRule]:
        """Only those that differ from the default, so that an update still takes its own defaults."""
        defaults = {column.name: group[0].rule for group in self._groups for column in group}
        return {name: rule for name, rule in self.chosen_rules().items() if rule != defaults[name]}


def cautious_columns(job: Job) -> dict[str, str]:
    """The columns of the job's merged list that keep the cautious value, each with its rule."""
    rules = {name: each["rule"] for name, each in job.summary["merge_rules"].items()}
    return {name: rule for name, rule in rules.items() if rule in CAUTIOUS_RULES}


def _may_date_rows(column: MergedColumn) -> bool:
    """A birth date doesn't say when a row was written."""
    return type_named(column.kind).role != "birth" and not column.name.endswith(AS_OF)


def _rule_words(job: Job, in_use: Iterable[str], *, dated: bool) -> list[tuple[str, str]]:
    words = {rule: text for rule, text in RULE_WORDS.items() if dated or rule not in _DATED_RULES}
    if job.resolved_spec.kind == "update":
        words |= {"prefer-a": "The master list’s value", "prefer-b": "The new file’s value"}
    elif len(job.sources) > 1:
        for source, dataset in zip(SOURCE_NAMES, job.sources, strict=False):
            words[f"prefer-{source}"] = f"{source.upper()}’s value ({dataset})"
    for rule in sorted(set(in_use) - words.keys()):
        words[rule] = "’s value, or else ".join(rule.upper().split("-")[1:]) + "’s"
    return list(words.items())
