"""What the tests do and look at inside an installation, through `Stack.call` or in their own process."""

import hashlib
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pyarrow as pa
from celery import current_app
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from django.test import Client

from core import queue
from core.models import Partition, PendingDeletion, Task
from core.services import subjects
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.results import files
from jobs.services import commands
from linkwright import pipeline
from linkwright.results import downloads, stored_tables
from linkwright.spec import Spec
from linkwright.synth.people import generate_two
from linkwright.tables.table import Table
from linkwright.tables.write import csv_chunks
from lists.models import List
from recordlinkage_site.accounts.models import Token
from worker import leases
from worker.models import Worker
from worker.process import Process

COMPARED = ("links", "entities", "merged", "stats")


def example(size):
    """Tables A, B and truth, and the spec of a job of one of these sizes."""
    rows = {"small": 300, "sharded": 6000, "automatic": 1750, "shared": 300, "large": 51_000}[size]
    people = generate_two(rows, min(rows, 6000), seed=3)
    tables = [people.a.table.cells, people.b.table.cells]
    columns = []
    if size == "sharded":
        # A's long cells make the plan expect slow work and split it. B's are too short to need comparing.
        notes = [f"{row} {'note ' * 32}" for row in range(rows)], ["none"] * rows
        columns = [*tables[0].column_names[1:], {"a": "notes", "metric": "jaro"}]
        tables = [
            table.append_column("notes", pa.array(own, pa.large_string()))
            for table, own in zip(tables, notes, strict=True)
        ]
    # The automatic method has a shard for each million pairs. It chooses that many only for far more rows.
    method = {"method": "auto", "blocking": ["full"]} if size == "automatic" else {"method": "tolerance"}
    if size in ("shared", "large"):  # Workers share the partitions of a job that isn't small.
        method = {"method": "auto"}
    return [*tables, people.truth()], Spec.parse({"id_a": "id", "columns": columns, **method})


def _digest(open_table):
    digest = hashlib.sha256()
    for name in COMPARED:
        with open_table(f"{name}.parquet") as file:
            digest.update(b"".join(csv_chunks(downloads.download_batches(name, file))))
    return digest.hexdigest()


def expected(size, **changes):
    """The digest of what the engine gives in one process, with no server."""
    tables, spec = example(size)
    spec = spec.replace(**changes)
    *sources, truth = (Table("table", cells) for cells in tables)
    result = pipeline.run(pipeline.load(spec, *sources, truth=truth), spec)
    with tempfile.TemporaryDirectory() as folder:
        stored_tables.save(result, Path(folder))
        return _digest(lambda name: Path(folder, name).open("rb"))


def digest(pk):
    job = Job.objects.get(pk=pk)
    return _digest(lambda name: files.open_result(job, name))


def owner():
    return User.objects.get_or_create(username="owner")[0]


def create(size):
    (a, b, truth), spec = example(size)
    datasets = [
        store.add_table(owner(), cells, name=name, kind=kind)
        for cells, name, kind in ((a, "A", "rows"), (b, "B", "rows"), (truth, "Truth", "truth"))
    ]
    return commands.create(owner(), size, spec, *datasets[:2], truth=datasets[2]).pk


def act(action, pk, **arguments):
    """One of the functions in `jobs.services.commands`."""
    getattr(commands, action)(owner(), Job.objects.get(pk=pk), **arguments)


def delete(pk):
    subjects.delete(owner(), Job.objects.get(pk=pk))


def start(size):
    pk = create(size)
    act("run", pk)
    return pk


def delete_dataset_of(pk):
    store.delete(owner(), Job.objects.get(pk=pk).sources[0])


def job(pk):
    """The fields of a job, and some of its current run."""
    names = ("progress", "shards", "comparisons", "histogram", "summary", "resolved_spec_json", "timings")
    of_run = {name: F(f"current_run__{name}") for name in names}
    return Job.objects.filter(pk=pk).values().annotate(**of_run).first()


def tasks(pk, **which):
    return list(Task.objects.filter(subject=pk, **which).values())


def partitions():
    return list(Partition.objects.values("file"))


def is_unlocked(pk):
    """Whether others could change the job or list now. A process frozen mid-transaction prevents that."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            return any(each.objects.select_for_update(skip_locked=True).filter(pk=pk) for each in (Job, List))
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as database:
        with suppress(sqlite3.OperationalError):
            database.execute("BEGIN IMMEDIATE")
        return database.in_transaction


def work():
    """Do every queued task here and now, as a worker would."""
    while task := leases.claim("test"):
        Process("test").perform(task)


def session_cookie():
    client = Client()
    client.force_login(owner())
    return "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())


def token():
    return Token.issue(owner(), "test")


def dataset_size(file_name):
    return Dataset.objects.get(file_name=file_name).size


def workers():
    return list(Worker.alive().values_list("name", flat=True))


def write_as_a_heartbeat_does():
    Process("test")._say_alive()


def repeat_messages(times):
    queue.wake([queue.ANY_SIZE, queue.SMALL_ONLY] * times)


def send_idle_messages():
    """Messages that a worker takes only once it has dealt with all earlier ones, and then throws away."""
    for name in (queue.ANY_SIZE, queue.SMALL_ONLY):
        current_app.send_task("tests.nothing", queue=name, ignore_result=True)


def _walk(folder):
    folders, names = default_storage.listdir(folder)
    yield from (f"{folder}/{name}".lstrip("/") for name in names)
    for name in folders:
        yield from _walk(f"{folder}/{name}".lstrip("/"))


def leftovers():
    """Tasks and pending deletions, and the difference between the files needed and those in storage."""
    needed = {name for model in (Dataset, Job, List) for each in model.objects.all() for name in each.files}
    waiting = [*map(str, Task.objects.all()), *map(str, PendingDeletion.objects.all())]
    return waiting or sorted(needed ^ set(_walk("")))
