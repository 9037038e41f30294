"""The steps that say what a job is for and which datasets it takes."""

from dataclasses import replace
from typing import Any, ClassVar

from django import forms
from django.db.models import Q, QuerySet

from core.models import NAME_LENGTH, Role
from datasets.models import Dataset
from datasets.services.truth_ids import compares, with_ids_of_truth
from jobs.forms.fields import menu
from jobs.services.setup import UNTITLED, Setup
from jobs.services.workload import why_truth_misfits
from jobs.wizard.step import Step
from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.tables.table import name_key

_ORDINALS = dict(enumerate(["first", "second", "third", "fourth", "fifth"]))
_MAX_SHOWN = 8  # Datasets that are offered at first sight.
KINDS = {
    "dedupe": ("Find duplicates in one file", "Groups the rows that are the same person, company or thing."),
    "merge": (
        "Link two or more files",
        "Finds which rows of one file are also in another, with no common key.",
    ),
    "update": ("Update a master list", "Folds new rows into a clean list, which keeps its ids."),
}
_MAX_SOURCES_OF_KIND = {"dedupe": 1, "merge": MAX_SOURCES, "update": 2}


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
        setup = setup.with_sources(*setup.sources[: _MAX_SOURCES_OF_KIND[kind]])
        return replace(setup, draft=setup.draft or kind != self.setup.spec.kind)


class DatasetStep(Step):
    """Choosing one of the user's datasets, or uploading another.

    `previewed` is a dataset that was just uploaded or clicked. The job takes it only when the step is sent,
    so a file that can't be read changes nothing.
    """

    kind = Dataset.Kind.ROWS

    def __init__(self, *arguments: Any, previewed: Dataset | None = None) -> None:
        self.previewed = previewed
        super().__init__(*arguments)

    @property
    def saved(self) -> Dataset | None:
        """The one that the job has now."""
        raise NotImplementedError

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
        return [datasets[:_MAX_SHOWN], datasets[_MAX_SHOWN:]]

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
        if dataset and dataset.kind == Dataset.Kind.ROWS and not dataset.rows:
            raise forms.ValidationError(f"{dataset.name} has no rows. Choose another dataset.")
        return dataset


class SourceStep(DatasetStep):
    """Choosing one of the job's sources. `SOURCE_STEPS` has a subclass for each place."""

    source: ClassVar[int]

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return cls.source < max(len(setup.sources), 1 if setup.spec.kind == "dedupe" else 2)

    @classmethod
    def is_done(cls, setup: Setup) -> bool:
        dataset = setup.sources[cls.source] if cls.source < len(setup.sources) else None
        if (
            setup.draft and dataset in setup.sources[: cls.source]
        ):  # An earlier step was changed to this file.
            return False
        return dataset is not None and dataset.is_ready and dataset.rows > 0

    @property
    def saved(self) -> Dataset | None:
        return self.setup.sources[self.source] if self.source < len(self.setup.sources) else None

    @property
    def question(self) -> str:
        if self.setup.spec.kind == "dedupe":
            return "Which file has the duplicates?"
        if self.setup.spec.kind == "update":
            return "Which file has the new rows?" if self.source else "Which is the master list?"
        return f"Which is the {_ORDINALS.get(self.source, 'next')} file?"

    @property
    def next_source(self) -> str | None:
        """The step that adds a further source, if this is the last of a job that can take another."""
        is_last = self.source >= max(len(self.setup.sources) - 1, 1)
        has_room = self.source + 1 < _MAX_SOURCES_OF_KIND[str(self.setup.spec.kind)]
        return SOURCE_NAMES[self.source + 1] if is_last and has_room else None

    @property
    def is_removable(self) -> bool:
        return self.saved is not None and len(self.setup.sources) > 2

    @property
    def marked_options(self) -> dict[Dataset, str]:
        """The datasets that the job has in its other places, with the letter of each."""
        others = zip(self.setup.sources, SOURCE_NAMES, strict=False)
        return {dataset: letter for dataset, letter in others if letter != self.slug}

    def without_source(self) -> Setup:
        sources = self.setup.sources
        return self.setup.with_sources(*sources[: self.source], *sources[self.source + 1 :])

    def apply(self) -> Setup:
        dataset, sources = self.cleaned_data["dataset"], self.setup.sources
        if self.source >= _MAX_SOURCES_OF_KIND[str(self.setup.spec.kind)]:
            if self.setup.spec.kind == "dedupe":
                raise InputError("Finding duplicates takes one file. To use two, change the task.")
            raise InputError("An update takes two files. To link more, change the task.")
        if dataset in sources[: self.source]:
            raise InputError(
                f"{dataset.name} is in this job already, and would count twice. Choose another file. "
                "To look for duplicates within it, go back to Task."
            )
        return self.setup.with_sources(*sources[: self.source], dataset, *sources[self.source + 1 :])


SOURCE_STEPS: list[type[SourceStep]] = [
    type(
        f"Source{letter.upper()}",
        (SourceStep,),
        {"source": at, "slug": letter, "label": f"Dataset {letter.upper()}"},
    )
    for at, letter in enumerate(SOURCE_NAMES)
]


class NewRows(DatasetStep):
    """Choosing a further file for a finished job, outside the wizard."""

    @property
    def saved(self) -> None:
        return None

    def apply(self) -> Setup:
        return self.setup


class Truth(DatasetStep):
    slug, label = "truth", "Known matches"
    kind = Dataset.Kind.TRUTH
    question = "Do you already know which rows match?"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return False

    @property
    def saved(self) -> Dataset | None:
        return self.setup.truth

    def add_fields(self) -> None:
        super().add_fields()
        self.fields["dataset"].required = False
        sources = self.setup.sources
        in_all = set.intersection(*({name_key(name) for name in dataset.columns} for dataset in sources))
        names = [
            name for name in sources[0].columns if name_key(name) in in_all and name != self.setup.spec.id_a
        ]
        self.fields["column"] = menu(
            "Or a column that says who or what each row really is",
            [("", "None"), *((name, name) for name in names)],
            None if self.chosen else self.setup.spec.truth_column,
            "Rows with the same value in it are true matches. It is never compared.",
        )

    def apply(self) -> Setup:
        truth, column = self.cleaned_data["dataset"], self.cleaned_data["column"] or None
        if truth and column:
            raise InputError("Choose a file of known matches or a column, not both.")
        spec, sources = self.setup.spec.replace(truth_column=column), self.setup.sources
        if column:
            for source in range(len(sources)):
                spec = spec.replace(columns=[c for c in spec.columns if not compares(c, source, column)])
        if truth:  # The columns step chose the ids before there was a truth.
            spec = with_ids_of_truth(spec, sources, truth)
        setup = replace(self.setup, spec=spec, truth=truth)
        if problem := why_truth_misfits(setup):
            raise InputError(problem)
        return setup
