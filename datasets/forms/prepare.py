"""The form that adds one step to the preparation of a dataset."""

from typing import Any

from django import forms
from django.http import QueryDict

from core.forms import set_choices
from linkwright.errors import InputError
from linkwright.transform.formats import SPELLINGS

# Each action's words, and the fields that it asks for beside the column.
_ACTIONS = {
    "split-name": ("Split a name into parts", ()),
    "split-address": ("Split an address into parts", ()),
    "join": ("Join columns", ("others", "name", "separator")),
    "rename": ("Rename a column", ("name",)),
    "remove": ("Remove a column", ()),
    "standardise": ("Standardise a column", ("spelling",)),
    "flag": ("Flag values out of range", ("holds", "order", "lowest", "highest", "clear")),
}


_SEPARATORS = {" ": "A space", ", ": "A comma", "-": "A hyphen", "": "Nothing"}


_HOLDS = {
    "number": "Numbers",
    "date": "Dates",
    "date day-first": "Dates, day first",
    "date month-first": "Dates, month first",
}


class StepForm(forms.Form):
    use_required_attribute = False
    action = forms.ChoiceField(
        label="What to do", choices=[(key, words) for key, (words, _) in _ACTIONS.items()]
    )
    column = forms.ChoiceField()
    second = forms.ChoiceField(label="Followed by", required=False)
    third = forms.ChoiceField(label="And then", required=False)
    separator = forms.ChoiceField(
        label="Between them", choices=_SEPARATORS.items(), initial=" ", required=False
    )
    name = forms.CharField(label="New name", max_length=200, required=False)
    spelling = forms.ChoiceField(
        label="Write as", choices=[(key, words) for key, (words, _) in SPELLINGS.items()], required=False
    )
    holds = forms.ChoiceField(label="It should hold", choices=_HOLDS.items(), required=False)
    lowest = forms.CharField(label="From", max_length=40, required=False)
    highest = forms.CharField(label="Up to", max_length=40, required=False)
    clear = forms.BooleanField(label="Move flagged values out of the column, into the flag", required=False)

    def __init__(self, columns: list[str], data: QueryDict | None) -> None:
        super().__init__(data)
        choices = [(name, name) for name in columns]
        for name, blank in (("column", []), ("second", [("", "Choose")]), ("third", [("", "No more")])):
            set_choices(self, name, blank + choices)

    def step(self) -> dict[str, Any]:
        """For a valid form."""
        answers = dict(self.cleaned_data)
        answers["others"] = [name for name in (answers["second"], answers["third"]) if name]
        answers["holds"], _, order = answers["holds"].partition(" ")
        answers["order"] = order or None
        asked = _ACTIONS[answers["action"]][1]
        if "others" in asked and not answers["others"]:
            raise InputError("Choose a second column to join to the first.")
        if "name" in asked and not answers["name"]:
            raise InputError("Give the new column a name.")
        return {name: answers[name] for name in ("action", "column", *asked)}
