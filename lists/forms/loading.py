"""How a dataset is loaded into a list."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from datasets.models import Dataset
from datasets.services.inference import id_columns, likely_id, why_no_likely_id
from linkwright.errors import InputError
from linkwright.lists import ListInfo, SourceInfo
from linkwright.tables.table import name_key
from lists.services import commands

NEW = "/"  # The choice of a new source. No source has this name.
MIN_SHARED_COLUMNS = 0.7  # Of all that a file and a source have. One added or renamed column stays above it.
MAX_PAIRED_COLUMNS = 100  # The page has a menu of so many for each of so many.


def likeliest_source(sources: Sequence[SourceInfo], dataset: Dataset) -> str:
    """Return the source that has the file's columns, `NEW` if none has, or "" if several have."""
    columns = set(map(name_key, dataset.columns))
    alike = []
    for source in sources:
        known = set(map(name_key, filter(None, [*source.columns, source.id_column])))
        if len(columns & known) >= MIN_SHARED_COLUMNS * len(columns | known):
            alike.append(source.name)
    return NEW if not alike else alike[0] if len(alike) == 1 else ""


class LoadForm(forms.Form):
    def __init__(self, info: ListInfo, dataset: Dataset, asked: str, data: QueryDict | None) -> None:
        """`asked` is the source whose button the user pressed, if any."""
        super().__init__(data)
        self.sources = info.sources
        names = [source.name for source in info.sources]
        self.fields["source"] = forms.ChoiceField(
            choices=[(name, name) for name in [*names, NEW]],
            initial=asked if asked in [*names, NEW] else likeliest_source(info.sources, dataset),
            error_messages={"required": "Say which source this file is from."},
        )
        self.fields["name"] = forms.CharField(
            label="Name of the new source",
            help_text="Name the system that it comes from, not the month. Later files are loaded into it.",
            initial=commands.suggested_names([dataset])[0],
            max_length=commands.MAX_SOURCE_NAME,
            required=False,
        )
        self.fields["id"] = forms.ChoiceField(
            label="A row is known by",
            help_text="With an id, a row that is edited later is seen to be the same row. "
            + why_no_likely_id(dataset),
            choices=[("", "No id: all its values"), *((name, name) for name in id_columns(dataset))],
            initial=likely_id(dataset),
            required=False,
        )
        self.fields["holds"] = forms.ChoiceField(choices=[("all", "all"), ("some", "some")], initial="all")
        known = list(dict.fromkeys(column for source in info.sources for column in source.columns))
        choices = [("", "Worked out for you"), *((name, name) for name in known[:MAX_PAIRED_COLUMNS])]
        self._columns = dataset.columns[:MAX_PAIRED_COLUMNS] if known else []
        for place, column in enumerate(self._columns):
            self.fields[f"column-{place}"] = forms.ChoiceField(label=column, choices=choices, required=False)

    @property
    def pairings(self) -> list[forms.BoundField]:
        """Return, for each column of the file, the menu that gives the list's name for it."""
        return [self[f"column-{place}"] for place in range(len(self._columns))]

    def clean(self) -> dict[str, Any]:
        answers = self.cleaned_data
        if answers.get("source") == NEW and "name" in answers:
            try:
                answers["name"] = name = commands.source_name(answers["name"])
            except InputError as error:
                raise forms.ValidationError({"name": str(error)}) from None
            if any(source.name.casefold() == name.casefold() for source in self.sources):
                self.add_error("name", f"There is a source called {name}. Choose it, or give another name.")
        return answers

    def arguments(self) -> dict[str, Any]:
        """Return the source and the options, for `commands.load`. A known source keeps its id column."""
        answers = self.cleaned_data
        chosen = (answers[field.name] for field in self.pairings)
        columns = {own: name for own, name in zip(self._columns, chosen, strict=True) if name} or None
        if answers["source"] == NEW:
            return {"source": answers["name"], "id": answers["id"] or None, "columns": columns}
        return {"source": answers["source"], "append": answers["holds"] == "some", "columns": columns}
