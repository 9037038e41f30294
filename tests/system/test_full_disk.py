"""The disk that holds the home folder, database and all, fills up."""

import json
import shutil
import signal
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import repeat

import pytest
from django.db import OperationalError

from core import ballast
from tests import inside
from tests.servers import mounted
from tests.stack import PATIENCE, Stack, eventually
from tests.system.releases.visitor import PASSWORD, Visitor
from tests.system.watching import (
    QUICK_LEASES,
    assert_nothing_left_over,
    assert_right,
    caught_mid_job,
    ended,
    send,
)

MB = 2**20


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk").mkdir()
    with mounted(tmp_path / "disk", "-t", "tmpfs", "-o", "size=96m", "tmpfs") as folder:
        yield folder


def fill(disk):
    """Take whatever room there is, as a growing log would."""
    with suppress(OSError), (disk / "filler").open("ab") as filler:
        while True:
            filler.write(bytes(MB))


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
        fill(disk)
        send(signal.SIGCONT, *workers.values())

        job = ended(stack, pk)
        assert job["status"] == "failed"
        assert "disk is full" in job["error"]
        assert_right(stack, earlier, expected("small"))
        stack.call(inside.delete, earlier)

        (disk / "filler").unlink()
        stack.call(inside.act, "run", pk)
        assert_right(stack, pk, expected("sharded"))
        assert_nothing_left_over(stack)


def test_deleting_works_at_once_and_after_something_else_has_taken_all_the_room_set_free(disk, tmp_path):
    with Stack(tmp_path, LINKWRIGHT_HOME=str(disk / "home")) as stack:
        stack.serve("--workers", "0")
        stack.add_user("owner", PASSWORD)
        first, second = (stack.call(inside.start, "small") for _ in range(2))
        stack.call(inside.work)

        for _ in range(12):
            fill(disk)
            with suppress(OperationalError):
                stack.call(inside.write_as_a_heartbeat_does)
        fill(disk)
        visitor = Visitor(stack.url)
        visitor.sign_in("owner")
        fill(disk)
        visitor.submit(f"/jobs/{first}/delete/")
        assert stack.call(inside.job, first) is None

        (disk / "filler").unlink()
        eventually(lambda: (disk / "home/ballast").stat().st_size == ballast.BYTES)
        stack.server.stop()  # So the deletion can count on no other process to make room for it.
        fill(disk)
        stack.call(inside.delete, second)
        assert stack.call(inside.job, second) is None


def test_a_decision_made_on_a_full_disk_is_applied_once_there_is_room(disk, tmp_path):
    with Stack(tmp_path, LINKWRIGHT_HOME=str(disk / "home")) as stack:
        stack.serve("--workers", "0")
        script, pk = Visitor(stack.url, stack.call(inside.token)), stack.call(inside.start, "small")
        stack.call(inside.work)
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 8 * MB))
        script.api("POST", f"jobs/{pk}/decisions", {"a": 0, "b": 300, "verdict": "same"})
        stack.call(inside.work)
        assert "disk is full" in script.api("GET", f"jobs/{pk}")["error"]

        (disk / "filler").unlink()
        eventually(lambda: stack.call(inside.tasks, pk))
        stack.call(inside.work)
        entities = script.table(pk, "entities")
        assert entities[0]["entity_id"] == entities[300]["entity_id"]


def test_an_upload_needs_only_its_own_size_and_one_that_does_not_fit_is_told_so(disk, tmp_path):
    with Stack(tmp_path, LINKWRIGHT_HOME=str(disk / "home")) as stack:
        stack.serve("--workers", "0")
        script = Visitor(stack.url, stack.call(inside.token))
        content = b"".join(b"%0999d\n" % line for line in range(52_000))
        dataset = script.api("POST", "datasets?wait=0", files={"file": ("large.csv", content)})
        assert (disk / "home/files/datasets" / dataset["id"] / "upload.csv").read_bytes() == content
        free = shutil.disk_usage(disk).free

        def refusal(path, body, headers):
            with closing(HTTPConnection("127.0.0.1", stack.port, timeout=PATIENCE)) as connection:
                connection.request("POST", path, body, headers)
                response = connection.getresponse()
                assert response.status == 507
                return response.read().decode()

        token, session = (
            {"Authorization": f"Bearer {script.token}"},
            {"Cookie": stack.call(inside.session_cookie)},
        )
        asking_first = token | {"Expect": "100-continue", "Content-Length": len(content)}
        for body, headers in [(content, token), (repeat(bytes(MB), 50), token), (None, asking_first)]:
            assert "too full for this file" in json.loads(refusal("/api/datasets", body, headers))["detail"]
        by_script = refusal("/datasets/upload/", content, session | {"Accept": "application/json"})
        assert "too full for this file" in json.loads(by_script)["error"]
        assert "too full for this file" in refusal(
            "/datasets/upload/", content, session | {"Accept": "text/html"}
        )
        assert shutil.disk_usage(disk).free > free - MB
