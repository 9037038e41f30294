"""Who gets which task, and what happens to one that goes wrong."""

import logging
import os
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from core.models import Task
from jobs.models import Job, Run
from linkwright import pipeline
from recordlinkage_site.server.logs import Impersonal
from tests import inside
from worker import leases, reconciler
from worker.attempt import Attempt
from worker.process import Process


def work_until(step):
    """Do tasks until one of this step is claimed, and return it undone."""
    while (task := leases.claim("test")).step != step:
        Process("test").perform(task)
    return task


def expire():
    Task.objects.update(due=Now() - timedelta(seconds=1))
    reconciler.requeue_expired()


def test_a_new_job_goes_before_the_remaining_shards_of_a_long_one(user):
    long = inside.start("sharded")
    Process("test").perform(work_until("compare"))
    short = inside.start("small")
    Process("test").perform(work_until("finish"))
    assert inside.job(short)["status"] == "complete"
    assert len(inside.tasks(long, state="queued")) == inside.job(long)["shards"] - 1 > 0


def test_the_worker_kept_for_small_jobs_leaves_large_ones_alone(user, monkeypatch):
    monkeypatch.setattr("jobs.models.SMALL_ROWS", 1000)
    jobs = [inside.create(size) for size in ("sharded", "small")]
    for running in ([], jobs):
        for pk in running:
            inside.act("run", pk)
        while task := leases.claim("test", small_only=True):
            Process("test").perform(task)
    assert [inside.job(pk)["status"] for pk in jobs] == ["queued", "complete"]


def test_a_claim_that_was_overtaken_can_record_nothing(user):
    inside.start("small")
    late = work_until("plan")
    expire()
    current = leases.claim("other")
    assert (current.pk, current.token) == (late.pk, late.token + 1)
    with pytest.raises(leases.LeaseLost), Attempt(late).recording():
        pass


def test_a_task_whose_worker_keeps_vanishing_fails_its_job(user):
    pk = inside.start("small")
    work_until("plan")
    for _ in range(leases.MAX_FAILURES - 1):
        expire()
        Task.objects.update(due=Now())
        assert leases.claim("test")
    expire()
    assert (inside.job(pk)["status"], inside.job(pk)["error"]) == ("failed", leases.VANISHED)


def test_a_fault_in_the_program_fails_the_job_and_quotes_no_cell(user, work, monkeypatch, settings, caplog):
    settings.LEASE_SECONDS = 0
    cell = "Ann Example"
    monkeypatch.setattr(pipeline, "compare", lambda *given: {}[cell])
    pk = inside.start("small")
    work()
    assert "KeyError" in inside.job(pk)["error"]
    logged = "".join(
        Impersonal().format(record) for record in caplog.records if record.levelno == logging.ERROR
    )
    assert "KeyError" in logged
    assert cell not in logged + inside.job(pk)["error"]


def test_a_task_that_makes_no_progress_fails_and_ends_its_worker(user, settings, monkeypatch):
    settings.STALL_SECONDS, exits = 0, []
    monkeypatch.setattr(os, "_exit", exits.append)
    pk = inside.start("small")
    Process("test").keep(Attempt(work_until("plan")))
    assert "no progress" in inside.job(pk)["error"]
    assert exits == [1]


def test_a_worker_that_no_message_reaches_ends_only_if_work_is_waiting(user, settings, monkeypatch):
    settings.LEASE_SECONDS, exits = 0, []
    monkeypatch.setattr(os, "_exit", exits.append)
    process = Process("test")
    process.end_if_unreachable()
    assert exits == []
    inside.start("small")
    process.end_if_unreachable()
    assert exits == [1]


def test_a_jobs_runtime_leaves_out_its_wait_for_a_worker(user, work):
    pk = inside.start("small")
    Process("test").perform(work_until("plan"))
    Run.objects.update(started=Now() - timedelta(hours=1))
    work()
    assert 0 < inside.job(pk)["summary"]["timings"]["total"] < 3600


def test_writing_the_result_shows_as_uploading(user):
    pk = inside.start("small")
    attempt = Attempt(work_until("finish"))
    attempt.advance(0.75, "Saving")
    attempt.renew()
    job = Job.objects.get(pk=pk)
    assert (job.status, job.run.progress) == ("uploading", 95)


def test_progress_never_drops_back(user):
    pk = inside.start("small")
    attempt, seen = Attempt(work_until("finish")), []
    for done in (0.1, 0.49, 0.5, 0, 0.9):  # At 0, another worker has begun the task again.
        attempt.advance(done, "Finishing")
        attempt.renew()
        seen.append(Job.objects.get(pk=pk).run.progress)
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] < 100
