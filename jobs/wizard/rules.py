"""The step that sets rules above the method, and how links become entities."""

from django import forms

from jobs.services.setup import Setup
from jobs.wizard.method import ExtraStep
from linkwright.errors import InputError
from linkwright.rules.conditions import Rules
from linkwright.rules.grammar import RULES_HELP

GROUPINGS = {
    "average": (
        "By average linkage",
        "Groups join only if their rows match on the whole, so one wrong link can’t chain them.",
    ),
    "transitive": (
        "By transitive closure",
        "Any chain of links makes one entity. One wrong link joins two whole groups.",
    ),
}
RULES = {"always_link": "Always link", "never_link": "Never link"}


class RulesStep(ExtraStep):
    slug, label = "rules", "Rules"
    offer = "Add rules, or group by chains"
    groupings, how_to_write = GROUPINGS, RULES_HELP

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return bool(setup.spec.always_link or setup.spec.never_link or setup.spec.grouping != "average")

    def add_fields(self) -> None:
        spec = self.setup.spec
        for name, label in RULES.items():
            self.fields[name] = forms.CharField(
                label=f"{label} a pair if",
                initial=getattr(spec, name),
                max_length=2000,
                required=False,
                widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
            )
        self.fields["grouping"] = forms.ChoiceField(
            choices=[(key, key) for key in GROUPINGS], initial=spec.grouping
        )

    def apply(self) -> Setup:
        setup = self.setup.with_spec(**self.cleaned_data)
        try:
            settled = self.setup.settled(self.setup.spec.replace(always_link="", never_link=""))
        except InputError:
            return setup  # A later step has yet to choose the columns, and it checks the rules with them.
        for name in RULES:
            try:
                Rules.read(self.setup.sample, settled, self.cleaned_data[name])
            except InputError as error:
                self.add_error(name, str(error))
        return setup
