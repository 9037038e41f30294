"""The forms that ask for invented people, and for mutated copies of a dataset."""

from django import forms
from django.http import QueryDict

from core.forms import set_choices
from core.models.sharing import NAME_LENGTH
from datasets.models import Dataset
from datasets.services.inference import likely_id
from datasets.services.recipes import MAX_PEOPLE, MAX_SEED, Mutation, People
from linkwright.synth.people import MAX_DUPLICATES


def seed_field() -> forms.Field:
    return forms.IntegerField(
        label="Seed",
        help_text="The same seed gives the same rows.",
        initial=0,
        min_value=0,
        max_value=MAX_SEED,
    )


class PeopleForm(forms.Form):
    lists = forms.ChoiceField(choices=[("one", "one"), ("two", "two")], initial="one")
    name = forms.CharField(initial="Invented people", max_length=NAME_LENGTH)
    rows = forms.IntegerField(
        initial=5000, min_value=1, max_value=MAX_PEOPLE, help_text=f"Up to {MAX_PEOPLE:,}."
    )
    duplicates = forms.FloatField(
        label="Duplicates, in % of the rows", initial=25, min_value=0, max_value=round(100 * MAX_DUPLICATES)
    )
    rows_b = forms.IntegerField(
        label="Rows in the second list", initial=5000, min_value=1, max_value=MAX_PEOPLE
    )
    overlap = forms.FloatField(label="In both, in % of the shorter", initial=50, min_value=0, max_value=100)
    households = forms.BooleanField(
        label="Put people in households",
        help_text="Relatives share a surname, address and phone, which makes them hard to keep apart.",
        initial=True,
        required=False,
    )
    seed = seed_field()

    def clean(self) -> None:
        # The fields of the other choice are hidden, so nobody could put them right.
        for name in ["duplicates"] if self.cleaned_data.get("lists") == "two" else ["rows_b", "overlap"]:
            self.errors.pop(name, None)

    def recipe(self) -> People:
        answers, two = self.cleaned_data, self.cleaned_data["lists"] == "two"
        return People(
            rows=answers["rows"],
            rows_b=answers["rows_b"] if two else 0,
            share=answers["overlap" if two else "duplicates"] / 100,
            households=answers["households"],
            seed=answers["seed"],
        )


class MutationForm(forms.Form):
    lists = forms.ChoiceField(choices=[("one", "one"), ("two", "two")], initial="two")
    name = forms.CharField(max_length=NAME_LENGTH)
    groups = forms.CharField(
        label="Batches, each as rows:mistakes:copies",
        help_text="100:3:2 picks 100 rows and makes 2 copies of each, with 3 mistakes in every copy. "
        "Put a space between batches. No row is picked twice.",
        max_length=2000,
    )
    exclude = forms.MultipleChoiceField(required=False)
    letters_only = forms.BooleanField(label="Insert only letters, not digits or punctuation", required=False)
    nicknames = forms.BooleanField(label="Also swap names for nicknames", required=False)
    seed = seed_field()

    def __init__(self, source: Dataset, data: QueryDict | None) -> None:
        initial = {
            "name": f"{source.name} (test copies)"[:NAME_LENGTH],
            "groups": f"{min(max(source.rows // 2, 1), 1000)}:3:1",
        }
        super().__init__(data, initial=initial)
        self.id_column = likely_id(source)
        self.mutable = [name for name in source.columns if name != self.id_column]
        set_choices(self, "exclude", ((name, name) for name in self.mutable))

    def recipe(self) -> Mutation:
        answers = self.cleaned_data
        return Mutation(
            groups=answers["groups"].replace(",", " ").replace(";", " ").split(),
            together=answers["lists"] == "one",
            **{name: answers[name] for name in ("exclude", "letters_only", "nicknames", "seed")},
        )
