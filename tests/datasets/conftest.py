import pytest


@pytest.fixture
def client(client, user):
    """Signed in as `user`."""
    client.force_login(user)
    return client
