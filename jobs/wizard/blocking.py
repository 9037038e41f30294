"""The step that says which pairs are compared, in one pass or several."""

from dataclasses import replace

from django import forms

from jobs.forms.fields import Parameters, menu
from jobs.services.setup import Setup
from jobs.wizard import suggestion
from jobs.wizard.method import ExtraStep
from linkwright.candidates import BLOCKERS
from linkwright.spec import Choice

MAX_PASSES = 8  # On this page. One pass of blocking keys takes any number of keys.


class Pass:
    """A menu of the ways of choosing pairs, and the parameters of each."""

    def __init__(self, form: forms.Form, number: int, saved: Choice | None) -> None:
        self.form, self.name = form, f"pass{number}"
        blank = "No more passes" if number > 1 else "Leave it to the method"
        ways = [("", "Take this pass out" if saved else blank), *((way.name, way.title) for way in BLOCKERS)]
        form.fields[self.name] = menu(f"Pass {number}", ways, saved.name if saved else None)
        self.ways = {blocker.name: Parameters(form, self.name, blocker, saved) for blocker in BLOCKERS}

    @property
    def menu(self) -> forms.BoundField:
        return self.form[self.name]

    @property
    def way(self) -> Parameters | None:
        return self.ways.get(self.form.cleaned_data.get(self.name, ""))


class BlockingStep(ExtraStep):
    slug, label = "pairs", "Pairs"
    offer = "Choose which pairs are compared"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return bool(setup.spec.blocking)

    def add_fields(self) -> None:
        saved = self.setup.spec.blocking
        slots = [*saved, None] if len(saved) < MAX_PASSES else saved
        self.passes = [Pass(self, number, choice) for number, choice in enumerate(slots, 1)]

    def clean(self) -> None:
        # The parameters of the ways not chosen are hidden, so nobody could put them right.
        for each in self.passes:
            for name in (n for way in each.ways.values() if way is not each.way for n in way.names.values()):
                self.errors.pop(name, None)
        super().clean()

    def apply(self) -> Setup:
        blocking = [each.way.chosen() for each in self.passes if each.way]
        # The pairs are counted before the columns step, and an id column must not be taken for a key.
        return replace(self.setup, spec=suggestion.with_ids(self.setup).replace(blocking=blocking))
