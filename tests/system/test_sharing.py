"""Two real workers share a large job, in a folder and on S3."""

import os
import signal

import pytest

from tests import inside
from tests.stack import Stack, eventually
from tests.system.watching import assert_nothing_left_over, assert_right, send, wait_for_workers


@pytest.mark.skipif(os.cpu_count() < 2, reason="A worker helps only if it adds a core.")
@pytest.mark.parametrize("services", ["embedded", "team"])
def test_a_shared_job_is_right_even_if_a_worker_is_killed(services, request, tmp_path, expected):
    environment = {"LINKWRIGHT_LEASE_SECONDS": "10", "LINKWRIGHT_THREADS": "1"}
    if services == "team":
        postgres, redis, s3 = map(request.getfixturevalue, ("postgres", "redis", "s3"))
        environment |= {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url(2)}
        environment |= s3.new_bucket("sharing")
    with Stack(tmp_path, **environment) as stack:
        stack.serve("--workers", "2")
        workers = wait_for_workers(stack, 3)
        pk = stack.call(inside.start, "large")
        eventually(lambda: any(partition["file"] for partition in stack.call(inside.partitions)))
        [planning] = stack.call(inside.tasks, pk, step="plan")
        send(signal.SIGKILL, workers[planning["worker"]])
        assert_right(stack, pk, expected("large"))
        assert_nothing_left_over(stack)
