"""Two single-core workers against one, with PostgreSQL, Redis and a shared folder.

The automatic method dedupes one file, and the tolerance method merges two. Run it from the project's root, on
Linux: `.venv/bin/python -m benchmarks.workers`.
"""

import os
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

from recordlinkage_site.cli import load_django
from tests.servers import Postgres, Redis
from tests.stack import LINKWRIGHT, Command, Stack, eventually


@click.command(help=__doc__)
@click.option("--method", type=click.Choice(["auto", "tolerance"]), default="auto", show_default=True)
@click.option("--rows", default=1_000_000, show_default=True, help="In each file.")
def main(method: str, rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, Redis() as redis:
        services = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url()}
        with Stack(Path(folder), **services) as stack:
            stack.serve("--workers", "0")
            os.environ.update(stack.environment)
            load_django()
            small, large = _job(min(rows, 51_000 if method == "auto" else 2000), method), _job(rows, method)
            seconds, counts = [], []
            for count, core in enumerate(sorted(os.sched_getaffinity(0))[:2], 1):
                _add_worker(stack, core, count)
                _run(small)  # So that no timed run is a worker's first.
                seconds.append(_run(large))
                counts.append(large.summary["counts"])
                click.echo(f"Workers: {count} {seconds[-1]:7.1f} s")
            _echo_shared_time(large)
    if counts[0] != counts[1]:
        raise click.ClickException(f"The results differ: {counts}")
    click.echo(f"Two workers are {seconds[0] / seconds[1]:.2f} times as fast as one.")


def _job(rows: int, method: str) -> Any:
    from django.contrib.auth.models import User

    from datasets.services import store
    from jobs.services import commands
    from linkwright.spec import Spec
    from linkwright.synth.people import generate, generate_two

    user, _ = User.objects.get_or_create(username="benchmark")
    if method == "auto":
        lists = [generate(rows)]
    else:
        both = generate_two(rows, rows)
        lists = [both.a, both.b]
    datasets = [store.add_table(user, each.table.cells, name="People") for each in lists]
    return commands.create(user, "Benchmark", Spec.parse({"id_a": "id", "method": method}), *datasets)


class _TimedExchange:
    """The exchange of a single worker, which adds up the processor time of each stage's partitions."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._claimed: Counter[str] = Counter()
        self._outputs: dict[tuple[str, int], Any] = {}

    def claim(self, stage: str, partitions: int) -> int | None:
        if self._claimed[stage] == partitions:
            return None
        self._claimed[stage] += 1
        self._started = time.process_time()
        return self._claimed[stage] - 1

    def publish(self, stage: str, partition: int, output: Any) -> None:
        self.seconds[stage.partition("-")[0]] += time.process_time() - self._started
        self._outputs[stage, partition] = output

    def output(self, stage: str, partition: int) -> Any:
        return self._outputs.pop((stage, partition))


def _echo_shared_time(job: Any) -> None:
    """Take the job's steps on one thread, and say how much of the work any worker could have done."""
    from jobs.results.inputs import JobSnapshot
    from linkwright import pipeline
    from linkwright.core.partitions import shared_through
    from linkwright.results import stored_tables

    os.environ["LINKWRIGHT_THREADS"] = "1"
    exchange, started = _TimedExchange(), time.process_time()
    with shared_through(exchange), tempfile.TemporaryDirectory() as folder:
        inputs = JobSnapshot.of(job, job.spec).load()
        spec = pipeline.resolve_spec(inputs, job.spec)
        plan = pipeline.plan(inputs, spec)
        planned = time.process_time()
        parts = [pipeline.compare(spec, plan, shard) for shard in range(plan.shards)]
        exchange.seconds["comparing"] = time.process_time() - planned
        stored_tables.save(
            pipeline.finalise(inputs, spec, pipeline.score(inputs, spec, plan, parts)), Path(folder)
        )
    total = time.process_time() - started
    click.echo(", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in exchange.seconds.items()))
    click.echo(f"Shards and partitions are {sum(exchange.seconds.values()) / total:.0%} of {total:.1f} s.")


def _add_worker(stack: Stack, core: int, count: int) -> None:
    from core.models import Task
    from worker.models import Worker

    command = ["taskset", "--cpu-list", str(core), LINKWRIGHT, "worker"]
    stack.commands.append(Command(command, stack.environment, stack.folder / f"core-{core}.log"))
    eventually(lambda: Worker.alive().count() == 2 * count and not Task.objects.exists(), 600)


def _run(job: Any) -> float:
    """The seconds from pressing Run to Complete."""
    from jobs.services import commands

    started = time.perf_counter()
    commands.run(job.owner, job)
    while job.is_active:
        time.sleep(0.2)
        job.refresh_from_db()
    if not job.is_complete:
        raise click.ClickException(job.error)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
