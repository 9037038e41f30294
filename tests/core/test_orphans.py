"""Shares, grants and tasks name their subject by a bare id, so every way of deleting must take them along."""

from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core import queue, storage
from core.models import DerivedGrant, Partition, Role, Share, Task
from core.models.sharing import owned_models
from core.services import subjects
from databases.models import Connection, WriteBack
from lists.models import List

WAYS = {
    "service": subjects.delete,
    "instance": lambda user, subject: type(subject).objects.get(pk=subject.pk).delete(),
    "queryset": lambda user, subject: type(subject).objects.filter(pk=subject.pk).delete(),
}


@pytest.fixture
def with_belongings(user, colleague, team):
    """A function that makes a subject of any model, with one of everything that can name it."""

    def make(model):
        required = {"Dataset": {"size": 1}, "Job": {"spec_json": {}}, "Vocabulary": {"entries_json": {}}}
        fields = required.get(model.__name__, {})
        if model is WriteBack:
            fields = {"list": List.objects.create(owner=user), "connection": Connection.objects.create()}
        subject = model.objects.create(owner=user, name="Doomed", **fields)
        Share.objects.create(subject=subject.pk, team=team, role=Role.VIEWER)
        DerivedGrant.objects.create(subject=subject.pk, source=uuid4(), lender=user, borrower=colleague)
        queue.enqueue(subject, Task.Step.PLAN, small=True)
        Partition.objects.create(subject=subject.pk, folder=subject.folder, stage="done", number=0)
        storage.save(f"{subject.folder}/file", ContentFile(b"Ann"))
        assert all(belongings(subject))
        return subject

    return make


def belongings(subject):
    rows = [
        model.objects.filter(subject=subject.pk).exists() for model in (Share, DerivedGrant, Task, Partition)
    ]
    return [*rows, default_storage.exists(f"{subject.folder}/file")]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("model", owned_models(), ids=lambda model: model.__name__)
def test_no_way_of_deleting_leaves_an_orphan(
    user, with_belongings, django_capture_on_commit_callbacks, model, way
):
    subject = with_belongings(model)
    with django_capture_on_commit_callbacks(execute=True):
        WAYS[way](user, subject)
    assert not any(belongings(subject))


@pytest.mark.parametrize("parent", ["list", "connection"])
def test_a_cascade_leaves_no_orphan(with_belongings, django_capture_on_commit_callbacks, parent):
    crosswalk = with_belongings(WriteBack)
    with django_capture_on_commit_callbacks(execute=True):
        getattr(crosswalk, parent).delete()
    assert not any(belongings(crosswalk))
