"""Using what an earlier job learned: the step that takes the model, and the menus that place its columns."""

from dataclasses import replace

from django import forms

from core.models import Role
from jobs.forms.fields import menu
from jobs.models import Job
from jobs.services.setup import Setup
from jobs.wizard.method import ExtraStep
from jobs.wizard.step import Step
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.methods.saved import model_of, read_model, with_model
from linkwright.spec import Column, SourceColumn

MAX_MODEL_BYTES = 20 * 10**6
_MAX_OFFERED = 50  # The newest jobs that learned a model.


class SavedModelStep(ExtraStep):
    slug, label = "model", "Saved model"
    offer = "Use a saved model"

    @classmethod
    def on_path(cls, setup: Setup) -> bool:
        return setup.spec.model is not None

    def add_fields(self) -> None:
        self._jobs = Job.for_user(self.user, Role.VIEWER).filter(
            status=Job.Status.COMPLETE, spec_json__method__name__in=[m.name for m in METHODS if m.reusable]
        )
        jobs = [(str(pk), name) for pk, name in self._jobs.values_list("pk", "name")[:_MAX_OFFERED]]
        kept = [("", "Keep the model above"), ("none", "None: learn afresh")]
        none = kept if self.setup.spec.model else [("", "None")]
        self.fields["job"] = menu("The model of a finished job", [*none, *jobs], None)
        self.fields["file"] = forms.FileField(
            label="Or a model file",
            help_text="The model.json from a job’s Downloads tab, on this server or another.",
            required=False,
            widget=forms.FileInput({"accept": ".json,application/json"}),
        )

    def apply(self) -> Setup:
        file, job = self.cleaned_data["file"], self.cleaned_data["job"]
        if file and file.size > MAX_MODEL_BYTES:
            raise InputError(
                f"{file.name} is larger than the limit of {MAX_MODEL_BYTES // 10**6} MB for a model."
            )
        if not (file or job):
            return self.setup
        if file:
            spec = with_model(self.setup.spec, read_model(file.read()))
        elif job == "none":
            spec = self.setup.spec.replace(model=None, columns=())
        else:
            spec = with_model(self.setup.spec, model_of(self._jobs.get(pk=job).summary))
        if not METHODS[spec.method.name].reusable:
            raise InputError(f"The method {spec.method.name} can’t use a saved model.")
        # A cut-off means something else under another model, and its columns have yet to be placed.
        spec = spec.replace(level=None, review_from=None, keep_from=None)
        return replace(self.setup, spec=spec, draft=True)


class Place:
    """Where one of the model's columns is in each dataset: a menu for each of its parts."""

    def __init__(self, form: Step, number: int, wanted: Column, saved: Column | None) -> None:
        self.form, self.wanted = form, wanted
        self.names: dict[str, list[str]] = {}
        for source, table in enumerate(form.setup.sample.tables):
            side = SOURCE_NAMES[source]
            # As it was placed before, as the model had it in this source, or as it had it in any other.
            layouts = [column.names_in(source) for column in (saved, wanted) if column]
            layouts += [wanted.names_in(other) for other in range(2 + len(wanted.more))]
            layouts = [names for names in layouts if names]
            parts = next((names for names in layouts if all(map(table.find, names))), layouts[0])
            blank = "Choose" if len(parts) == 1 else "None"
            choices = [("", blank), *((name, name) for name in table.columns)]
            self.names[side] = [f"place{number}-{side}{at}" for at in range(len(parts))]
            for name, part in zip(self.names[side], parts, strict=True):
                form.fields[name] = menu(f"In {table.name}", choices, table.find(part))

    @property
    def menus(self) -> list[forms.BoundField]:
        return [self.form[name] for names in self.names.values() for name in names]

    def chosen(self) -> Column:
        answers = self.form.cleaned_data
        found = [tuple(answers[name] for name in names if answers[name]) for names in self.names.values()]
        if not (any(found) if len(found) > 2 else all(found)):
            raise InputError(f"The model compares {self.wanted.label}. Choose the column that holds it.")
        return Column.of([SourceColumn(names=names) for names in found])


def places(form: Step) -> list[Place]:
    spec = form.setup.spec
    wanted = spec.model.columns if spec.model else ()
    saved = spec.columns if len(spec.columns) == len(wanted) else [None] * len(wanted)
    return [Place(form, number, *both) for number, both in enumerate(zip(wanted, saved, strict=True))]
