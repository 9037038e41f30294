"""The step that says which columns are compared, and how."""

import json
from dataclasses import replace

from django import forms

from jobs.wizard import suggestion
from jobs.wizard.fields import Parameters, menu
from jobs.wizard.setup import Setup, Step
from linkwright import pipeline
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.pairs import NO_PAIRS
from linkwright.spec import Column


class Line:
    """The controls of one thing to compare. Their names start with its `key`."""

    def __init__(self, step: "Columns", number: int, proposal: suggestion.Proposal) -> None:
        self.step, self.key, self.column, self.notes = step, f"c{number}", proposal.column, proposal.notes
        inputs, column = step.setup.sample, self.column
        self.examples = suggestion.examples(inputs.a, column.a)
        self.use = self._add("use", forms.BooleanField(initial=proposal.ticked, required=False))
        self.b = self.metric = self.parameters = None
        if inputs.b is not None:
            saved = suggestion.b_names(inputs, column)
            options = dict.fromkeys([saved] * (len(saved) > 1) + [(name,) for name in inputs.b.columns])
            choices = [("", "Choose a column"), *((json.dumps(o), " + ".join(o)) for o in options)]
            self.b = self._add("b", menu("Column in B", choices, json.dumps(saved) if saved else ""))
            names = json.loads(self.b.value()) if self.b.value() and self.b.value() in dict(choices) else ()
            self.examples_b = suggestion.examples(inputs.b, names) if names else []
        if step.setup.method.uses_metrics:
            usual = f"{METRICS[step.setup.spec.metric.name].title}, like the rest"
            choices = [("", usual), *((metric.name, metric.title) for metric in METRICS)]
            self.metric = self._add("metric", menu("Metric", choices, column.metric and column.metric.name))
            if self.metric.value() and self.metric.value() in dict(choices):
                self.parameters = Parameters(step, self.key, METRICS[self.metric.value()], column.metric)

    def _add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.step.fields[f"{self.key}-{name}"] = field
        return self.step[f"{self.key}-{name}"]

    def chosen(self) -> Column | None:
        answers, column = self.step.cleaned_data, self.column
        if not answers[self.use.name]:
            return None
        if self.b is not None:
            if not answers[self.b.name]:
                raise InputError(f"Choose the column of B to compare {column.label} with, or untick it.")
            column = column.replace(b=json.loads(answers[self.b.name]))
        return column.replace(metric=self.parameters and self.parameters.chosen())


class Columns(Step):
    slug, label = "columns", "Columns"

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        return not setup.draft

    def add_fields(self) -> None:
        setup, spec = self.setup, suggestion.with_ids(self.setup)
        self.lines = [Line(self, n, each) for n, each in enumerate(suggestion.proposals(setup, spec))]
        for side, dataset, saved in (("a", setup.a, spec.id_a), ("b", setup.b, spec.id_b)):
            if dataset is not None:
                ids = [("", "Its row number"), *((name, name) for name in suggestion.id_columns(dataset))]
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
        a, b = answers["join_a"], answers.get("join_b", [])
        if a or b:
            if not a or (self.setup.b and not b):
                raise InputError("To add a comparison, tick at least one column of each list.")
            columns.append(Column(a=a, b=b))
        if not columns:
            raise InputError("Tick at least one column to compare.")
        setup = self.setup.with_spec(columns=columns, id_a=answers["id_a"] or None, id_b=answers.get("id_b"))
        pipeline.settle(replace(self.setup.sample, truth=NO_PAIRS if setup.truth else None), setup.spec)
        return replace(setup, draft=False)
