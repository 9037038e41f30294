"""Runs small jobs of every sort, so that numba compiles the engine's loops and keeps them in its cache."""

import tempfile
from pathlib import Path

import pyarrow as pa
from tqdm import tqdm

from linkwright import pipeline
from linkwright.metrics import METRICS
from linkwright.results import stored_tables
from linkwright.spec import Spec
from linkwright.synth.people import generate, generate_two
from linkwright.tables.cells import TEXT
from linkwright.tables.read import read_table
from linkwright.tables.table import Table
from linkwright.tables.write import write_csv

ROWS = 600


def warm_up() -> None:
    """Those under "More methods" are left to their first use."""
    people = generate_two(ROWS, ROWS)
    with tempfile.TemporaryDirectory() as scratch:
        write_csv(people.a.table.cells, Path(scratch, "a.csv"))
        a, b = read_table(Path(scratch, "a.csv")), people.b.table
        truth, metrics = Table("truth", people.truth()), [each.name for each in METRICS if not each.advanced]
        jobs: list[tuple[list[Table], dict[str, str]]] = [
            # One list, two lists and the names of things each take the automatic method down another path.
            *((tables, {}) for tables in ([generate(ROWS).table], [a, b], [_as_firms(a), _as_firms(b)])),
            *(([a, b], {"method": "tolerance", "metric": metric}) for metric in metrics),
        ]
        for tables, settings in tqdm(jobs, "Compiling", disable=None, leave=False):
            spec = Spec.parse({"id_a": "id", **settings})
            inputs = pipeline.load(spec, *tables, truth=truth if settings else None)
            stored_tables.save(pipeline.run(inputs, spec), Path(scratch))


def _as_firms(people: Table) -> Table:
    names = [f"{row['surname']} {row['city']} Ltd" for row in people.cells.to_pylist()]
    return Table(people.name, pa.table({"id": people.cells["id"], "company": pa.array(names, TEXT)}))
