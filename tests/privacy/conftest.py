import time

import pytest

from linkwright.spec import Spec
from lists.services import commands
from privacy.services import requests
from tests.privacy import traces
from tests.privacy.people import VALUES, as_csv, people


@pytest.fixture
def members(dataset_of):
    return dataset_of(as_csv(people()).decode(), "members.csv")


@pytest.fixture
def kept(user, members, finished, work, settings, tmp_path):
    settings.HOME = tmp_path
    made = commands.keep(user, finished(Spec(id_a="id"), members), sources=["crm"])
    work()
    made.refresh_from_db()
    return made


@pytest.fixture
def search(user, work):
    def searched(words="zebedee quillfeather", by=user):
        request = requests.search(by, words)
        work()
        request.refresh_from_db()
        return request

    return searched


@pytest.fixture
def erase(user, work, search):
    """Erases the records that the page would tick, and returns the request."""

    def erased(words="zebedee quillfeather", by=user):
        request = search(words, by)
        assert request.status == "found", request.error
        requests.erase(
            by, request, [each.number for each in requests.found(by, request) if each.finding.is_sure]
        )
        for _ in range(100):
            work()
            request.refresh_from_db()
            if not request.is_active:
                break
            time.sleep(0.1)
        assert request.status == "erased", request.error
        return request

    return erased


@pytest.fixture
def left(settings):
    """Gives the stored files and the tables that hold any of the person's values."""
    return lambda values=VALUES: traces.in_folder(settings.MEDIA_ROOT, values) | traces.in_database(values)
