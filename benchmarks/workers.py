"""Two single-core workers against one, on a large tolerance job, with PostgreSQL, Redis and a shared folder.

Run it from the project's root, on Linux: `.venv/bin/python -m benchmarks.workers`.
"""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from recordlinkage_site.cli import load_django
from tests.servers import Postgres, Redis
from tests.stack import LINKWRIGHT, Command, Stack, eventually


@click.command(help=__doc__)
@click.option("--rows", default=100_000, show_default=True, help="In each of the two files.")
@click.option("--metric", default="edit", show_default=True)
def main(rows: int, metric: str) -> None:
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, Redis() as redis:
        services = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url()}
        with Stack(Path(folder), **services) as stack:
            stack.serve("--workers", "0")
            os.environ.update(stack.environment)
            load_django()
            small, large = _job(2000, metric), _job(rows, metric)
            seconds, counts = [], []
            for count, core in enumerate(sorted(os.sched_getaffinity(0))[:2], 1):
                _add_worker(stack, core, count)
                _run(small)  # So that no timed run is a worker's first.
                seconds.append(_run(large))
                counts.append(large.summary["counts"])
                rate = large.run.comparisons / seconds[-1] / 1e6
                click.echo(
                    f"Workers: {count} {seconds[-1]:7.1f} s {large.run.shards} shards "
                    f"{rate:,.0f} million pairs/s"
                )
    if counts[0] != counts[1]:
        raise click.ClickException(f"The results differ: {counts}")
    click.echo(f"Two workers are {seconds[0] / seconds[1]:.2f} times as fast as one.")


def _job(rows: int, metric: str) -> Any:
    from django.contrib.auth.models import User

    from datasets.services import store
    from jobs.services import commands
    from linkwright.spec import Spec
    from linkwright.synth.people import generate_two

    user, _ = User.objects.get_or_create(username="benchmark")
    people = generate_two(rows, rows)
    a, b = (store.add_table(user, side.table.cells, name="People") for side in (people.a, people.b))
    return commands.create(
        user, "Benchmark", Spec.parse({"id_a": "id", "method": "tolerance", "metric": metric}), a, b
    )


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
