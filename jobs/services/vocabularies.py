"""Vocabularies that are saved under a name. A job takes a copy, so a later change alters no result."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.http import HttpResponseBase

from core.models import Role, audit
from core.services import subjects
from core.services.downloads import table_response
from jobs.models import Job, Vocabulary
from jobs.results.lines import take_lines
from jobs.services.decision_import import uploaded_table
from linkwright.errors import InputError
from linkwright.spec import VocabularyEntry
from linkwright.text.vocabulary_file import read_vocabulary, vocabulary_table

FILE = "vocabulary.csv"
MAX_FILE_BYTES = 2 * 10**6


def read_upload(file: File) -> tuple[VocabularyEntry, ...]:
    if file.size > MAX_FILE_BYTES:
        raise InputError(f"That file is past the limit of {MAX_FILE_BYTES // 10**6} MB for a vocabulary.")
    return read_vocabulary(uploaded_table(file))


@transaction.atomic
def create(user: User, name: str, entries: Sequence[VocabularyEntry]) -> Vocabulary:
    made = Vocabulary.objects.create(owner=user, name=subjects.tidy_name(name), entries_json=_stored(entries))
    audit(user, "create", made, f"entries: {len(entries)}")
    return made


@transaction.atomic
def change(user: User, vocabulary: Vocabulary, entries: Sequence[VocabularyEntry]) -> None:
    vocabulary.lock(user, Role.EDITOR)
    if tuple(entries) != vocabulary.entries:
        vocabulary.entries_json = _stored(entries)
        vocabulary.save(update_fields=["entries_json"])
        audit(user, "edit", vocabulary, f"entries: {len(entries)}")


def download(user: User, vocabulary: Vocabulary, *, bom: bool) -> HttpResponseBase:
    audit(user, "download", vocabulary, FILE)
    return table_response(vocabulary_table(vocabulary.entries), FILE, bom=bom)


def suggested(job: Job) -> list[dict[str, Any]]:
    """Return the lines of a complete job's table `suggestions`, which it has once a pair is answered."""
    count = job.summary["tables"].get("suggestions", 0)
    return take_lines(job, "suggestions", range(count)) if count else []


def _stored(entries: Sequence[VocabularyEntry]) -> dict[str, Any]:
    return {"version": 1, "entries": [entry.model_dump() for entry in entries]}
