"""Whether a truth is about some datasets, and by which of their columns it names their rows."""

import hashlib
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.core.cache import cache

from datasets import store
from datasets.known import id_columns, likely_id, truth_for
from datasets.models import Dataset
from linkwright.spec import Spec
from linkwright.tables.slices import read_batches, take_rows
from linkwright.tables.table import Table, name_key

MAX_PAIRS_TESTED = 1000  # Spread through the truth. With the wrong file or column, nearly all of them fail.
ROW_NUMBERS = ""  # In place of an id column.


def with_attached_truth(spec: Spec, a: Dataset, b: Dataset | None) -> tuple[Dataset | None, Spec]:
    """The truth that is attached to ready datasets, and the spec with the id columns that it needs.

    There is no truth, and the spec stays as it is, if the truth names rows that the datasets lack, or names
    them by a column that the spec compares or doesn't take for the id.
    """
    truth = truth_for(a, b)
    if truth is None or truth.status == Dataset.Status.FAILED:
        return None, spec
    ids = []
    for dataset, side, given in [(a, "a", spec.id_a), (b, "b", spec.id_b)]:
        if dataset is None:
            continue
        fitting = _fitting_ids(truth, dataset, (f"id_{side}",) if b else ("id_a", "id_b"))
        compared = {name_key(name) for column in spec.columns for name in getattr(column, side) or column.a}
        fitting = [column for column in fitting if name_key(column) not in compared]
        if given is not None:
            fitting = [column for column in fitting if name_key(column) == name_key(given)]
        if not fitting:
            return None, spec
        ids.append(fitting[0])
    return truth, spec.replace(id_a=ids[0] or None, id_b=ids[1] if b else None)


def _fitting_ids(truth: Dataset, dataset: Dataset, truth_columns: tuple[str, ...]) -> list[str]:
    """The dataset's id columns that hold the ids in these columns of the truth, the likeliest first.

    An empty list means that the truth is about other rows.
    """
    if not truth.is_ready:
        # One that is being made goes with its rows. Of an upload, nothing can be told yet.
        return [likely_id(dataset) or ROW_NUMBERS] if truth.recipe else []
    asked = repr((truth.parquet, dataset.parquet, truth_columns))
    key = f"truth-ids-{hashlib.sha256(asked.encode()).hexdigest()}"
    if (fitting := cache.get(key)) is None:
        likely, wanted = likely_id(dataset) or ROW_NUMBERS, _named_ids(truth, truth_columns)
        candidates = dict.fromkeys([likely, *id_columns(dataset), ROW_NUMBERS])
        fitting = [column for column in candidates if _holds(dataset, column, wanted)]
        cache.set(key, fitting)
    return fitting


def _named_ids(truth: Dataset, columns: tuple[str, ...]) -> set[str]:
    lines = np.linspace(0, truth.rows - 1, min(truth.rows, MAX_PAIRS_TESTED)).astype(int)
    with store.open_rows(truth) as file:
        pairs = Table(truth.name, take_rows(file, lines))
    return {cell.strip() for column in columns for cell in pairs.column(column).to_pylist()}


def _holds(dataset: Dataset, column: str, wanted: set[str]) -> bool:
    if column == ROW_NUMBERS:
        return all(_is_row_number(each, dataset.rows) for each in wanted)
    missing = pa.array(wanted, pa.large_string())
    with store.open_rows(dataset) as file:
        for piece in read_batches(file, [column]):
            ids = pc.utf8_trim_whitespace(piece.column(0).cast(pa.large_string()))
            missing = missing.filter(pc.invert(pc.is_in(missing, ids)))
            if not len(missing):
                return True
    return False


def _is_row_number(written: str, rows: int) -> bool:
    return re.fullmatch("[1-9][0-9]{0,11}", written) is not None and int(written) <= rows
