"""The true pairs of a job, from a file of pairs, an oracle or a column that names each row's entity.

A pair that a truth leaves out is a non-match. A truth can also list a pair as unknown, and that pair is then
scored neither as right nor as wrong.
"""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.candidates.blocks import MAX_PAIRS, Blocks, pairs_within
from linkwright.core.components import components
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.sources.ids import AMBIGUITY, AMBIGUOUS, ANY_SOURCE, find_rows, named_sources
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column
from linkwright.tables.cells import TEXT
from linkwright.tables.read import read_table
from linkwright.tables.table import Table

MATCH_COLUMN, UNKNOWN = "match", "unknown"


def truth_table(true: pa.Table, unknown: pa.Table) -> pa.Table:
    """Join two tables of `id_a` and `id_b`. The column `match` is added only if some pair is unknown."""
    if not len(unknown):
        return true
    words = pa.array(["yes"] * len(true) + [UNKNOWN] * len(unknown), TEXT)
    return pa.concat_tables([true, unknown]).append_column(MATCH_COLUMN, words)


def read_truth(path: Path, name: str | None = None) -> Table:
    """Read `id_a` and `id_b` from any table file, or from JSON `{"id in A": ["id in B", …]}`."""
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
    if not isinstance(oracle, tuple):
        raise _not_an_oracle(name)
    true: list[tuple[str, object]] = []
    unknown: list[tuple[str, object]] = []
    for key, found in oracle:
        # An id's value is never an object, so a row whose id is "unknown" is still read as a row.
        if key == UNKNOWN and isinstance(found, tuple):
            unknown.extend(found)
        else:
            true.append((key, found))
    return Table(name, truth_table(_oracle_pairs(true, name), _oracle_pairs(unknown, name)))


def _oracle_pairs(entries: list[tuple[str, object]], name: str) -> pa.Table:
    pairs: list[tuple[str, object]] = []
    for key, found in entries:
        pairs += [(key, other) for other in found] if isinstance(found, list) else [(key, found)]
    if not all(isinstance(other, str) for _, other in pairs):
        raise _not_an_oracle(name)
    sides = [pa.array([pair[side] for pair in pairs], TEXT) for side in (0, 1)]
    return pa.table(sides, ["id_a", "id_b"])


def _not_an_oracle(name: str) -> InputError:
    return InputError(f'{name} must look like {{"id in A": ["id in B", …]}}.')


def _check_columns(table: Table) -> None:
    if not (table.find("id_a") and table.find("id_b")):
        raise InputError(
            f"{table.name} needs the columns id_a and id_b. Its columns are: {', '.join(table.columns)}."
        )


def listed_pairs(truth: Table, inputs: Inputs) -> Pairs:
    """Return the true pairs. Unless the scope is bipartite, two rows that match a third match each other."""
    _check_columns(truth)
    scope = inputs.scope
    one, other = _listed_rows(truth, inputs, ~_is_unknown(truth))
    if scope.is_bipartite:
        return Pairs.of(one, other)
    return pairs_sharing(components(scope.rows, one, other), scope, truth.name)


def unknown_pairs(truth: Table, inputs: Inputs) -> Pairs:
    """Return the pairs in scope that the truth lists as unknown, unless it also makes them true pairs."""
    is_unknown = _is_unknown(truth)
    if not is_unknown.any():
        return NO_PAIRS
    pairs = Pairs.of(*_listed_rows(truth, inputs, is_unknown))
    is_true = listed_pairs(truth, inputs).contains(pairs.left, pairs.right)
    return pairs[inputs.scope.contains(pairs.left, pairs.right) & ~is_true]


def _is_unknown(truth: Table) -> np.ndarray:
    if not truth.find(MATCH_COLUMN):
        return np.zeros(len(truth), bool)
    words = pc.utf8_lower(pc.utf8_trim_whitespace(truth.column(MATCH_COLUMN)))
    return pc.equal(words, UNKNOWN).to_numpy()


def _listed_rows(truth: Table, inputs: Inputs, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _rows(truth, "a", inputs)[lines], _rows(truth, "b", inputs)[lines]


def labelled_pairs(column: str, inputs: Inputs) -> Pairs:
    """Return the pairs of rows with the same label. A row with no label matches none."""
    cells = pc.utf8_trim_whitespace(inputs.cells(Column(a=(column,)))).combine_chunks()
    labels = cells.dictionary_encode().indices.to_numpy()
    empty = pc.binary_length(cells).to_numpy() == 0
    labels = np.where(empty, len(labels) + np.arange(len(labels)), labels)
    return pairs_sharing(labels, inputs.scope, f"The truth column {column}")


def _rows(truth: Table, side: str, inputs: Inputs) -> np.ndarray:
    """Return the rows that the column `id_a` or `id_b` names.

    Of two files, `id_a` is looked up in A and `id_b` in B. If B has duplicates, either may be in the other.
    """
    scope, wanted = inputs.scope, truth.column(f"id_{side}").combine_chunks()
    usual = list(range(len(scope.sizes)))
    if len(usual) == 2:
        usual = [0, 1] if side == "a" else [1, 0]
        if not scope.within[1]:
            usual = usual[:1]
    named = named_sources(truth, f"source_{side}", scope)
    rows = find_rows(inputs.ids, scope, wanted, named, usual)
    missing = np.flatnonzero(rows < 0)
    if not len(missing):
        return rows
    line = int(missing[0])
    subject = f"{truth.name}, pair {line + 1}: id_{side} {wanted[line].as_py()!r}"
    if rows[line] == AMBIGUOUS:
        raise InputError(f"{subject} {AMBIGUITY}")
    searched = usual if named[line] == ANY_SOURCE else [named[line]]
    files = " or ".join(inputs.tables[source].name for source in searched)
    more = f", nor are {len(missing) - 1:,} more" if len(missing) > 1 else ""
    raise InputError(f"{subject} is not an id in {files}{more}. Check the id column and the files' order.")


def pairs_sharing(labels: np.ndarray, scope: Scope, origin: str) -> Pairs:
    """Return the pairs in scope whose rows have one label, a number from 0. `origin` is for messages."""
    entities = Blocks.of(origin, scope, np.arange(scope.rows), labels, lambda label, row: str(label))
    if (count := entities.pair_counts.sum()) > MAX_PAIRS:
        raise InputError(
            f"{origin} makes {count:,} true pairs, and the limit is {MAX_PAIRS:,}. "
            "Check that it names one entity, and not a category."
        )
    return pairs_within([entities], cure="")
