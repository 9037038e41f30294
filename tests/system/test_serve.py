"""`linkwright serve`, as its user meets it."""

import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests import inside
from tests.system.watching import assert_right, caught_mid_job, is_running, wait_for_workers


def test_it_listens_on_loopback_alone_and_asks_for_sign_in(stack):
    listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    ours = {
        fields[1] for fields in listening if fields[1].endswith(f":{stack.port:04X}") and fields[3] == "0A"
    }
    assert ours == {f"0100007F:{stack.port:04X}"}
    assert stack.get("/").headers["Location"].startswith("/accounts/sign-in/")
    assert stack.get(stack.first_link.removeprefix(stack.url)).status == 200


def test_everything_stored_is_private_to_its_owner(stack, expected):
    assert_right(stack, stack.call(inside.start, "small"), expected("small"))
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (stack.home, *stack.home.rglob("*"))}
    assert {"secret-key", "linkwright.sqlite3", "links.parquet"} <= modes.keys()
    assert {name for name, mode in modes.items() if mode & 0o077} == set()


def test_fifty_open_dashboards_are_all_answered_while_a_job_runs(stack, expected):
    cookie = {"Cookie": stack.call(inside.session_cookie)}
    pk = stack.call(inside.start, "sharded")
    with ExitStack() as idle, ThreadPoolExecutor(50) as tabs:
        for _ in range(250):  # Browsers keep connections open.
            idle.enter_context(socket.create_connection(("127.0.0.1", stack.port)))
        pages = list(tabs.map(lambda _: stack.get("/", **cookie), range(100)))
    assert all(page.status == 200 and b"sharded" in page.body for page in pages)
    assert_right(stack, pk, expected("sharded"))


def test_a_port_in_use_is_named_and_the_running_server_is_undisturbed(stack):
    workers = wait_for_workers(stack)
    second = stack.run("serve", "--port", stack.port)
    assert second.returncode == 1
    assert second.stderr.startswith(f"Error: Can't listen on 127.0.0.1:{stack.port}")
    assert stack.call(inside.workers) == sorted(workers)


def test_ctrl_c_stops_everything_and_a_restart_carries_on_with_the_same_key(stack, expected):
    cookie = {"Cookie": stack.call(inside.session_cookie)}
    pk, task, workers = caught_mid_job(stack)
    assert stack.server.stop() == 0
    assert not any(map(is_running, workers.values()))
    assert not list((stack.home / "scratch").iterdir())
    [after] = stack.call(inside.tasks, pk, id=task["id"])
    assert (after["state"], after["failures"]) == ("queued", 0)
    stack.serve()
    assert stack.get("/", **cookie).status == 200
    assert_right(stack, pk, expected("sharded"))
