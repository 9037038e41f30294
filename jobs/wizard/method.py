"""The steps that choose the method, its metric and their parameters."""

from functools import cached_property
from itertools import combinations
from typing import ClassVar

import pyarrow.compute as pc
from django import forms
from rapidfuzz import fuzz

from jobs.forms.bands import money_field
from jobs.forms.fields import DEFAULT_METHOD, Parameters, menu, sections
from jobs.results.inputs import without_method
from jobs.services.setup import Setup
from jobs.wizard.step import Step
from linkwright.compare.trial import Trial, try_values
from linkwright.methods import METHODS
from linkwright.methods.classic.stages import COMPARISON
from linkwright.metrics import METRICS
from linkwright.metrics.defaults import with_defaults
from linkwright.spec import Choice, Spec

MISSING = {"skip": "Leave that column out", "disagree": "Count it as a disagreement"}
_MAX_EXAMPLES = 200  # Values offered for trying. All their pairs are scored to find the closest.


class ExtraStep(Step):
    """A step behind "More methods". It is on the path only once it has been used."""

    offer: ClassVar[str]  # The words of the button that leads to it.


class TryingStep(Step):
    """A step on which two of the user's own values can be tried against the metric."""

    def add_trial_fields(self) -> None:
        for name, label, position in (("one", "One value", 0), ("other", "Another", 1)):
            self.fields[name] = forms.CharField(
                label=label,
                initial=lambda position=position: self._closest_examples[position],
                max_length=300,
                required=False,
                widget=forms.TextInput({"list": "examples", "autocomplete": "off"}),
            )

    @cached_property
    def examples(self) -> list[str]:
        """Different values of the first column that holds words."""
        for cells in self.setup.sample.tables[0].cells.columns:
            # Not {4,41} in the pattern: compiling every letter that many times is slow, and done per column.
            lengths = pc.utf8_length(cells)
            short = cells.filter(pc.and_(pc.greater_equal(lengths, 4), pc.less_equal(lengths, 41)))
            words = pc.unique(short.filter(pc.match_substring_regex(short, r"^\pL[\pL .'-]+$")))
            if len(words) > 5:
                return sorted(words[:_MAX_EXAMPLES].to_pylist())
        return []

    @cached_property
    def _closest_examples(self) -> tuple[str, str]:
        pairs = (pair for pair in combinations(self.examples, 2) if pair[0].lower() != pair[1].lower())
        return max(pairs, key=lambda pair: fuzz.ratio(*pair), default=("", ""))

    def trial(self) -> Trial:
        """For a valid form."""
        metric = with_defaults(self.result.spec.metric, by_length=self.result.method.probabilities)
        return try_values(metric, self.cleaned_data["one"], self.cleaned_data["other"])


class MethodStep(TryingStep):
    slug, label = "method", "Method"
    recommended = DEFAULT_METHOD

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return not setup.is_encoded

    def add_fields(self) -> None:
        spec = self.setup.spec
        self.methods, self.metrics = sections(METHODS, DEFAULT_METHOD), sections(METRICS, Spec().metric.name)
        self.with_metrics = " ".join(method.name for method in METHODS if method.uses_metrics)
        for name, registry, saved in (("method", METHODS, spec.method), ("metric", METRICS, spec.metric)):
            choices = [(declared.name, declared.title) for declared in registry]
            self.fields[name] = forms.ChoiceField(choices=choices, initial=saved.name)
        self.add_trial_fields()

    def apply(self) -> Setup:
        spec = self.setup.spec
        answers = {name: self.cleaned_data[name] for name in ("method", "metric")}
        changed = {name: Choice(name=new) for name, new in answers.items() if new != getattr(spec, name).name}
        model = None if changed else spec.model  # It holds only for the method and metric that learned it.
        if "method" in changed:  # A cut-off means something else under another method.
            columns = spec.columns
            if self.setup.method.uses_metrics and not METHODS[changed["method"].name].uses_metrics:
                columns = without_method(spec).columns  # Their metrics would overrule the new method.
            no_levels = dict.fromkeys(["level", "review_from", "keep_from"])
            return self.setup.with_spec(**changed, **no_levels, model=model, columns=columns)
        return self.setup.with_spec(**changed, model=model)


class ParametersStep(TryingStep):
    slug, label = "parameters", "Parameters"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return setup.method.name != DEFAULT_METHOD and not (setup.spec.model or setup.is_encoded)

    def add_fields(self) -> None:
        spec, method = self.setup.spec, self.setup.method
        self.method = Parameters(self, "method", method, spec.method)
        self.metric = None
        if method.uses_metrics and not spec.model:
            self.metric = Parameters(self, "metric", METRICS[spec.metric.name], spec.metric)
            self.fields["missing"] = menu("When a cell is empty", MISSING.items(), spec.missing)
            self.add_trial_fields()
        self.fields["level"] = forms.FloatField(
            label="Link from probability" if method.probabilities else "Link from level",
            help_text="From 0 to 1. Left empty, it is chosen for you. You can move it after the run.",
            initial=spec.level,
            min_value=0,
            max_value=1,
            required=False,
        )
        for name, label in (("reward", "A right link earns"), ("penalty", "A wrong link costs")):
            self.fields[name] = money_field(label)
            self.initial[name] = f"{getattr(spec, name):.12g}"
        if spec.kind == "update":
            self.fields["merge_master"] = forms.BooleanField(
                label="Also look for duplicates within the master list",
                initial=spec.merge_master,
                required=False,
            )

    @property
    def comparison_menu(self) -> str | None:
        """The field that can put the automatic method's levels in the metric's place, if there is one."""
        return self.method.names.get(COMPARISON.name)

    def apply(self) -> Setup:
        changes = {name: value for name, value in self.cleaned_data.items() if name in Spec.model_fields}
        if self.metric:
            changes["metric"] = self.metric.chosen()
        return self.setup.with_spec(**changes, method=self.method.chosen())
