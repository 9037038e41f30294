"""Workers share the partitions of a large job's steps, and one that dies loses only the one in its hands."""

import os
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from core import storage
from core.models import Partition, PendingDeletion, Task
from jobs import models
from jobs.models import Job
from jobs.results.inputs import JobSnapshot
from tests import inside
from worker import exchange, leases, linking, process, reconciler, sharing
from worker.attempt import Attempt
from worker.exchange import StoredExchange
from worker.models import Worker
from worker.process import Process

# The exchange has a database connection of its own, which sees only what is committed.
pytestmark = [pytest.mark.full, pytest.mark.django_db(transaction=True)]


class Killed(BaseException):
    """Nothing catches this, so a worker ends as if by `kill -9`."""


@pytest.fixture
def published(monkeypatch):
    """Who has published which partition. The worker named in `published.dies` is killed at its third."""

    class Published(list):
        dies = None

    found, publish = Published(), StoredExchange.publish

    def publishing(self, stage, partition, output):
        worker = self._task.worker
        if worker == found.dies and sum(name == worker for name, _ in found) == 2:
            raise Killed
        publish(self, stage, partition, output)
        found.append((worker, (self._folder, stage, partition)))

    monkeypatch.setattr(StoredExchange, "publish", publishing)
    return found


@pytest.fixture
def pk(monkeypatch):
    """A queued job that counts as large, on a server with two workers."""
    monkeypatch.setattr(models, "SMALL_ROWS", 100)
    monkeypatch.setenv("LINKWRIGHT_THREADS", "1")
    for name in ("leader", "helper"):
        Worker.objects.create(name=name, small_only=False, threads=1)
    Worker.objects.update(seen=timezone.now() + timedelta(days=1))  # However long the test takes.
    return queued_job()


def queued_job():
    pk = inside.create("shared")
    inside.work()  # Its files are read.
    inside.act("run", pk)
    return pk


def started_by_leader(pk):
    """The next task, which has asked for help and has got no further."""
    task, job = leases.claim("leader"), Job.objects.get(pk=pk)
    spec = job.spec if task.step == Task.Step.PLAN else job.resolved_spec
    assert sharing.SharedStep(task, JobSnapshot.of(job, spec).as_text()).ask_for_help(job)
    return task


def perform(worker, task=None):
    Process(worker).perform(task or leases.claim(worker))


def assert_ends_right(pk, published, expected):
    inside.work()
    assert inside.digest(pk) == expected("shared")
    partitions = [partition for _, partition in published]
    assert len(set(partitions)) == len(partitions)
    assert not Task.objects.exists()
    assert not Partition.objects.exists()


def test_a_helper_can_do_every_partition_of_planning_and_of_finishing(pk, published, expected):
    for step in (Task.Step.PLAN, Task.Step.FINISH):
        while leases.claimable().first().step != step:
            perform("leader")
        led, before = started_by_leader(pk), len(published)
        perform("helper")
        assert len(published) > before
        perform("leader", led)
    assert {worker for worker, _ in published} == {"helper"}
    assert_ends_right(pk, published, expected)


@pytest.mark.parametrize("victim", ["leader", "helper"])
def test_a_killed_worker_loses_only_the_partition_in_its_hands(victim, pk, published, expected):
    led, published.dies = started_by_leader(pk), victim
    task = led if victim == "leader" else leases.claim("helper")
    with pytest.raises(Killed):
        perform(victim, task)
    assert Partition.objects.filter(holder=task).count() == 1
    leases.release(task, leases.VANISHED)
    assert Partition.objects.count() == len(published) == 2

    if victim == "helper":
        perform("leader", led)
    assert_ends_right(pk, published, expected)


def test_a_helper_that_fails_does_not_fail_the_job(pk, published, expected, monkeypatch):
    led = started_by_leader(pk)
    with monkeypatch.context() as patch:
        patch.setattr(exchange.plain_data, "write", lambda *_: bytearray(2**62))
        perform("helper")
    perform("leader", led)
    assert_ends_right(pk, published, expected)


