"""A small list of invented people, with the one source `crm`."""

from functools import cache

import pyarrow as pa

from datasets.services import store
from jobs.services import commands as jobs
from linkwright.spec import Spec
from linkwright.synth.people import generate
from lists.services import commands
from lists.services.stores import store_of
from tests.made_once import made_once

STRANGER = {
    "given_name": "Ottoline",
    "surname": "Quarrie",
    "date_of_birth": "1971-03-02",
    "email": "oquarrie@example.org",
    "phone": "020 7946 0321",
}


@cache
def _people():
    return generate(160, seed=4).table.cells


def rows():
    return _people().to_pylist()


def dataset(user, work, lines, name="February"):
    columns = dict.fromkeys(column for line in lines for column in line)
    cells = pa.table({column: [line.get(column, "") for line in lines] for column in columns})
    made = store.add_table(user, cells, name=name)
    work()
    made.refresh_from_db()
    return made


def finished_job(user, work, spec=None):
    job = jobs.create(user, "Supporters", spec or Spec(id_a="id"), dataset(user, work, rows(), "January"))
    jobs.run(user, job)
    work()
    job.refresh_from_db()
    return job


@made_once
def kept_list(user, work):
    kept = commands.keep(user, finished_job(user, work), sources=["crm"])
    work()
    kept.refresh_from_db()
    assert kept.is_ready, kept.operations.get().error
    return kept


def crosswalk(kept):
    return {line["id"]: line["entity_id"] for line in store_of(kept).table("entities").to_pylist()}


def largest(kept):
    """The records of the entity that has the most."""
    return max(store_of(kept).entities(limit=1000), key=len)
