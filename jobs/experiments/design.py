"""The form that lays out an experiment."""

from dataclasses import dataclass
from typing import Any

from django import forms

from datasets.models.sharing import NAME_LENGTH
from jobs.experiments.cases import Case, cases_for
from jobs.experiments.ranges import check_count, combinations, values_of
from jobs.experiments.variants import crossed
from jobs.wizard.fields import ParameterField
from jobs.wizard.method import DEFAULT_METHOD, shelves
from linkwright.candidates import BLOCKERS
from linkwright.declarations import Declaration, Parameter, Registry
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.models import METHODS
from linkwright.spec import Choice, Spec

_AT_FIRST_SIGHT = 6  # Datasets.


class RangeField(ParameterField):
    """Any number of a parameter's values, in one box."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter, parameter.default)
        self.widget = forms.TextInput()
        if options := parameter.choices or ("off", "on") * (parameter.type is bool):
            self.help_text = f"{parameter.help} Any of: {', '.join(options)}."

    def to_python(self, value: Any) -> Any:
        try:
            return values_of(self.parameter, (value or "").replace("\0", "")[:2000])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@dataclass(frozen=True)
class Option:
    """A method, metric or blocker that can be ticked, with its parameters' boxes."""

    declared: Declaration
    tick: forms.BoundField
    fields: dict[str, forms.BoundField]


class Design(forms.Form):
    """Once it is valid, `chosen` and `variants` are what to launch."""

    use_required_attribute = False
    name = forms.CharField(label="Name of this experiment", initial="Experiment", max_length=NAME_LENGTH)

    def __init__(self, user: Any, data: Any = None) -> None:
        super().__init__(data)
        self.offered = cases_for(user)
        self.fields["cases"] = forms.MultipleChoiceField(
            choices=[(case.key, case.name) for case in self.offered],
            initial=[case.key for case in self.offered[:1] if case.has_truth],
            error_messages=dict.fromkeys(
                ["required", "invalid_choice"], "Tick at least one of the datasets listed."
            ),
        )
        metric = Spec().metric.name
        self.methods = self._options(METHODS, DEFAULT_METHOD, ticked={DEFAULT_METHOD, "tolerance"})
        self.metrics = self._options(METRICS, metric, ticked={metric})
        self.blockers = [[], [option for shelf in self._options(BLOCKERS, "auto", set()) for option in shelf]]

    def _options(self, registry: Registry, first: str, ticked: set[str]) -> list[list[Option]]:
        def option(declared: Declaration) -> Option:
            tick = f"{registry.noun.split()[0]}-{declared.name}"
            self.fields[tick] = forms.BooleanField(required=False, initial=declared.name in ticked)
            self.fields.update({f"{tick}-{p.name}": RangeField(p) for p in declared.parameters})
            return Option(
                declared, self[tick], {p.name: self[f"{tick}-{p.name}"] for p in declared.parameters}
            )

        return [[option(declared) for declared in shelf] for shelf in shelves(registry, first)]

    def clean(self) -> None:
        everything = [
            option
            for axis in (self.methods, self.metrics, self.blockers)
            for shelf in axis
            for option in shelf
        ]
        for option in everything:
            if not self.cleaned_data[option.tick.name]:  # Its boxes are hidden.
                for field in option.fields.values():
                    self.errors.pop(field.name, None)
        if self.errors:
            return
        try:
            self.chosen = [case for case in self.offered if case.key in self.cleaned_data["cases"]]
            self.variants = crossed(*map(self._ticked, (self.methods, self.metrics, self.blockers)))
            if not self.variants:
                raise InputError("Tick at least one method.")
            check_count(self.jobs)
        except InputError as error:
            self.add_error(None, str(error))

    def _ticked(self, axis: list[list[Option]]) -> list[Choice]:
        answers = self.cleaned_data
        return [
            choice
            for shelf in axis
            for option in shelf
            if answers[option.tick.name]
            for choice in combinations(
                option.declared, {name: answers[f.name] for name, f in option.fields.items()}
            )
        ]

    @property
    def case_shelves(self) -> list[list[Case]]:
        """Those at first sight, which are the newest with a truth and any that are ticked, and the rest."""
        first = [case for case in self.offered if case.has_truth][:_AT_FIRST_SIGHT] or self.offered[
            :_AT_FIRST_SIGHT
        ]
        keys = {*self.ticked_cases, *(case.key for case in first)}
        return [[case for case in self.offered if (case.key in keys) == seen] for seen in (True, False)]

    @property
    def ticked_cases(self) -> list[str]:
        return self["cases"].value() or []

    @property
    def jobs(self) -> int:
        return len(self.chosen) * len(self.variants)

    @property
    def problem(self) -> str:
        return next((str(errors[0]) for errors in self.errors.values()), "")
