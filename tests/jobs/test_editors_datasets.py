"""Deleting a dataset deletes its jobs, so an editor can't put one of their own into someone else's job."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import Role
from core.services.sharing import share
from datasets.services import store
from jobs.models import Job
from jobs.services import commands
from linkwright.errors import InputError
from tests.examples import PEOPLE


@pytest.fixture
def editors_own(user, colleague, team, ready, work):
    share(user, ready, team, Role.EDITOR)
    dataset = store.add(colleague, SimpleUploadedFile("theirs.csv", PEOPLE.encode()))
    work()
    return dataset


def test_the_owners_job_outlives_an_editors_dataset(colleague, ready, editors_own, signed_in):
    before = ready.sources
    with pytest.raises(InputError, match="would delete their job"):
        commands.edit(colleague, ready, ready.name, ready.spec, *before, editors_own)
    page = signed_in(colleague).post(f"/jobs/{ready.pk}/setup/a/", {"dataset": editors_own.pk})
    assert "would delete their job" in page.text
    store.delete(colleague, editors_own)
    assert Job.objects.get().sources == before


def test_an_editor_may_choose_another_of_the_owners_datasets(
    user, colleague, team, ready, editors_own, dataset_of
):
    other = dataset_of(name="february.csv")
    share(user, other, team, Role.VIEWER)
    commands.edit(colleague, ready, ready.name, ready.spec, other)
    assert Job.objects.get().sources == [other]
