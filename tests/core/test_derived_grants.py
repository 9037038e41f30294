"""What becomes of the things that someone made from a share, when the share ends."""

import re

import pytest

from core.models import Role, Team
from core.services import subjects
from core.services.sharing import share
from datasets.models import Dataset
from datasets.services import derive, store
from datasets.services.recipes import Preparation
from jobs.models import Job
from jobs.services import commands, updates
from linkwright.spec import Spec
from linkwright.synth.people import generate

SPEC = Spec.parse({"id_a": "id", "method": "tolerance"})


@pytest.fixture
def member(django_user_model):
    """Makes a person with a `team` of their own."""

    def make(name):
        person = django_user_model.objects.create_user(name)
        person.team = Team.objects.create(name=name)
        person.team.members.add(person)
        return person

    return make


@pytest.fixture
def dataset_of(work):
    def add(person):
        dataset = store.add_table(person, generate(40).table.cells, name="People")
        work()
        return Dataset.objects.get(pk=dataset.pk)

    return add


@pytest.fixture
def job_of(work):
    def run(person, dataset):
        job = commands.create(person, f"{person}'s job", SPEC, dataset)
        commands.run(person, job)
        work()
        return Job.objects.get(pk=job.pk)

    return run


def seen_by(person):
    return {each for model in (Dataset, Job) for each in model.for_user(person, Role.VIEWER)}


def test_ending_a_share_closes_all_that_was_made_from_it_until_it_is_shared_again(
    user, member, dataset_of, job_of, client
):
    bo, cy, source = member("bo"), member("cy"), dataset_of(user)
    share(user, source, bo.team, Role.VIEWER)
    own, job = dataset_of(bo), job_of(bo, source)
    derive.prepare(bo, "Fewer", source, Preparation(steps=[{"action": "remove", "column": "id"}]))
    updates.update_with(bo, job, own)
    share(bo, job, cy.team, Role.VIEWER)
    saved = updates.save_as_dataset(cy, job, "merged")
    everything = seen_by(bo)
    assert (len(everything), seen_by(cy)) == (6, {job, saved})

    share(user, source, bo.team, None)
    assert (seen_by(bo), seen_by(cy)) == ({own}, set())
    client.force_login(bo)
    assert client.get(f"/jobs/{job.pk}/files/merged.csv").status_code == 404
    assert re.search("no longer shared with you: .*Fewer", client.get("/datasets/").text)
    assert "no longer shared with you" in client.get("/").text

    share(user, source, bo.team, Role.VIEWER)
    assert (seen_by(bo), seen_by(cy)) == (everything, {job, saved})


def test_a_leavers_job_stays_open_to_those_who_may_see_its_dataset(user, member, dataset_of, job_of):
    bo, cy, di, source = member("bo"), member("cy"), member("di"), dataset_of(user)
    for person in (bo, cy):
        share(user, source, person.team, Role.VIEWER)
    job = job_of(bo, source)
    di.team.members.add(user)
    for person in (cy, di):
        share(bo, job, person.team, Role.VIEWER)
    bo.team.members.clear()
    assert [job in seen_by(person) for person in (user, bo, cy, di)] == [True, False, True, False]


@pytest.mark.parametrize("still_shared", [True, False])
def test_deleting_a_job_leaves_what_was_saved_from_it_open_or_closed(
    still_shared, user, member, dataset_of, job_of
):
    bo, job = member("bo"), job_of(user, dataset_of(user))
    share(user, job, bo.team, Role.VIEWER)
    saved = updates.save_as_dataset(bo, job, "merged")
    if not still_shared:
        share(user, job, bo.team, None)
    subjects.delete(user, job)
    assert (saved in seen_by(bo)) == still_shared


def test_a_job_that_no_longer_uses_a_shared_dataset_does_not_depend_on_it(user, member, dataset_of):
    bo, source = member("bo"), dataset_of(user)
    share(user, source, bo.team, Role.VIEWER)
    kept, changed = (commands.create(bo, name, SPEC, source) for name in ("Kept", "Changed"))
    commands.edit(bo, kept, "Renamed", SPEC, source)
    commands.edit(bo, changed, "Changed", SPEC, dataset_of(bo))
    share(user, source, bo.team, None)
    assert seen_by(bo) == {changed, changed.sources[0]}
