"""Fixtures for tests of the site: in this process, or against a real `linkwright serve`."""

import pytest

from tests.stack import first_start

pytest.register_assert_rewrite("tests.server.watching")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server stay in one process. They are the slowest, so they start first."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}.{item.path.stem}")
        )
    items.sort(key=lambda item: item.path.parent.name not in ("browser", "server"))


@pytest.fixture(autouse=True)
def _own_files(request):
    """A test that uses the database gets a storage folder of its own."""
    if {"db", "transactional_db"} & set(request.fixturenames) or request.node.get_closest_marker("django_db"):
        request.getfixturevalue("settings").MEDIA_ROOT = request.getfixturevalue("tmp_path") / "storage"


@pytest.fixture
def user(db, django_user_model):
    return django_user_model.objects.create_user("owner")


@pytest.fixture
def work(db):
    """A function that does every queued task here and now, as a worker would."""
    from tests.server import inside

    return inside.work


stack = pytest.fixture(first_start, scope="module")
