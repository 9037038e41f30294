"""Finding a job's rows by the ids and frames that a caller has."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.api.frames import Frame, library_of
from linkwright.api.reading import table_from
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.results.result import Result
from linkwright.sources.ids import AMBIGUOUS, ANY_SOURCE, NOT_FOUND, find_rows
from linkwright.tables.cells import value_text, whole
from linkwright.tables.table import Table

# An id, or a file's letter and an id, such as ("b", 17), where several files have it.
Row: TypeAlias = str | int | tuple[str, str | int]


def row_number(result: Result, row: Row, *, last_first: bool = False) -> int:
    """Return a row's number. Of two files that both have an id, the first or else the last is meant."""
    inputs = result.inputs
    source_name, row_id = row if isinstance(row, tuple) else (None, row)
    named = ANY_SOURCE if source_name is None else source_number(result, source_name)
    wanted = pa.array([value_text(row_id)], pa.large_string())
    usual = sorted(range(len(inputs.tables)), reverse=last_first)
    found = int(find_rows(inputs.ids, inputs.scope, wanted, np.array([named]), usual)[0])
    if found == AMBIGUOUS:
        raise InputError(f"Several files have the id {row_id!r}. Name one, as in ('c', {row_id!r}).")
    if found == NOT_FOUND:
        raise InputError(f"There is no row with the id {row_id!r}.")
    return found


def source_number(result: Result, name: str) -> int:
    if name not in result.inputs.scope.names:
        raise InputError(f"This job has no file {name!r}.")
    return SOURCE_NAMES.index(name)


def entity_ids_of(result: Result, frame: Frame, source_name: str | None) -> pa.Array:
    """Return the entity id of each row of a frame, which is all or part of one of the job's sources."""
    if library_of(frame) is None:
        raise InputError(f"assign takes a DataFrame or an Arrow table, not a {type(frame).__name__}.")
    inputs, found, problems = result.inputs, {}, []
    sources = range(len(inputs.tables)) if source_name is None else [source_number(result, source_name)]
    for source in sources:
        try:
            given = table_from(frame, "The frame", result.spec.id_of(source))
            found[source] = _rows_in(result, source, given)
        except InputError as problem:
            problems.append(str(problem))
    if not found:
        raise InputError(" ".join(dict.fromkeys(problems)))
    if len(found) > 1:  # The files have ids in common, so the other cells decide.
        given = table_from(frame, "The frame")
        found = {at: rows for at, rows in found.items() if _has_cells_of(given, inputs.tables[at], rows)}
    if len(found) != 1:
        raise InputError('Several files have these ids. Name the one that the frame is, as in source="b".')
    [(source, rows)] = found.items()
    return result.entity_ids.take(result.decided.entity[inputs.scope.starts[source] + rows])


def _rows_in(result: Result, source: int, given: Table) -> np.ndarray:
    """Return the places of these rows in a source. Without an id, they must be its rows in its order."""
    own, id_column = result.inputs.tables[source], result.spec.id_of(source)
    if not id_column:
        if len(given) != len(own) or not _has_cells_of(given, own, np.arange(len(own))):
            raise InputError(f"{own.name} has no id column, so the frame must have just its rows, in order.")
        return np.arange(len(own))
    ids = whole(given.column(id_column))
    rows = pc.index_in(ids, whole(own.column(id_column)))
    if rows.null_count:
        raise InputError(f"{own.name} has no row with the id {ids.filter(rows.is_null())[0].as_py()!r}.")
    return rows.to_numpy()


def _has_cells_of(given: Table, own: Table, rows: np.ndarray) -> bool:
    """Return whether the tables have a column in common, and agree in all that they have."""
    shared = [name for name in given.columns if own.find(name)]
    return bool(shared) and all(own.column(name).take(rows).equals(given.column(name)) for name in shared)
