"""Generated files, and what the tests read off a finished job."""

from functools import cache

import pandas as pd

from linkwright.synth.people import generate


@cache
def people(rows=400, seed=1, **options):
    """The rows, and their true pairs."""
    made = generate(rows, seed, **options)
    return made.table.cells.to_pandas(), made.truth().to_pandas()


def frame(text):
    header, *rows = (line.strip().split(",") for line in text.strip().splitlines())
    return pd.DataFrame(rows, columns=header)


def pairs(table):
    return set(map(frozenset, zip(table.id_a, table.id_b, strict=True)))


def linked(job):
    return pairs(job.links[job.links.decision == "link"])


def f1(job, truth):
    return 2 * len(linked(job) & pairs(truth)) / (len(linked(job)) + len(truth))


def groups(job):
    """The entities of several rows, as sorted strings of their ids."""
    entities = job.entities.groupby("entity_id").id
    return sorted(" ".join(sorted(map(str, ids))) for _, ids in entities if len(ids) > 1)
