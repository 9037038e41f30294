"""The disk that holds the home folder, database and all, fills up."""

import signal
from contextlib import suppress

import pytest

from tests.server import inside
from tests.server.watching import (
    QUICK_LEASES,
    assert_nothing_left_over,
    assert_right,
    caught_mid_job,
    ended,
    send,
)
from tests.servers import mounted
from tests.stack import Stack


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk").mkdir()
    with mounted(tmp_path / "disk", "-t", "tmpfs", "-o", "size=96m", "tmpfs") as folder:
        yield folder


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_full_disk_fails_the_job_with_that_reason_and_loses_nothing(
    database, disk, tmp_path, request, expected
):
    environment = QUICK_LEASES | {"LINKWRIGHT_HOME": str(disk / "home")}
    if database == "postgres":
        environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        environment["CELERY_BROKER_URL"] = request.getfixturevalue("redis").url(1)
    with Stack(tmp_path, **environment) as stack:
        stack.serve()
        earlier = stack.call(inside.start, "small")
        assert_right(stack, earlier, expected("small"))
        pk, _, workers = caught_mid_job(stack)
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(96 * 2**20))
        send(signal.SIGCONT, *workers.values())

        job = ended(stack, pk)
        assert job["status"] == "failed"
        assert "disk is full" in job["error"]
        assert_right(stack, earlier, expected("small"))
        stack.call(inside.act, "delete", earlier)

        (disk / "filler").unlink()
        stack.call(inside.act, "run", pk)
        assert_right(stack, pk, expected("sharded"))
        assert_nothing_left_over(stack)