def test_a_helper_that_hangs_fails_neither_the_job_nor_the_worker_that_waits_for_it(pk, monkeypatch):
    monkeypatch.setattr(os, "_exit", lambda status: None)
    leading, helping = Attempt(started_by_leader(pk)), Attempt(leases.claim("helper"))
    with StoredExchange(leading, "partitions") as leader, StoredExchange(helping, "partitions") as helper:
        assert helper.claim("stage", 1) == 0
        leading.advanced = helping.advanced = -float("inf")
        assert leader.output("stage", 0) is None
        Process("leader").keep(leading)
        Process("helper").keep(helping)
        assert leader.claim("stage", 1) == 0
    assert Job.objects.get(pk=pk).is_active


def test_a_job_whose_partitions_are_lost_is_finished_by_its_last_try(pk, published, expected):
    led = started_by_leader(pk)
    perform("helper")
    storage.remove(Partition.objects.first().folder)
    perform("leader", led)
    perform("leader")
    assert Task.objects.get(step=Task.Step.PLAN).failures == 2
    Task.objects.update(due=Job.objects.get(pk=pk).created)  # The third try would wait a while.
    perform("leader")
    assert_ends_right(pk, published, expected)


def test_a_partition_that_was_stored_but_never_recorded_is_removed(pk, monkeypatch):
    def killed(*_):
        raise Killed

    monkeypatch.setattr(StoredExchange, "_record", killed)
    led = started_by_leader(pk)
    with pytest.raises(Killed):
        perform("leader", led)
    folder = Partition.objects.get().folder
    assert list(inside._walk(folder))
    leases.release(led, leases.VANISHED)
    inside.act("cancel", pk)
    PendingDeletion.objects.update(due=Job.objects.get(pk=pk).created)
    reconciler.sweep()
    assert list(inside._walk(folder)) == []


def test_a_worker_whose_arithmetic_may_differ_does_not_help(pk, published, monkeypatch):
    led = started_by_leader(pk)
    monkeypatch.setattr(sharing, "_arithmetic", lambda: ["another processor"])
    perform("helper")
    assert published == []
    assert list(Task.objects.all()) == [led]


def test_another_large_job_goes_before_helping(pk, published):
    started_by_leader(pk)
    helping, other = leases.claim("helper"), queued_job()
    perform("helper", helping)
    assert published == []
    assert leases.claim("helper").subject == other


def test_cancelling_leaves_no_partition_even_if_a_worker_writes_one_afterwards(pk):
    task = leases.claim("leader")
    folder = f"{task.subject_folder}/partitions-test"
    with StoredExchange(Attempt(task), folder) as shared:
        assert shared.claim("stage", 2) == 0
        inside.act("cancel", pk)
        with pytest.raises(leases.LeaseLost):
            shared.publish("stage", 0, ["a name"])
    assert not Partition.objects.exists()
    assert list(inside._walk(folder)) == []


def test_a_worker_keeps_a_job_s_rows_only_while_the_run_lasts(pk):
    linking.plan(Attempt(leases.claim("leader")), Job.objects.get(pk=pk))
    assert not linking.forget_ended_run()
    inside.act("cancel", pk)
    assert linking.forget_ended_run()


def test_a_worker_forgets_those_rows_even_while_it_is_busy_with_other_work(pk, monkeypatch):
    def killed(seconds):
        raise Killed

    linking.plan(Attempt(leases.claim("leader")), Job.objects.get(pk=pk))
    inside.act("cancel", pk)
    inside.create("small")
    worker = Process("leader")
    worker._attempt = Attempt(leases.claim("leader"))
    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=time.monotonic, sleep=killed))
    with pytest.raises(Killed):
        worker._beat()
    assert linking._cached_plan is None


@pytest.mark.parametrize(("cores", "is_asked"), [(1, False), (2, True)])
def test_a_worker_on_the_same_machine_is_asked_only_if_it_adds_a_core(cores, is_asked, pk, monkeypatch):
    monkeypatch.setattr(sharing.os, "cpu_count", lambda: cores)
    Worker.objects.update(machine=sharing.this_machine())
    assert sharing.SharedStep(leases.claim("leader"), "").ask_for_help(Job.objects.get(pk=pk)) == is_asked
    assert Task.objects.filter(step=Task.Step.HELP).exists() == is_asked
