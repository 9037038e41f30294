"""How much work a job would be, and whether it would be refused, told before it runs."""

from dataclasses import dataclass

import pyarrow.parquet as pq

from datasets.models import Dataset
from datasets.services import store
from datasets.services.inference import id_columns
from jobs.services.setup import Setup
from linkwright import pipeline
from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.methods.cost import estimated_seconds
from linkwright.methods.tolerance.cost import estimate
from linkwright.spec import Column
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Workload:
    possible_pairs: int
    columns: tuple[Column, ...] = ()
    all_compared: bool = False
    seconds: float | None = None
    refusal: str | None = None


def workload(setup: Setup) -> Workload:
    scope = Scope(tuple(each.rows for each in setup.sources), setup.sample.scope.within)
    try:
        spec = setup.resolve_spec(setup.spec)
    except InputError as error:
        return Workload(scope.pair_count, refusal=str(error))
    if spec.blocking:  # Its time goes by its pairs, which only a worker can count.
        return Workload(scope.pair_count, spec.columns)
    if setup.method.probabilities:
        return Workload(scope.pair_count, spec.columns, seconds=estimated_seconds(scope, spec, setup.sample))
    cost = estimate(scope, spec, setup.sample)
    return Workload(scope.pair_count, spec.columns, True, cost.seconds, cost.refusal)


def why_truth_misfits(setup: Setup) -> str | None:
    """Return the message that the job would fail with on loading its truth file, if there is one."""
    if setup.truth is None or not setup.truth.is_ready:
        return None
    try:
        pipeline.load(setup.spec, *map(_possible_ids, setup.sources), truth=store.load(setup.truth))
    except InputError as error:
        return str(error)
    return None


def _possible_ids(dataset: Dataset) -> Table:
    """Return the columns that could be ids, and the first, so that the table has its rows without any."""
    names = list(dict.fromkeys([*id_columns(dataset), dataset.columns[0]]))
    with store.open_rows(dataset) as file, pq.ParquetFile(file) as rows:
        return Table(dataset.name, rows.read(columns=names))
