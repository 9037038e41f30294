"""Carrying a result forward: as a dataset, or as the master list of an update."""

import tempfile

import pyarrow as pa
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from core.models import Role
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.results import files
from jobs.results.erased import Erased
from jobs.services import commands, outputs
from linkwright.errors import InputError
from linkwright.options import for_update
from linkwright.results import downloads
from linkwright.sources.decisions import read_decisions
from linkwright.tables.table import Table
from linkwright.tables.write import parquet_writer


def save_as_dataset(user: User, job: Job, table: str, name: str = "") -> Dataset:
    """One of the job's `downloads.DOWNLOADS` as a dataset of the user's own."""
    if table not in downloads.DOWNLOADS:
        raise InputError(f"Choose one of: {downloads.listed(downloads.DOWNLOADS)}.")
    files.begin_download(user, job, f"{table}, as a dataset")
    with (
        files.open_result(job, f"{downloads.stored_table(table)}.parquet") as result,
        tempfile.NamedTemporaryFile() as copy,
    ):
        batches = Erased.of(job).left_out_of(table, downloads.download_batches(table, result))
        first = next(batches)
        with parquet_writer(copy.name, first.schema) as write:
            write(first)
            for batch in batches:
                write(batch)
        return store.add(
            user,
            File(copy, f"{table}.parquet"),
            name=name or f"{job.name} ({table.replace('_', ' ')})",
            sources=job.sources,
            made_from=[job],
        )


def update_with(user: User, job: Job, new_rows: Dataset, name: str = "") -> Job:
    """A Ready job that folds `new_rows` into this job's merged list, with its settings and decisions."""
    new_rows = Dataset.get_for(user, new_rows.pk, Role.VIEWER)
    new_rows.require_ready()
    master = save_as_dataset(user, job, "merged")
    # The result's own table has each row's entity as it is now, which is how a master row is known.
    with files.open_result(job, "decisions.parquet") as file:
        decisions = pa.Table.from_batches(downloads.download_batches("decisions", file))
    answers = read_decisions(Table("The decisions", decisions))
    with transaction.atomic():
        spec = for_update(job.summary, new_rows.columns)
        name = name or f"{_first_name(job)} + {new_rows.name}"
        update = commands.create(user, name, spec, master, new_rows, previous=job)
        commands.carry_over(update, answers)
        commands.carry_outputs_over(user, update, job, outputs.edits_of(job))
    return update


def _first_name(job: Job) -> str:
    """Without the file that it added, so that a list's name doesn't grow month by month."""
    return job.name.removesuffix(f" + {job.sources[-1]}") if job.spec.kind == "update" else job.name
