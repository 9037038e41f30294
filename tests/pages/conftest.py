import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from datasets.services import store
from jobs.services import commands
from linkwright.spec import Spec

PEOPLE = """id,given,surname,city,phone
p1,Anna,Meyer,Bern,5550101
p2,Ana,Meyer,Bern,5550101
p3,Rudolf,Kowalczyk,Gdansk,7719283
p4,Rudolf,Kowalczyk,Gdansk,7719283
p5,<b>Zoë</b>,Fitzgerald,Limerick,3344556
p6,<b>Zoë</b>,Fitzgerald,Waterford,3344556
p7,Thandiwe,Okonkwo,Johannesburg,9081726
"""


@pytest.fixture
def client(client, user):
    client.force_login(user)
    return client


@pytest.fixture
def dataset_of(user, work):
    def read(text=PEOPLE, name="people.csv", kind="rows"):
        dataset = store.add(user, SimpleUploadedFile(name, text.encode()), kind=kind)
        work()
        dataset.refresh_from_db()
        return dataset

    return read


@pytest.fixture
def ready(user, dataset_of):
    """A job that links p1 with p2 and p3 with p4 at level 1, and p5 with p6 at 0.75."""
    return commands.create(user, "People", Spec(method="tolerance", id_a="id", level=0.75), dataset_of())


@pytest.fixture
def complete(user, ready, work):
    commands.run(user, ready)
    work()
    ready.refresh_from_db()
    assert ready.is_complete, ready.error
    return ready
