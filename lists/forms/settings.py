"""How a list links its records, and which value each merged column keeps."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from jobs.forms.merge_rules import RULE_WORDS, MergeRuleFields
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


class MergingForm(MergeRuleFields):
    def __init__(
        self, spec: Spec, columns: Sequence[str], sources: Sequence[str], data: QueryDict | None
    ) -> None:
        named = list(zip(SOURCE_NAMES, sources, strict=False))
        super().__init__(data, named, spec.ranked_sources)
        rules = [("", "The usual choice"), *RULE_WORDS.items()]
        if len(sources) > 1:
            rules += [(f"prefer-{letter}", f"The value from {name}") for letter, name in named]
        any_column = [("", "Choose a column"), *((name, name) for name in columns)]
        for column in columns:
            self.add_line([column], spec.merge_rules.get(column), rules, any_column)
        self._survivor = spec.survivor
        self.fields["survivor"] = forms.ChoiceField(
            label="Keep the record", choices=_SURVIVORS.items(), initial=spec.survivor.rule, required=False
        )
        self.fields["survivor_by"] = forms.ChoiceField(
            label="In the column", choices=any_column, initial=spec.survivor.by, required=False
        )

    def changes(self) -> dict[str, Any]:
        survivor = self.cleaned_data["survivor"] or self._survivor.rule
        by = None if survivor in ("fullest", "first", "last") else self.cleaned_data["survivor_by"] or None
        rules = {"merge_rules": self.chosen_rules(), "ranked_sources": self.ranked_sources()}
        return rules | {"survivor": {"rule": survivor, "by": by}}
