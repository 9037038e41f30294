import pytest

from datasets.services.derive import make_people
from datasets.services.recipes import People
from tests.pages.conftest import client, dataset_of  # noqa: F401


@pytest.fixture
def people_of(user, work):
    def made(name="People", **how):
        datasets = make_people(user, name, People(**how))
        work()
        return [type(dataset).objects.get(pk=dataset.pk) for dataset in datasets]

    return made
