"""A job on invented people, for someone who has no file at hand."""

from typing import Any

from datasets import store
from datasets.models import Dataset
from jobs import states
from jobs.models import Job
from linkwright.spec import Spec
from linkwright.synth.people import generate_two

# Enough for the charts to have a shape, and done within seconds.
ROWS_A, ROWS_B = 2000, 1500


def start_sample(user: Any) -> Job:
    """Two lists with their truth, and a job that is already queued to link them."""
    people = generate_two(ROWS_A, ROWS_B)
    truth = store.add_table(user, people.truth(), name="Sample truth", kind=Dataset.Kind.TRUTH)
    a = store.add_table(user, people.a.table.cells, name="Sample customers")
    b = store.add_table(user, people.b.table.cells, name="Sample subscribers")
    for dataset in (a, b):
        store.attach_truth(user, dataset, truth)
    spec = Spec(kind="merge", id_a=people.a.id_column, id_b=people.b.id_column)
    job = states.create(user, "Sample: customers and subscribers", spec, a, b, truth)
    states.run(user, job)
    return job
