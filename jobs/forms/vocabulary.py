"""The fields that edit a vocabulary: a job's, a list's, or one that is saved under a name."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from core.forms import ResultForm
from core.models import Role
from jobs.forms.fields import add_line, menu
from jobs.models import Vocabulary
from jobs.services.vocabularies import read_upload
from linkwright.errors import InputError
from linkwright.spec import VocabularyEntry
from linkwright.text.vocabulary_file import extended

KINDS = dict(
    zip(
        get_args(VocabularyEntry.model_fields["kind"].annotation),
        ("means the same as", "is noise: ignore it", "stands in for an empty cell"),
        strict=True,
    )
)
BLANK_LINES = 3


def entry_key(entry: VocabularyEntry) -> str:
    """Return what a box posts for an entry. Its place in the list would change under a second tab."""
    return hashlib.sha256(entry.model_dump_json().encode()).hexdigest()[:12]


class VocabularyFields(forms.Form):
    """Call `add_vocabulary_fields` to make the fields, and `chosen_vocabulary` once they are valid."""

    data: QueryDict

    def add_vocabulary_fields(
        self,
        user: User,
        entries: Sequence[VocabularyEntry],
        columns: Iterable[str] = (),
        suggested: Sequence[dict[str, Any]] = (),
    ) -> None:
        """`suggested` are lines of a result's table `suggestions`. Without `columns`, any can be typed."""
        self._user, self._entries = user, entries
        self._suggested = [
            (VocabularyEntry.parse({name: line[name] for name in VocabularyEntry.model_fields}), line)
            for line in suggested
        ]
        places = [("", "Every column"), *((name, name) for name in dict.fromkeys(columns))]
        for number in range(BLANK_LINES):
            fields: dict[str, forms.Field] = {
                "text": forms.CharField(label="Word or phrase", max_length=200),
                "kind": menu("What it is", list(KINDS.items()), None),
                "means": forms.CharField(label="This word or phrase", max_length=200),
                "column": menu("In", places, None)
                if places[1:]
                else forms.CharField(label="Only in the column", max_length=200),
            }
            add_line(self, number, fields)
        saved = Vocabulary.for_user(user, Role.VIEWER).values_list("pk", "name")
        if saved:
            choices = [("", "None"), *((str(pk), name) for pk, name in saved)]
            self.fields["saved"] = menu("Add the entries of a saved vocabulary", choices, None)
        self.fields["file"] = forms.FileField(
            label="Add the entries of a file",
            help_text="A spreadsheet or CSV file with the columns kind, text and means. "
            "A kind is synonym, noise or stand-in.",
            required=False,
        )

    @property
    def entries(self) -> list[dict[str, Any]]:
        return [_shown(entry) for entry in self._entries]

    @property
    def suggestions(self) -> list[dict[str, Any]]:
        return [line | _shown(entry) for entry, line in self._suggested]

    @property
    def blank_lines(self) -> list[dict[str, forms.BoundField]]:
        names = VocabularyEntry.model_fields
        return [{name: self[f"{name}{number}"] for name in names} for number in range(BLANK_LINES)]

    def chosen_vocabulary(self) -> tuple[VocabularyEntry, ...]:
        """Return the entries with all the form's changes, or raise an `InputError`."""
        answers = self.cleaned_data
        removed, taken = (set(self.data.getlist(name)) for name in ("remove", "take"))
        added = [entry for entry, _ in self._suggested if entry_key(entry) in taken]
        if answers.get("saved"):
            added += Vocabulary.get_for(self._user, answers["saved"], Role.VIEWER).entries
        if answers["file"]:
            added += read_upload(answers["file"])
        for line in self.blank_lines:
            said = {name: answers[field.name] for name, field in line.items()}
            said["kind"] = said["kind"] or "synonym"
            said["means"] = said["means"] if said["kind"] == "synonym" else ""
            if said["kind"] == "synonym" and bool(said["text"]) != bool(said["means"]):
                raise InputError(f"Say what “{said['text'] or said['means']}” means the same as.")
            if said["text"]:
                added.append(VocabularyEntry.parse(said))
        return extended([entry for entry in self._entries if entry_key(entry) not in removed], added)


class VocabularyForm(VocabularyFields, ResultForm):
    """A page that edits a vocabulary and nothing else. Once it is valid, `result` has the entries."""

    def __init__(self, data: QueryDict | None, files: Any, user: User, *about: Any) -> None:
        """`about` are the further arguments of `add_vocabulary_fields`."""
        super().__init__(data, files, label_suffix="")
        self.add_vocabulary_fields(user, *about)

    def apply(self) -> tuple[VocabularyEntry, ...]:
        return self.chosen_vocabulary()


def _shown(entry: VocabularyEntry) -> dict[str, Any]:
    return {"entry": entry, "key": entry_key(entry), "words": KINDS[entry.kind]}
