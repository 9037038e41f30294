"""The step that says which columns are compared, and how."""

from dataclasses import replace

from django import forms

from datasets.services.inference import id_columns
from jobs.forms.fields import menu
from jobs.services.setup import Setup
from jobs.wizard import suggestion
from jobs.wizard.column_line import Line
from jobs.wizard.saved_model import places
from jobs.wizard.step import Step
from linkwright.errors import InputError
from linkwright.spec import Column


class Columns(Step):
    slug, label = "columns", "Columns"

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        return not setup.draft

    def add_fields(self) -> None:
        setup, spec = self.setup, suggestion.with_ids(self.setup)
        self.places = places(self)  # A saved model says what is compared, and the user only says where it is.
        self._ids = (spec.id_a, spec.id_b)
        self._own_choice = [] if self.places else suggestion.own_choice(setup, spec)
        proposals = [] if self.places else suggestion.proposals(setup, spec, self._own_choice)
        self.lines = [Line(self, number, *proposal) for number, proposal in enumerate(proposals)]
        for side, dataset, saved in (("a", setup.a, spec.id_a), ("b", setup.b, spec.id_b)):
            if dataset is not None:
                ids = [("", "Its row number"), *((name, name) for name in id_columns(dataset))]
                self.fields[f"id_{side}"] = menu(f"A row of {dataset.name} is known by", ids, saved)
                self.fields[f"join_{side}"] = forms.MultipleChoiceField(
                    label=dataset.name, choices=[(name, name) for name in dataset.columns], required=False
                )

    @property
    def joins(self) -> list[forms.BoundField]:
        return [self[name] for name in ("join_a", "join_b") if name in self.fields]

    def apply(self) -> Setup:
        answers = self.cleaned_data
        columns = [column for line in self.lines if (column := line.chosen())]
        columns += [place.chosen() for place in self.places]
        a, b = answers["join_a"], answers.get("join_b", [])
        if a or b:
            if not a or (self.setup.b and not b):
                raise InputError("To add a comparison, tick at least one column of each list.")
            # The parts would otherwise count twice.
            columns = [c for c in columns if not (set(c.a) & set(a) or set(c.b) & set(b))] + [
                Column(a=a, b=b)
            ]
        if not columns:
            raise InputError("Tick at least one column to compare.")
        spec = self.setup.spec.replace(
            columns=columns, id_a=answers["id_a"] or None, id_b=answers.get("id_b")
        )
        self.setup.settled(spec)
        if columns == self._own_choice and (spec.id_a, spec.id_b) == self._ids:
            # The job then chooses from all its rows, and chooses again if its method is changed.
            spec = spec.replace(columns=())
        return replace(self.setup, spec=spec, draft=False)
