"""Following a job on a real stack, and catching it half way."""

import os
import signal
from contextlib import suppress

from tests import inside
from tests.stack import eventually

QUICK_LEASES = {"LINKWRIGHT_LEASE_SECONDS": "3"}


def wait_for_workers(stack, count=2):
    """The process ids of the living workers, by name."""

    def look():
        assert stack.server.process.poll() is None, stack.server.output
        started = {name: pid for command in stack.commands for name, pid in command.workers.items()}
        alive = {name: started[name] for name in stack.call(inside.workers) if is_running(started.get(name))}
        return len(alive) >= count and alive

    return eventually(look)


def is_running(pid):
    with suppress(OSError), open(f"/proc/{pid}/stat") as status:
        return status.read().rpartition(")")[2].split()[0] != "Z"
    return False


def send(number, *pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def caught_mid_job(stack, size="sharded"):
    """Start a job and freeze every worker once one shard is done and another is in hand.

    Returns the job's id, that task, and the workers' process ids by name.
    """
    workers = wait_for_workers(stack)
    pk = stack.call(inside.start, size)

    def look():
        send(signal.SIGSTOP, *workers.values())
        if stack.call(inside.is_unlocked, pk):
            shards = stack.call(inside.tasks, pk, step="compare")
            running = [shard for shard in shards if shard["state"] == "running"]
            if running and any(shard["state"] == "done" for shard in shards):
                return pk, running[0], workers
        job = stack.call(inside.job, pk)
        send(signal.SIGCONT, *workers.values())
        assert job["status"] in ("queued", "running"), f"It ended before it was caught: {job['error']}"
        return None

    return eventually(look, 40)


def ended(stack, pk):
    def look():
        job = stack.call(inside.job, pk)
        return job["status"] not in ("queued", "running", "uploading") and job

    return eventually(look)


def assert_right(stack, pk, digest):
    job = ended(stack, pk)
    assert (job["status"], job["error"]) == ("complete", "")
    assert stack.call(inside.digest, pk) == digest
    assert sum(job["histogram"].get("pairs", [job["comparisons"]])) == job["comparisons"]


def assert_nothing_left_over(stack):
    with suppress(AssertionError):
        eventually(lambda: not stack.call(inside.leftovers), 20)
    assert stack.call(inside.leftovers) == []
