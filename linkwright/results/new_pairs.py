"""Scoring pairs of new records with the pipeline that a job fitted."""

import numpy as np

from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.models.mixture.fitted import FittedPipeline
from linkwright.schema.schema import Schema
from linkwright.sources.sources import Sources
from linkwright.spec import Column, Spec
from linkwright.tables.cells import blanks
from linkwright.tables.table import Table

_BLANK = "(blank)"  # The name of an empty column, which stands in for any that a source lacks.


def pair_probabilities(
    fitted: FittedPipeline, spec: Spec, tables: tuple[Table, Table], like: tuple[int, int]
) -> np.ndarray:
    """Return the probability that each row of one table matches the row in the same place of the other.

    Each table is laid out `like` one of the job's sources, with its order of dates and of names.
    """
    count = len(tables[0])
    if len(tables[1]) != count:
        raise InputError(
            f"Each pair takes a row from both tables, but they have {count:,} and {len(tables[1]):,} rows."
        )
    if not count:
        return np.empty(0)
    columns = []
    for column in spec.columns:
        places = []
        for table, source in zip(tables, like, strict=True):
            place = column.in_source(source)
            places.append(place.replace(names=[table.find(name) or name for name in place.names] or _BLANK))
        columns.append(Column.of(places, metric=column.metric, kind=column.kind))
    padded = tuple(Table(table.name, table.cells.append_column(_BLANK, blanks(count))) for table in tables)
    rows = Sources(
        padded, Scope((count, count), (False, False)), blanks(2 * count), vocabulary=spec.vocabulary
    )
    left = np.arange(count)
    odds = fitted.transform(rows, Schema(tuple(columns))).odds(left, left + count)
    return 1 - 1 / (1 + odds)
