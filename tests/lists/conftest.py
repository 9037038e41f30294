import pytest

from tests.lists.supporters import kept_list


@pytest.fixture
def kept(user, work):
    return kept_list(user, work)


@pytest.fixture
def client(user, signed_in):
    return signed_in(user)
