"""The steps that teach a job: rules above the method, how links become entities, and a vocabulary."""

from django import forms

from jobs.forms.rules import RuleFields
from jobs.forms.vocabulary import VocabularyFields
from jobs.services.setup import Setup
from jobs.wizard.method import ExtraStep
from linkwright.errors import InputError

GROUPINGS = {
    "average": (
        "By average linkage",
        "Groups join only if their rows match on the whole, so one wrong link can’t chain them.",
    ),
    "transitive": (
        "By transitive closure",
        "Any chain of links makes one group. One wrong link joins two whole groups.",
    ),
}


class RulesStep(ExtraStep, RuleFields):
    slug, label = "rules", "Rules"
    offer = "Add rules, or group by chains"
    groupings = GROUPINGS

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return bool(setup.spec.always_link or setup.spec.never_link or setup.spec.grouping != "average")

    def add_fields(self) -> None:
        spec = self.setup.spec
        try:
            resolved = self.setup.resolve_spec(spec.replace(always_link="", never_link=""))
        except InputError:
            resolved = spec.replace(columns=())  # A later step has yet to choose them.
        resolved = resolved.replace(always_link=spec.always_link, never_link=spec.never_link)
        self.add_rule_fields(self.setup.sample, resolved)
        self.fields["grouping"] = forms.ChoiceField(
            choices=[(key, key) for key in GROUPINGS], initial=spec.grouping
        )

    def apply(self) -> Setup:
        return self.setup.with_spec(**self.chosen_rules(), grouping=self.cleaned_data["grouping"])


class VocabularyStep(ExtraStep, VocabularyFields):
    slug, label = "vocabulary", "Vocabulary"
    offer = "Add a vocabulary"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return bool(setup.spec.vocabulary)

    def add_fields(self) -> None:
        columns = [name for table in self.setup.sample.tables for name in table.columns]
        self.add_vocabulary_fields(self.user, self.setup.spec.vocabulary, columns)

    def apply(self) -> Setup:
        return self.setup.with_spec(vocabulary=self.chosen_vocabulary())
