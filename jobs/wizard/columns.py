"""The step that says which columns are compared, and how."""

from dataclasses import replace

from django import forms

from datasets.models import Dataset
from datasets.services.inference import id_columns, why_no_likely_id, why_not_id, with_id_columns
from jobs.forms.fields import menu
from jobs.services.setup import Setup
from jobs.wizard import suggestion
from jobs.wizard.column_line import Line
from jobs.wizard.saved_model import places
from jobs.wizard.step import Step
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.spec import Column, SourceColumn

_DUPLICATES = {"": "Work it out", "unique": "None: each row is different", "has_duplicates": "It has some"}


def _id_menu(dataset: Dataset, chosen: str | None) -> forms.Field:
    """Offer the columns that can be ids. A chosen one that can't stays, so that it isn't dropped unseen."""
    names = list(dict.fromkeys(filter(None, [*id_columns(dataset), chosen])))
    choices = [("", "Its row number"), *((name, name) for name in names)]
    hint = why_not_id(dataset, chosen) if chosen else why_no_likely_id(dataset)
    return menu(f"A row of {dataset.name} is known by", choices, chosen, hint)


class Columns(Step):
    slug, label = "columns", "Columns"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return setup.draft or not setup.is_encoded

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        return not setup.draft

    def add_fields(self) -> None:
        setup = self.setup
        spec = self._proposed = suggestion.with_ids(setup)
        self.letters = SOURCE_NAMES[: len(setup.sources)]
        self.places = places(self)  # A saved model says what is compared, and the user only says where it is.
        self._own_choice = [] if self.places else suggestion.own_choice(setup, spec)
        proposals = [] if self.places else suggestion.proposals(setup, spec, self._own_choice)
        self.lines = [Line(self, number, *proposal) for number, proposal in enumerate(proposals)]
        for source, (letter, dataset) in enumerate(zip(self.letters, setup.sources, strict=True)):
            self.fields[f"id_{letter}"] = _id_menu(dataset, spec.id_of(source))
            self.fields[f"join_{letter}"] = forms.MultipleChoiceField(
                label=dataset.name, choices=[(name, name) for name in dataset.columns], required=False
            )
            if spec.kind == "merge":
                saved = next((name for name in _DUPLICATES if name and letter in getattr(spec, name)), None)
                self.fields[f"duplicates_{letter}"] = menu(
                    f"Duplicates within {dataset.name}", _DUPLICATES.items(), saved
                )

    def _of_each_source(self, prefix: str) -> list[forms.BoundField]:
        return [self[name] for letter in self.letters if (name := f"{prefix}_{letter}") in self.fields]

    @property
    def ids(self) -> list[forms.BoundField]:
        return self._of_each_source("id")

    @property
    def duplicates(self) -> list[forms.BoundField]:
        return self._of_each_source("duplicates")

    @property
    def joins(self) -> list[forms.BoundField]:
        return self._of_each_source("join")

    @property
    def is_joining(self) -> bool:
        return any(field.value() for field in self.joins)

    @property
    def explained_lines(self) -> list[tuple[Line, bool, str]]:
        """Each line, whether it holds its file's ids, and why the method would compare it or leave it out."""
        reasons, explained = suggestion.reasons(self.setup, self._proposed), []
        for line in self.lines:
            source, names = suggestion.first_holder(self.setup, line.proposed)
            is_id = names == (self.ids[source].value(),)
            is_compared, text = reasons.get((source, names[0]), (False, ""))
            advice = "Suggested" if is_compared else "Not suggested"
            reason = f"{advice}. {text}" if text and not is_id else ""
            explained.append((line, is_id, reason))
        return explained

    def apply(self) -> Setup:
        answers = self.cleaned_data
        columns = [column for line in self.lines if (column := line.chosen())]
        columns = self._with_join(columns + [place.chosen() for place in self.places])
        if not columns:
            raise InputError("Tick at least one column to compare.")
        ids = [answers[field.name] for field in self.ids]
        for dataset, name in zip(self.setup.sources, ids, strict=True):
            if name and (fault := why_not_id(dataset, name)):
                raise InputError(f"{fault} Choose another id, or mend the file.")
        spec = with_id_columns(self.setup.spec.replace(columns=columns), ids)
        if self.duplicates:
            said = {letter: answers[f"duplicates_{letter}"] for letter in self.letters}
            spec = spec.replace(
                unique=[letter for letter in said if said[letter] == "unique"],
                has_duplicates=[letter for letter in said if said[letter] == "has_duplicates"],
            )
        self.setup.resolve_spec(spec)
        if self._is_own_choice(columns) and with_id_columns(self._proposed, ids) == self._proposed:
            # The job then chooses from all its rows, and chooses again if its method is changed.
            spec = spec.replace(columns=())
        return replace(self.setup, spec=spec, draft=False)

    def _is_own_choice(self, columns: list[Column]) -> bool:
        """Return whether these are just the method's own columns. The page lists them in another order."""
        return len(columns) == len(self._own_choice) and all(each in columns for each in self._own_choice)

    def _with_join(self, columns: list[Column]) -> list[Column]:
        """Return the columns with any that the user has just joined, in place of its parts."""
        parts = [self.cleaned_data[field.name] for field in self.joins]
        if not any(parts):
            return columns
        if len(parts) == 2 and not all(parts):
            raise InputError("To add a comparison, tick at least one column of each list.")

        def uses_a_part(column: Column) -> bool:
            return any(set(column.names_in(source)) & set(names) for source, names in enumerate(parts))

        joined = Column.of([SourceColumn(names=names) for names in parts])
        return [*(column for column in columns if not uses_a_part(column)), joined]
