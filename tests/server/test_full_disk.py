"""The disk that holds the home folder, database and all, fills up."""

import os
import signal
import subprocess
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
from tests.servers import lacking
from tests.stack import Stack


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    as_root = ["sudo", "-n"] if os.geteuid() and os.environ.get("CI") else []
    mount = [*as_root, "mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        lacking("the right to mount a small disk")
    yield folder
    subprocess.run([*as_root, "umount", "--lazy", folder], check=True)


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
