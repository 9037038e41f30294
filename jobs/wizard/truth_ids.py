"""Finding the columns by which a truth file names rows, and checking that it names only rows that exist."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from datasets import store
from datasets.known import id_columns, likely_id
from datasets.models import Dataset
from jobs.wizard.setup import Setup
from linkwright import pipeline
from linkwright.errors import InputError
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table, name_key


def with_ids_of_truth(setup: Setup) -> Setup:
    """The setup with each dataset known by the column that holds most of the ids in its truth file.

    The columns step chose the ids before there was a truth. A column that becomes the id isn't compared.
    """
    if setup.truth is None:
        return setup
    assert setup.a is not None
    spec, truth = setup.spec, store.load(setup.truth)
    named_a, named_b = (pc.utf8_trim_whitespace(truth.column(name)) for name in ("id_a", "id_b"))
    if spec.kind != "merge":  # Rows are also compared within a file, so either column may name any row.
        named_a = named_b = pa.chunked_array([*named_a.chunks, *named_b.chunks], named_a.type)
    in_use = spec.id_a or ("entity_id" if spec.kind == "update" else None)
    id_a = _best_id(setup.a, in_use, named_a)
    id_b = _best_id(setup.b, spec.id_b, named_b) if setup.b else None
    compared = [
        column
        for column in spec.columns
        if not (_is_among(id_a, column.a) or _is_among(id_b, column.b or column.a))
    ]
    # In a spec, an `id_b` of None means the same column as in A, and "" means the row's number.
    spec = spec.replace(id_a=id_a, id_b=(id_b or "") if setup.b else None, columns=compared)
    return replace(setup, spec=spec)


def why_truth_misfits(setup: Setup) -> str | None:
    """The message that the job would fail with on loading its truth file, if there is one."""
    if setup.truth is None or not setup.truth.is_ready:
        return None
    assert setup.a is not None
    a, b = _unique_columns(setup.a), _unique_columns(setup.b) if setup.b else None
    try:
        pipeline.load(setup.spec, a, b, truth=store.load(setup.truth))
    except InputError as error:
        return str(error)
    return None


def _best_id(dataset: Dataset, current: str | None, named: pa.ChunkedArray) -> str | None:
    """None stands for the row's number. Of columns that fit equally, the one in use or the likeliest wins."""
    table = _unique_columns(dataset)
    unique = id_columns(dataset)
    current = current and table.find(current)
    preferred = [name for name in (current, likely_id(dataset)) if name in unique]

    def ids_found(column: str | None) -> int:
        ids = table.column(column).combine_chunks() if column else row_ids(table, None)
        return pc.sum(pc.is_in(named, pc.utf8_trim_whitespace(ids)), min_count=0).as_py()

    best = max([*preferred, *unique, None], key=ids_found)
    return best if ids_found(best) else current or None


def _unique_columns(dataset: Dataset) -> Table:
    """The columns that could be ids, and the first column, so that the table has its rows without any."""
    names = list(dict.fromkeys([*id_columns(dataset), dataset.columns[0]]))
    with store.open_rows(dataset) as file, pq.ParquetFile(file) as rows:
        return Table(dataset.name, rows.read(columns=names))


def _is_among(name: str | None, names: tuple[str, ...]) -> bool:
    return name is not None and name_key(name) in map(name_key, names)
