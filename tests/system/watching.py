"""Following a job on a real stack, and catching it half way."""

import os
import signal
from contextlib import suppress
from pathlib import Path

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


def _state(folder):
    """The letter for a process or a thread: T if it is frozen, and Z if it has ended."""
    with suppress(OSError):
        return (folder / "stat").read_text().rpartition(")")[2].split()[0]
    return "Z"


def is_running(pid):
    return _state(Path(f"/proc/{pid}")) != "Z"


def _is_frozen(pid):
    with suppress(OSError):
        return all(_state(thread) in "TZ" for thread in Path(f"/proc/{pid}/task").iterdir())
    return True


def send(number, *pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def frozen_when(stack, workers, pk, look):
    """Freeze the workers at a moment when `look` gives a true value, and none has `pk` locked."""

    def look_while_frozen():
        send(signal.SIGSTOP, *workers.values())
        # A thread stops only when it next gets a core, and may take a lock until then.
        eventually(lambda: all(map(_is_frozen, workers.values())), pause=0.001)
        is_unlocked = stack.call(inside.is_unlocked, pk)
        if found := is_unlocked and look():
            return found
        # While one is frozen with a lock, even reading could fail.
        has_ended = is_unlocked and not stack.call(inside.tasks, pk)
        send(signal.SIGCONT, *workers.values())
        assert not has_ended, f"It ended before it was caught.\n{stack.server.output}"
        return None

    return eventually(look_while_frozen, pause=0.005)  # Between two looks they do far less than one shard.


def caught_mid_job(stack, size="sharded"):
    """Start a job and freeze every worker once one shard is done and another is in hand.

    Returns the job's id, that task, and the workers' process ids by name.
    """
    workers = wait_for_workers(stack)
    pk = stack.call(inside.start, size)

    def shard_in_hand():
        shards = stack.call(inside.tasks, pk, step="compare")
        by_state = {shard["state"]: shard for shard in reversed(shards)}
        return "done" in by_state and by_state.get("running")

    return pk, frozen_when(stack, workers, pk, shard_in_hand), workers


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
        eventually(lambda: not stack.call(inside.leftovers))
    assert stack.call(inside.leftovers) == []
