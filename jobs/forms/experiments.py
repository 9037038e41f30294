"""The form that lays out an experiment."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from core.forms import ButtonForm, shown_in_form
from core.models.sharing import NAME_LENGTH
from datasets.forms.generate import seed_field
from jobs.experiments.cases import Case, cases_for
from jobs.experiments.ranges import check_count, combinations, values_of
from jobs.experiments.variants import Variant, crossed
from jobs.forms.fields import DEFAULT_METHOD, ParameterField, sections
from linkwright.candidates import BLOCKERS
from linkwright.declarations import Declaration, Parameter, Registry
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.spec import Choice, Spec

_MAX_SHOWN_CASES = 6  # The rest are behind "More".
_SUGGESTED_METHODS = {DEFAULT_METHOD, "tolerance"}


class RangeField(ParameterField):
    """Any number of a parameter's values, in one box."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter, parameter.default)
        self.widget = forms.TextInput()
        if options := (("off", "on") if parameter.type is bool else parameter.choices):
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


def _suggestion(offered: list[Case]) -> tuple[list[Case], set[str]]:
    """What a new form has ticked: the first case that can be measured, and the methods that can run on it."""
    variants = [Variant(Choice(name=name)) for name in _SUGGESTED_METHODS]
    of_two_files = {case.truth for case in offered if len(case.sources) > 1 and case.truth}
    for case in offered[:_MAX_SHOWN_CASES]:
        if case.has_truth and case.is_certain and (len(case.sources) > 1 or case.truth not in of_two_files):
            refused = {variant.method.name for variant, _ in case.refusals(variants)}
            if methods := _SUGGESTED_METHODS - refused:
                return [case], methods
    return [], _SUGGESTED_METHODS


class ExperimentForm(forms.Form):
    """Once it is valid, `chosen` and `variants` are what to launch."""

    use_required_attribute = False
    name = forms.CharField(label="Name of this experiment", initial="Experiment", max_length=NAME_LENGTH)

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.offered = cases_for(user)
        # A form that was sent has its own ticks.
        suggested, methods = _suggestion(self.offered) if data is None else ([], set())
        self.fields["cases"] = forms.MultipleChoiceField(
            choices=[(case.key, case.name) for case in self.offered],
            initial=[case.key for case in suggested],
            error_messages=dict.fromkeys(
                ["required", "invalid_choice"], "Tick at least one of the datasets listed."
            ),
        )
        metric = Spec().metric.name
        self.methods = self._options(METHODS, DEFAULT_METHOD, ticked=methods)
        self.metrics = self._options(METRICS, metric, ticked={metric})
        self.blockers = [[], list(chain(*self._options(BLOCKERS, "auto", set())))]

    def _options(self, registry: Registry, first: str, ticked: set[str]) -> list[list[Option]]:
        def option(declared: Declaration) -> Option:
            tick = f"{registry.noun.split()[0]}-{declared.name}"
            self.fields[tick] = forms.BooleanField(required=False, initial=declared.name in ticked)
            self.fields.update({f"{tick}-{p.name}": RangeField(p) for p in declared.parameters})
            boxes = {p.name: self[f"{tick}-{p.name}"] for p in declared.parameters}
            return Option(declared, self[tick], boxes)

        return [[option(declared) for declared in section] for section in sections(registry, first)]

    def clean(self) -> None:
        for option in chain(*self.methods, *self.metrics, *self.blockers):
            if not self.cleaned_data[option.tick.name]:  # Its boxes are hidden.
                for field in option.fields.values():
                    self.errors.pop(field.name, None)
        if self.errors:
            return
        with shown_in_form(self):
            self.chosen = [case for case in self.offered if case.key in self.cleaned_data["cases"]]
            self.variants = crossed(*map(self._ticked, (self.methods, self.metrics, self.blockers)))
            if not self.variants:
                raise InputError("Tick at least one method.")
            check_count(self.jobs)

    def check_runnable(self) -> None:
        """Add an error if a method can't run on a case. It reads rows, so the live count does without it."""
        first_of_each = {variant.method.name: variant for variant in reversed(self.variants)}
        for case in self.chosen:
            for variant, refusal in case.refusals(first_of_each.values()):
                self.add_error(None, f"{variant.name} can't run on {case.name}. {refusal}")
                return

    def _ticked(self, axis: list[list[Option]]) -> list[Choice]:
        choices = []
        for option in chain(*axis):
            if self.cleaned_data[option.tick.name]:
                values = {name: self.cleaned_data[box.name] for name, box in option.fields.items()}
                choices += combinations(option.declared, values)
        return choices

    @property
    def case_sections(self) -> list[list[Case]]:
        """Those at first sight, which are the newest with a truth and any that are ticked, and the rest."""
        first = ([case for case in self.offered if case.has_truth] or self.offered)[:_MAX_SHOWN_CASES]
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


class StudyForm(ButtonForm):
    refusal = "Choose a number of people, and a whole number from 0 up as the seed."
    people = forms.TypedChoiceField(
        choices=[(n, f"{n:,}") for n in (200, 1000, 5000)], coerce=int, initial=1000
    )
    seed = seed_field()
