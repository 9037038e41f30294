"""A job on invented people, for someone who has no file at hand."""

from django.contrib.auth.models import User
from django.db import transaction

from datasets.services.derive import make_people
from datasets.services.recipes import People
from jobs.models import Job
from jobs.services import commands
from linkwright.spec import Spec

# Enough for the charts to have a shape, and done within seconds.
ROWS_A, ROWS_B = 2000, 1500


@transaction.atomic
def start_sample(user: User) -> Job:
    """Two lists with their truth, and a job that is already queued to link them."""
    people = People(rows=ROWS_A, rows_b=ROWS_B, share=0.5)
    a, b = make_people(user, "Sample", people, ("customers", "subscribers"))
    spec = Spec(kind="merge", id_a="id", id_b="id")
    job = commands.create(user, "Sample: customers and subscribers", spec, a, b, truth=a.truth)
    commands.run(user, job)
    return job
