"""/api/vocabularies: synonyms, noise words and stand-ins that are saved under a name."""

from uuid import UUID

from django.db import transaction
from django.http import HttpResponseBase
from ninja import File, Query, Router, UploadedFile
from pydantic import Field

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from jobs.models import Vocabulary
from jobs.services import vocabularies
from linkwright.spec import VocabularyEntry
from linkwright.text.vocabulary_file import extended, read_vocabulary
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, NamedLine, Page, Text, Window

router = Router(tags=["Vocabularies"])


class NewVocabulary(Body):
    name: Text
    entries: list[VocabularyEntry] = []


class VocabularyChanges(Body):
    name: Text | None = None
    entries: list[VocabularyEntry] | None = Field(default=None, description="They replace all that it has.")


class VocabularyDetail(NamedLine):
    entries: list[VocabularyEntry] = Field(description="Give them to a job as its spec's `vocabulary`.")


@router.get("", response=Page[NamedLine])
def list_vocabularies(request: UserRequest, window: Query[Window]) -> Json:
    return window.page(Vocabulary.for_user(request.user, Role.VIEWER).defer("entries_json"))


@router.post("", response=VocabularyDetail)
def create_vocabulary(request: UserRequest, new: NewVocabulary) -> Vocabulary:
    return vocabularies.create(request.user, new.name, read_vocabulary(new.entries))


@router.get("/{uuid:id}", response=VocabularyDetail)
def get_vocabulary(request: UserRequest, id: UUID) -> Vocabulary:
    return find(request, Vocabulary, id)


@router.patch("/{uuid:id}", response=VocabularyDetail)
def change_vocabulary(request: UserRequest, id: UUID, changes: VocabularyChanges) -> Vocabulary:
    """Jobs and lists keep the copies that they took."""
    vocabulary = find(request, Vocabulary, id, Role.EDITOR)
    with transaction.atomic():
        if changes.name is not None:
            subjects.rename(request.user, vocabulary, changes.name)
        if changes.entries is not None:
            vocabularies.change(request.user, vocabulary, read_vocabulary(changes.entries))
    return vocabulary


@router.post("/{uuid:id}/import", response=VocabularyDetail)
def import_entries(request: UserRequest, id: UUID, file: File[UploadedFile]) -> Vocabulary:
    """Adds the entries of a file with the columns kind, text, means and, if you like, column."""
    vocabulary = find(request, Vocabulary, id, Role.EDITOR)
    added = vocabularies.read_upload(file)
    with transaction.atomic():
        vocabulary.lock(request.user, Role.EDITOR)
        vocabularies.change(request.user, vocabulary, extended(vocabulary.entries, added))
    return vocabulary


@router.get("/{uuid:id}/file")
def download_vocabulary(request: UserRequest, id: UUID) -> HttpResponseBase:
    """As CSV, which `--vocabulary` takes."""
    return vocabularies.download(request.user, find(request, Vocabulary, id), bom=False)


@router.delete("/{uuid:id}", response={204: None})
def delete_vocabulary(request: UserRequest, id: UUID) -> None:
    subjects.delete(request.user, find(request, Vocabulary, id, Role.OWNER))
