"""Fitting the steps that go by a whole column, so that they do the same to a sample as to every row.

78.880 and 03/04/1990 can each be read two ways, and it is the column's other values that say which.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT, blanks, whole
from linkwright.tables.table import Table
from linkwright.transform.steps import Step, blamed_on, reshape

# Gives every row of the named columns, a batch at a time.
BatchReader = Callable[[list[str]], Iterable[pa.Table]]

# A page waits for this. In a column too large to finish, the values seen so far decide for all of it.
_MAX_DISTINCT_VALUES = 500_000
_MAX_SECONDS = 15


def fitted_steps(sample: Table, steps: Sequence[Step], read: BatchReader) -> list[Step]:
    """Return the steps, each with the decimal mark or the order of dates that it left open filled in."""
    done: list[Step] = []
    for number, step in enumerate(steps):
        if step.needs_fitting:
            before = reshape(sample, done)
            with blamed_on(step, number):
                name = before.spelling(step.column)
            values = _distinct(column_batches(sample, done, name, read))
            with blamed_on(step, number):
                step = step.fitted(values)
        done.append(step)
    return done


def keeps_column(sample: Table, steps: Sequence[Step], name: str, read: BatchReader) -> bool:
    """Return whether a column comes through the steps with every cell as it was."""
    after = reshape(sample, steps)
    if name not in after.columns or not after.cells[name].equals(sample.cells[name]):
        return False
    if not any(sample.find(replaced) == name for step in steps for replaced in step.replaced):
        return True
    batches = zip(read([name]), column_batches(sample, steps, name, read), strict=True)
    return all(whole(old[name].cast(TEXT)).equals(new) for old, new in batches)


def column_batches(sample: Table, steps: Sequence[Step], name: str, read: BatchReader) -> Iterator[pa.Array]:
    """Yield all of one column as it is after the steps. Only the columns that it is made from are read."""
    sources = _sources(sample, steps, name)
    for batch in read(sources):
        blank = blanks(len(batch))
        cells = {column: batch[column] if column in sources else blank for column in sample.columns}
        yield whole(reshape(Table(sample.name, pa.table(cells)), steps).column(name))


def _sources(sample: Table, steps: Sequence[Step], name: str) -> list[str]:
    """Return the sample's columns from which the steps make the named one."""
    table = Table(sample.name, sample.cells.slice(0, 0))
    sources = {column: {column} for column in table.columns}
    for step in steps:
        used = {table.find(replaced) or replaced for replaced in step.replaced}
        of_step = set().union(*(sources[column] for column in used))
        table = reshape(table, [step])
        sources = {
            column: sources[column] if column in sources and column not in used else of_step
            for column in table.columns
        }
    return sorted(sources[table.find(name) or name])


def _distinct(batches: Iterable[pa.Array]) -> pa.Array:
    found, deadline = pa.array([], TEXT), time.monotonic() + _MAX_SECONDS
    for batch in batches:
        found = pc.unique(pa.concat_arrays([found, batch]))
        if len(found) >= _MAX_DISTINCT_VALUES or time.monotonic() > deadline:
            break
    return found
