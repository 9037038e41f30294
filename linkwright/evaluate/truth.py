"""The true pairs of a job, from a file of pairs, an oracle or a column that names each row's entity."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.candidates.blocks import MAX_PAIRS, Blocks, pairs_within
from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.pairs import Pairs, Scope
from linkwright.resolve.entities import components
from linkwright.spec import Column
from linkwright.tables.read import read_table
from linkwright.tables.table import Table


def read_truth(path: Path, name: str | None = None) -> Table:
    """A table with `id_a` and `id_b`, from any table file or from JSON `{"id in A": ["id in B", …]}`."""
    name = name or path.name
    table = _read_oracle(path, name) if name.lower().endswith(".json") else read_table(path, name=name)
    _check_columns(table)
    return table


def _read_oracle(path: Path, name: str) -> Table:
    try:
        # Numbers stay as written, and a key that is repeated keeps all its partners.
        oracle = json.loads(path.read_bytes(), parse_int=str, parse_float=str, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from None
    if isinstance(oracle, tuple):
        pairs = [
            (key, other) for key, found in oracle for other in (found if isinstance(found, list) else [found])
        ]
        if all(isinstance(other, str) for _, other in pairs):
            sides = [pa.array([pair[side] for pair in pairs], pa.large_string()) for side in (0, 1)]
            return Table(name, pa.table(sides, ["id_a", "id_b"]))
    raise InputError(f'{name} must look like {{"id in A": ["id in B", …]}}.')


def _check_columns(table: Table) -> None:
    if not (table.find("id_a") and table.find("id_b")):
        raise InputError(
            f"{table.name} needs the columns id_a and id_b. Its columns are: {', '.join(table.columns)}."
        )


def listed_pairs(truth: Table, inputs: Inputs) -> Pairs:
    """Where rows are compared within a file, two rows that match a third also match each other."""
    _check_columns(truth)
    scope = inputs.scope
    one, other = (_rows(truth, column, side, inputs) for side, column in enumerate(("id_a", "id_b")))
    if not (scope.within_a or scope.within_b):
        return Pairs.of(one, other)
    return pairs_sharing(components(scope.rows, one, other), scope, truth.name)


def labelled_pairs(column: str, inputs: Inputs) -> Pairs:
    """Rows with the same label match. A row with no label matches none."""
    cells = pc.utf8_trim_whitespace(inputs.cells(Column(a=(column,)))).combine_chunks()
    labels = cells.dictionary_encode().indices.to_numpy()
    empty = pc.binary_length(cells).to_numpy() == 0
    labels = np.where(empty, len(labels) + np.arange(len(labels)), labels)
    return pairs_sharing(labels, inputs.scope, f"The truth column {column}")


def _rows(truth: Table, column: str, side: int, inputs: Inputs) -> np.ndarray:
    """`id_a` is looked up in A and `id_b` in B. In an update, either may also be in the other file."""
    scope, wanted = inputs.scope, truth.column(column)
    files = (
        [(inputs.a, 0)]
        if inputs.b is None
        else [(inputs.a, 0), (inputs.b, scope.rows_a)][:: -1 if side else 1]
    )
    files = files if scope.within_b else files[:1]
    rows = np.full(len(wanted), -1)
    for spelt in (lambda ids: ids, pc.utf8_trim_whitespace):
        for table, start in files:
            if (rows < 0).any():
                found = pc.index_in(spelt(wanted), spelt(inputs.ids.slice(start, len(table))))
                rows = np.where(rows < 0, pc.add(found, start).fill_null(-1).to_numpy(), rows)
    if len(unknown := np.flatnonzero(rows < 0)):
        more = f", nor are {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise InputError(
            f"{truth.name}, pair {unknown[0] + 1}: {column} {wanted[int(unknown[0])].as_py()!r} is not "
            f"an id in {' or '.join(table.name for table, _ in files)}{more}. "
            "Check the id column and the files' order."
        )
    return rows


def pairs_sharing(labels: np.ndarray, scope: Scope, origin: str) -> Pairs:
    """Every pair in scope whose rows have the same label, a number from 0 up. `origin` is for messages."""
    entities = Blocks.of(origin, scope, np.arange(scope.rows), labels, lambda label, row: str(label))
    if (count := entities.pair_counts.sum()) > MAX_PAIRS:
        raise InputError(
            f"{origin} makes {count:,} true pairs, and the limit is {MAX_PAIRS:,}. "
            "Check that it names one entity, and not a category."
        )
    return pairs_within([entities], cure="")
