from functools import cache

import pytest

from tests.server import inside
from tests.servers import S3, Postgres, Redis


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="package")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="package")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(scope="package")
def expected():
    return cache(inside.expected)
