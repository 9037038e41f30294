"""Each fault strikes a running job, on the embedded stack and on PostgreSQL, Redis and S3."""

import resource
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests import inside
from tests.stack import PATIENCE, Stack, eventually
from tests.system.watching import (
    QUICK_LEASES,
    assert_nothing_left_over,
    assert_right,
    caught_mid_job,
    ended,
    is_running,
    send,
    wait_for_workers,
)


def start(stack):
    if "DATABASE_URL" not in stack.environment:
        stack.serve()
        return
    stack.serve("--workers", "0")
    # Its own home folder: it shares only the database, the broker and the storage.
    stack.start("worker", LINKWRIGHT_HOME=str(stack.folder / "other-machine"))


@pytest.fixture(scope="module", params=["embedded", "team"])
def stack(request, tmp_path_factory):
    services = {}
    if request.param == "team":
        postgres, redis, s3 = map(request.getfixturevalue, ("postgres", "redis", "s3"))
        services = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url()}
        services |= s3.new_bucket("faults")
    with Stack(tmp_path_factory.mktemp(request.param), **QUICK_LEASES, **services) as running:
        start(running)
        yield running
        assert_nothing_left_over(running)


def thaw(workers):
    send(signal.SIGCONT, *workers.values())


def test_a_running_job_shows_its_progress_and_histogram_so_far(stack, expected):
    pk, _, workers = caught_mid_job(stack)
    job = stack.call(inside.job, pk)
    thaw(workers)
    assert job["status"] == "running"
    assert 0 < job["progress"] < 100
    assert 0 < sum(job["histogram"]["pairs"]) < job["comparisons"]
    assert_right(stack, pk, expected("sharded"))


def test_an_automatic_job_shared_between_workers_gives_what_one_process_gives(stack, expected):
    pk, _, workers = caught_mid_job(stack, "automatic")
    first = workers.pop(stack.call(inside.tasks, pk, step="compare", state="done")[0]["worker"])
    thaw(workers)
    try:
        assert_right(stack, pk, expected("automatic"))
    finally:
        send(signal.SIGCONT, first)


def test_a_killed_worker_is_replaced_and_its_shard_is_done_again(stack, expected):
    pk, task, workers = caught_mid_job(stack)
    send(signal.SIGKILL, workers[task["worker"]])
    thaw(workers)
    assert_right(stack, pk, expected("sharded"))
    assert task["worker"] not in wait_for_workers(stack)


def test_a_worker_frozen_past_its_lease_changes_nothing_when_it_wakes(stack, expected):
    pk, task, workers = caught_mid_job(stack)
    frozen = workers.pop(task["worker"])
    thaw(workers)
    assert_right(stack, pk, expected("sharded"))
    before = stack.call(inside.job, pk)
    send(signal.SIGCONT, frozen)
    wait_for_workers(stack)
    assert_nothing_left_over(stack)
    assert stack.call(inside.job, pk) == before


def test_killing_the_whole_server_takes_its_workers_along_and_a_restart_finishes_the_job(stack, expected):
    pk, _, workers = caught_mid_job(stack)
    for command in stack.commands:
        command.process.kill()
        command.process.wait()
    thaw(workers)
    eventually(lambda: not any(map(is_running, workers.values())))
    assert stack.call(inside.job, pk)["status"] == "running"
    start(stack)
    assert_right(stack, pk, expected("sharded"))


def test_repeated_messages_and_a_second_press_of_run_do_nothing(stack, expected):
    pk, task, workers = caught_mid_job(stack)
    stack.call(inside.repeat_messages, 5)
    stack.call(inside.act, "run", pk)
    [after] = stack.call(inside.tasks, pk, id=task["id"])
    thaw(workers)
    assert after["token"] == task["token"]
    assert_right(stack, pk, expected("sharded"))


def test_a_cancelled_job_stops_and_can_be_run_again(stack, expected):
    pk, _, workers = caught_mid_job(stack)
    stack.call(inside.act, "cancel", pk)
    assert stack.call(inside.job, pk)["status"] == "cancelled"
    assert stack.call(inside.tasks, pk) == []
    stack.call(inside.act, "run", pk)
    thaw(workers)  # With shards of the first run still in hand.
    assert_right(stack, pk, expected("sharded"))


def test_deleting_the_dataset_takes_the_running_job_and_its_files(stack):
    pk, _, workers = caught_mid_job(stack)
    stack.call(inside.delete_dataset_of, pk)
    thaw(workers)
    assert_nothing_left_over(stack)
    assert stack.call(inside.job, pk) is None


def test_workers_that_run_out_of_memory_end_in_the_result_or_a_reason(stack, expected):
    pk, _, workers = caught_mid_job(stack)
    for pid in workers.values():
        in_use = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
        resource.prlimit(pid, resource.RLIMIT_AS, (in_use // 2, in_use // 2))
    thaw(workers)
    job = ended(stack, pk)
    send(signal.SIGKILL, *workers.values())
    if job["status"] == "failed":
        assert "memory" in job["error"]
        stack.call(inside.act, "run", pk)
    assert_right(stack, pk, expected("sharded"))


@pytest.mark.parametrize("stack", ["embedded"], indirect=True)
def test_messages_lost_by_the_embedded_broker_are_sent_again(stack, expected):
    workers = wait_for_workers(stack)
    with closing(sqlite3.connect(stack.home / "broker.sqlite3", PATIENCE, isolation_level=None)) as broker:
        # A worker that was still acting on an earlier message would find the job.
        assert_nothing_left_over(stack)
        stack.call(inside.send_idle_messages)
        eventually(lambda: not broker.execute("SELECT 1 FROM kombu_message WHERE visible").fetchall())
        broker.execute(
            "CREATE TRIGGER lose AFTER INSERT ON kombu_message BEGIN DELETE FROM kombu_message; END"
        )
        pk = stack.call(inside.start, "small")
        time.sleep(1)
        status = stack.call(inside.job, pk)["status"]
        broker.execute("DROP TRIGGER lose")
    assert status == "queued"
    assert_right(stack, pk, expected("small"))
    assert wait_for_workers(stack) == workers


@pytest.mark.parametrize("stack", ["team"], indirect=True)
def test_a_job_queued_while_redis_is_down_runs_once_it_is_back_empty(stack, redis, expected):
    running, _, workers = caught_mid_job(stack)
    redis.stop()
    thaw(workers)
    try:
        assert_right(stack, running, expected("sharded"))
        queued = stack.call(inside.start, "small")
    finally:
        redis.start()
    assert_right(stack, queued, expected("small"))
    assert wait_for_workers(stack) == workers


@pytest.mark.parametrize("stack", ["team"], indirect=True)
def test_a_job_outlives_a_crash_of_postgresql(stack, postgres, expected):
    pk, _, workers = caught_mid_job(stack)
    postgres.stop()
    thaw(workers)
    try:
        assert stack.get("/health").status == 503
    finally:
        postgres.start()
    assert_right(stack, pk, expected("sharded"))
    assert stack.get("/health").status == 200
