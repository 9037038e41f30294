"""Runs small jobs of every sort, so that numba compiles the engine's loops and keeps them in its cache."""

import tempfile
from pathlib import Path

from tqdm import tqdm

from linkwright import pipeline
from linkwright.metrics import METRICS
from linkwright.models import METHODS
from linkwright.results import stored
from linkwright.spec import Spec
from linkwright.synth.people import generate
from linkwright.tables.read import read_table
from linkwright.tables.table import Table
from linkwright.tables.write import write_csv

ROWS = 600


def warm_up() -> None:
    """Those under "More methods" are left to their first use."""
    choices = [{"method": method.name} for method in METHODS if not method.advanced]
    choices += [{"method": "tolerance", "metric": metric.name} for metric in METRICS if not metric.advanced]
    people = generate(ROWS)
    with tempfile.TemporaryDirectory() as scratch:
        write_csv(people.table.cells, Path(scratch, "people.csv"))
        table = read_table(Path(scratch, "people.csv"))
        for choice in tqdm(choices, "Compiling", disable=None, leave=False):
            spec = Spec.parse({"id_a": people.id_column, **choice})
            inputs = pipeline.load(spec, table, truth=Table("truth", people.truth()))
            stored.save(pipeline.run(inputs, spec), Path(scratch))
