"""The steps that say what a job is for and which datasets it takes."""

from dataclasses import replace
from typing import Any, ClassVar

from django import forms
from django.db.models import Q, QuerySet

from core.models import Role
from core.models.sharing import NAME_LENGTH
from datasets.models import Dataset
from jobs.forms.fields import menu
from jobs.services.setup import UNTITLED, Setup
from jobs.services.truth import why_truth_misfits, with_ids_of_truth
from jobs.wizard.step import Step
from linkwright.errors import InputError
from linkwright.tables.table import name_key

_NEWEST = 8  # Datasets that are offered at first sight.
KINDS = {
    "dedupe": ("Find duplicates in one list", "Groups the rows that are the same person, company or thing."),
    "merge": ("Link two lists", "Finds which rows of one list are also in the other, with no common key."),
    "update": ("Update a master list", "Folds new rows into a clean list, which keeps its ids."),
}


class Start(Step):
    slug, label = "start", "Task"
    kinds = KINDS

    def add_fields(self) -> None:
        self.fields["kind"] = forms.ChoiceField(choices=[(k, k) for k in KINDS], initial=self.setup.spec.kind)
        self.fields["name"] = forms.CharField(
            label="Name of this job",
            help_text="Leave it empty to name it after its datasets.",
            initial="" if self.setup.has_default_name else self.setup.name,
            max_length=NAME_LENGTH,
            required=False,
        )

    def apply(self) -> Setup:
        kind = self.cleaned_data["kind"]
        setup = replace(self.setup.with_spec(kind=kind), name=self.cleaned_data["name"] or UNTITLED)
        setup = setup.with_datasets(setup.a, None if kind == "dedupe" else setup.b)
        return replace(setup, draft=setup.draft or kind != self.setup.spec.kind)


class DatasetStep(Step):
    """Choosing one of the user's datasets, or uploading another.

    `previewed` is a dataset that was just uploaded or clicked. The job takes it only when the step is sent,
    so a file that can't be read changes nothing.
    """

    role: ClassVar[str]  # The field of `Setup` that it fills.
    kind = Dataset.Kind.ROWS

    def __init__(self, *arguments: Any, previewed: Dataset | None = None) -> None:
        self.previewed = previewed
        super().__init__(*arguments)

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        dataset = getattr(setup, cls.role)
        return dataset is not None and dataset.is_ready and dataset.rows > 0

    @property
    def saved(self) -> Dataset | None:
        return getattr(self.setup, self.role)

    @property
    def chosen(self) -> Dataset | None:
        """The one that is ticked."""
        if self.previewed and self.previewed.status != Dataset.Status.FAILED:
            return self.previewed
        return self.saved

    @property
    def options(self) -> list[list[Dataset]]:
        """The job's own dataset and the newest others, and then the older ones."""
        ready_or_chosen = Q(status=Dataset.Status.READY) | Q(pk=self.chosen.pk if self.chosen else None)
        shown = self._offered().filter(ready_or_chosen).defer("profile", "reading")
        datasets = sorted(shown, key=lambda dataset: dataset != self.saved)
        return [datasets[:_NEWEST], datasets[_NEWEST:]]

    def _offered(self) -> QuerySet[Dataset]:
        # Whoever may edit a shared job may keep its datasets, even those that they can't open.
        in_use = Dataset.objects.filter(pk__in=[self.saved.pk] if self.saved else [])
        visible = Dataset.for_user(self.user, Role.VIEWER) | in_use
        return visible.filter(kind=self.kind).exclude(status=Dataset.Status.FAILED)

    def add_fields(self) -> None:
        self.fields["dataset"] = forms.ModelChoiceField(
            self._offered(),
            initial=self.chosen,
            error_messages=dict.fromkeys(
                ["required", "invalid_choice"], "Upload a file, or choose a dataset."
            ),
        )

    def clean_dataset(self) -> Dataset | None:
        dataset = self.cleaned_data["dataset"]
        if dataset and dataset.status == Dataset.Status.CHOOSE_SHEET:
            raise forms.ValidationError(f"{dataset.name} has several sheets. Choose one first.")
        if dataset and not dataset.is_ready:
            raise forms.ValidationError(
                f"{dataset.name} was still being read. Go on once its first rows show."
            )
        return dataset

    def apply(self) -> Setup:
        dataset = self.cleaned_data["dataset"]
        if not dataset.rows:
            raise InputError(f"{dataset.name} has no rows. Choose another dataset.")
        return self.using(dataset)

    def using(self, dataset: Dataset) -> Setup:
        setup = self.setup
        return setup.with_datasets(*((dataset, setup.b) if self.role == "a" else (setup.a, dataset)))


class DatasetA(DatasetStep):
    slug, label, role = "a", "Dataset A", "a"

    @property
    def question(self) -> str:
        return {
            "dedupe": "Which list has the duplicates?",
            "merge": "Which is the first list?",
            "update": "Which is the master list?",
        }[str(self.setup.spec.kind)]


class DatasetB(DatasetStep):
    slug, label, role = "b", "Dataset B", "b"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return setup.spec.kind != "dedupe"

    @property
    def question(self) -> str:
        return (
            "Which list has the new rows?"
            if self.setup.spec.kind == "update"
            else "Which is the second list?"
        )

    def using(self, dataset: Dataset) -> Setup:
        if not self.on_path(self.setup):
            raise InputError("Finding duplicates takes one list. To use two, change the task.")
        return super().using(dataset)


class Truth(DatasetStep):
    slug, label, role = "truth", "Truth", "truth"
    kind = Dataset.Kind.TRUTH
    question = "Do you already know which rows match?"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return False

    def add_fields(self) -> None:
        super().add_fields()
        self.fields["dataset"].required = False
        a, b = self.setup.a, self.setup.b
        assert a is not None
        in_b = {name_key(name) for name in (b or a).columns}
        names = [name for name in a.columns if name_key(name) in in_b and name != self.setup.spec.id_a]
        self.fields["column"] = menu(
            "Or a column that names each row’s true entity",
            [("", "None"), *((name, name) for name in names)],
            None if self.chosen else self.setup.spec.truth_column,
            "Rows with the same value in it are true matches. It is never compared.",
        )

    def apply(self) -> Setup:
        truth, column = self.cleaned_data["dataset"], self.cleaned_data["column"] or None
        if truth and column:
            raise InputError("Choose a truth file or a column, not both.")
        key = name_key(column or "")
        compared = [c for c in self.setup.spec.columns if not column or key not in map(name_key, c.a + c.b)]
        setup = replace(self.setup.with_spec(truth_column=column, columns=compared), truth=truth)
        setup = with_ids_of_truth(setup)
        if problem := why_truth_misfits(setup):
            raise InputError(problem)
        return setup
