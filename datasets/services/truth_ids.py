"""Which column of each dataset holds the ids by which a truth file names its rows."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.core.cache import cache

from datasets.models import Dataset
from datasets.services import store
from datasets.services.inference import id_columns, likely_id, truth_for, with_id_columns
from linkwright.spec import Column, Spec
from linkwright.tables.slices import read_batches, take_rows
from linkwright.tables.table import Table, name_key

MAX_PAIRS_TESTED = 1000  # Spread through the truth. With the wrong file or column, nearly all of them fail.
ROW_NUMBERS = ""  # In place of an id column.


def with_attached_truth(spec: Spec, sources: Sequence[Dataset]) -> tuple[Dataset | None, Spec]:
    """Return the truth that is attached to ready datasets, and the spec with the id columns that it needs.

    There is no truth, and the spec stays as it is, if the truth names rows that the datasets lack, or names
    them by a column that the spec compares or doesn't take for the id.
    """
    truth = truth_for(*sources)
    if truth is None or truth.status == Dataset.Status.FAILED:
        return None, spec
    ids = []
    for source, dataset in enumerate(sources):
        shares = _shares_held(truth, dataset, _naming_columns(source, by_side=len(sources) == 2))
        fitting = [name for name, share in shares.items() if share == 1]
        fitting = [name for name in fitting if not any(compares(c, source, name) for c in spec.columns)]
        if (given := spec.id_of(source)) is not None:
            fitting = [name for name in fitting if name_key(name) == name_key(given)]
        if not fitting:
            return None, spec
        ids.append(fitting[0])
    return truth, with_id_columns(spec, ids)


def with_ids_of_truth(spec: Spec, sources: Sequence[Dataset], truth: Dataset) -> Spec:
    """Return the spec with each dataset known by the column that holds most of the ids in a chosen truth.

    Of columns that fit equally, the one in use or the likeliest wins. One that becomes an id isn't compared.
    """
    by_side = spec.kind == "merge" and len(sources) == 2
    ids, columns = [], list(spec.columns)
    for source, dataset in enumerate(sources):
        shares = _shares_held(truth, dataset, _naming_columns(source, by_side=by_side))
        wanted = spec.id_of(source) or ("entity_id" if spec.kind == "update" and source == 0 else "")
        in_use = [name for name in dataset.columns if wanted and name_key(name) == name_key(wanted)]
        candidates = [*in_use, *filter(None, shares), ROW_NUMBERS]
        best = max(candidates, key=lambda name: shares.get(name, 0))
        if not shares.get(best):
            best = in_use[0] if in_use else ROW_NUMBERS
        ids.append(best)
        columns = [column for column in columns if not compares(column, source, best)]
    return with_id_columns(spec.replace(columns=columns), ids)


def compares(column: Column, source: int, name: str) -> bool:
    """Return whether the compared column takes the column of this name from a source."""
    return name_key(name) in map(name_key, column.names_in(source))


def _naming_columns(source: int, *, by_side: bool) -> tuple[str, ...]:
    """Return the truth's columns that name a source's rows. Only a merge of two has a column for each."""
    both = ("id_a", "id_b")
    return (both[source],) if by_side else both


def _shares_held(truth: Dataset, dataset: Dataset, naming: tuple[str, ...]) -> dict[str, float]:
    """Return the share of the truth's ids that each possible id column holds, the likeliest column first."""
    likely = likely_id(dataset) or ROW_NUMBERS
    if not truth.is_ready:
        # One that is being made goes with its rows. Of an upload, nothing can be told yet.
        return {likely: 1} if truth.recipe else {}
    asked = repr((truth.parquet, dataset.parquet, naming))
    key = f"truth-ids-{hashlib.sha256(asked.encode()).hexdigest()}"
    if (shares := cache.get(key)) is None:
        wanted = _named_ids(truth, naming)
        names = dict.fromkeys([likely, *id_columns(dataset), ROW_NUMBERS])
        shares = {name: 1 - _count_missing(dataset, name, wanted) / max(len(wanted), 1) for name in names}
        cache.set(key, shares)
    return shares


def _named_ids(truth: Dataset, columns: tuple[str, ...]) -> set[str]:
    lines = np.linspace(0, truth.rows - 1, min(truth.rows, MAX_PAIRS_TESTED)).astype(int)
    with store.open_rows(truth) as file:
        pairs = Table(truth.name, take_rows(file, lines))
    return {cell.strip() for column in columns for cell in pairs.column(column).to_pylist()}


def _count_missing(dataset: Dataset, column: str, wanted: set[str]) -> int:
    if column == ROW_NUMBERS:
        return sum(not _is_row_number(each, dataset.rows) for each in wanted)
    missing = pa.array(wanted, pa.large_string())
    with store.open_rows(dataset) as file:
        for piece in read_batches(file, [column]):
            ids = pc.utf8_trim_whitespace(piece.column(0).cast(pa.large_string()))
            missing = missing.filter(pc.invert(pc.is_in(missing, ids)))
            if not len(missing):
                break
    return len(missing)


def _is_row_number(written: str, rows: int) -> bool:
    return re.fullmatch("[1-9][0-9]{0,11}", written) is not None and int(written) <= rows
