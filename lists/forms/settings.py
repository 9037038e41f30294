"""How a list links its records, and which value each merged column keeps."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from jobs.forms.merge_rules import RULE_WORDS
from linkwright.core.scope import SOURCE_NAMES
from linkwright.spec import Spec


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

    @property
    def lines(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [(name, self[f"rule-{n}"], self[f"by-{n}"]) for n, name in enumerate(self._columns)]

    def changes(self) -> dict[str, Any]:
        rules = {}
        for place, column in enumerate(self._columns):
            rule, by = self.cleaned_data[f"rule-{place}"], self.cleaned_data[f"by-{place}"]
            if rule:
                rules[column] = {"rule": rule, "by": (by or None) if rule in ("newest", "oldest") else None}
        return {"merge_rules": rules} if self.has_changed() else {}
