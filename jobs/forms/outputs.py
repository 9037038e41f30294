"""Choosing a merge plan's survivor, and editing a merged row."""

from typing import Any

from django import forms
from django.http import QueryDict

from jobs.models import Job
from jobs.services.setup import Setup
from linkwright.merge.columns import MergedColumn, merged_columns
from linkwright.merge.recency import holds_dates
from linkwright.merge.totals import Numbers
from linkwright.sources.edits import MAX_VALUE_LENGTH
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


def survivor_choices(sample: Inputs, spec: Spec) -> list[tuple[str, str]]:
    """Return each survivor rule that these columns allow, as text and in words."""
    choices = [
        ("fullest", "The one with the most filled cells"),
        ("first", "The one that comes first in its file"),
        ("last", "The one that comes last in its file"),
    ]
    for column in merged_columns(sample, spec):
        name = column.name
        if column.is_event_date and holds_dates(sample, column):
            choices += [
                (f"oldest:{name}", f"The oldest by {name}"),
                (f"newest:{name}", f"The newest by {name}"),
            ]
        elif _holds_numbers(sample, column):
            choices += [(f"min:{name}", f"The lowest {name}"), (f"max:{name}", f"The highest {name}")]
    return choices


def _holds_numbers(sample: Inputs, column: MergedColumn) -> bool:
    is_contact = column.type is not None and column.type.role in ("contact", "place", "birth")
    return not is_contact and Numbers(column, column.cells(sample), sample.scope).holds_numbers


class SurvivorForm(forms.Form):
    def __init__(self, job: Job, data: QueryDict | None) -> None:
        super().__init__(data)
        survivor = job.resolved_spec.survivor
        self.fields["survivor"] = forms.ChoiceField(
            label="Which record of each group is kept?",
            choices=survivor_choices(Setup.of(job).sample, job.resolved_spec),
            initial=":".join(filter(None, [survivor.rule, survivor.by])),
        )


class MergedRowForm(forms.Form):
    """It sends what each cell held when it was shown, so only cells that the user changed are edits."""

    def __init__(self, cells: dict[str, str], data: QueryDict | None) -> None:
        super().__init__(data)
        self._columns = {f"cell-{place}": column for place, column in enumerate(cells)}
        for name, column in self._columns.items():
            self.fields[name] = forms.CharField(
                label=column,
                label_suffix="",
                initial=cells[column],
                required=False,
                strip=False,
                max_length=max(MAX_VALUE_LENGTH, len(cells[column])),
                show_hidden_initial=True,
                # A text box would drop the line breaks.
                widget=forms.Textarea({"rows": 2}) if "\n" in cells[column] else None,
            )

    def edits(self) -> dict[str, Any]:
        """Return the changed cells by column, and None for one whose edit is to be taken back."""
        edits: dict[str, Any] = {
            self._columns[name]: self.cleaned_data[name].replace("\r\n", "\n").strip()
            for name in self.changed_data
        }
        if column := self._columns.get(self.data.get("take-back", "")):
            edits[column] = None
        return edits
