"""How a list links its records, and which value each merged column keeps."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from jobs.forms.merge_rules import RULE_WORDS
from linkwright.core.scope import SOURCE_NAMES
from linkwright.spec import Spec

_SURVIVORS = {
    "fullest": "With the most filled cells",
    "first": "That was loaded first",
    "last": "That was loaded last",
    "oldest": "With the oldest date",
    "newest": "With the newest date",
    "min": "With the lowest number",
    "max": "With the highest number",
}


class LinkingForm(forms.Form):
    level = forms.FloatField(
        label="Cut-off, in per cent",
        help_text="Rows are joined from this probability up. Leave it empty to have it chosen for you.",
        min_value=0,
        max_value=100,
        required=False,
    )

    def __init__(self, spec: Spec, data: QueryDict | None) -> None:
        level = None if spec.level is None else round(100 * spec.level, 6)
        super().__init__(data, initial={"level": level})

    def changes(self) -> dict[str, Any]:
        changes = {name: self.cleaned_data[name] for name in self.changed_data}
        if changes.get("level"):
            changes["level"] /= 100
        return changes


class MergingForm(forms.Form):
    def __init__(
        self, spec: Spec, columns: Sequence[str], sources: Sequence[str], data: QueryDict | None
    ) -> None:
        super().__init__(data)
        self._columns = columns
        rules = [("", "The usual choice"), *RULE_WORDS.items()]
        if len(sources) > 1:
            named = zip(SOURCE_NAMES, sources, strict=False)
            rules += [(f"prefer-{letter}", f"The value from {name}") for letter, name in named]
        for place, column in enumerate(columns):
            own = spec.merge_rules.get(column)
            self.fields[f"rule-{place}"] = forms.ChoiceField(
                label="Keep", choices=rules, initial=own and own.rule, required=False
            )
            self.fields[f"by-{place}"] = forms.ChoiceField(
                label="By the date in",
                choices=[("", "Choose a column"), *((name, name) for name in columns)],
                initial=own and own.by,
                required=False,
            )
        self._ranks = [f"rank-{place}" for place in range(len(sources) - 1)]
        for place, name in enumerate(self._ranks):
            self.fields[name] = forms.ChoiceField(
                label="Then" if place else "Trust first",
                choices=[("", "No preference"), *zip(SOURCE_NAMES, sources, strict=False)],
                initial="".join(spec.ranked_sources[place : place + 1]),
                required=False,
            )
        self._survivor = spec.survivor
        self.fields["survivor"] = forms.ChoiceField(
            label="Keep the record", choices=_SURVIVORS.items(), initial=spec.survivor.rule, required=False
        )
        self.fields["survivor_by"] = forms.ChoiceField(
            label="In the column",
            choices=[("", "Choose a column"), *((name, name) for name in columns)],
            initial=spec.survivor.by,
            required=False,
        )

    @property
    def ranks(self) -> list[forms.BoundField]:
        return [self[name] for name in self._ranks]

    @property
    def lines(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [(name, self[f"rule-{n}"], self[f"by-{n}"]) for n, name in enumerate(self._columns)]

    def changes(self) -> dict[str, Any]:
        rules = {}
        for place, column in enumerate(self._columns):
            rule, by = self.cleaned_data[f"rule-{place}"], self.cleaned_data[f"by-{place}"]
            if rule:
                rules[column] = {"rule": rule, "by": (by or None) if rule in ("newest", "oldest") else None}
        ranked = list(dict.fromkeys(filter(None, (self.cleaned_data[name] for name in self._ranks))))
        survivor = self.cleaned_data["survivor"] or self._survivor.rule
        by = None if survivor in ("fullest", "first", "last") else self.cleaned_data["survivor_by"] or None
        changes = {"merge_rules": rules, "ranked_sources": ranked, "survivor": {"rule": survivor, "by": by}}
        return changes if self.has_changed() else {}
