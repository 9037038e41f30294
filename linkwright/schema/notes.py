"""What a user should know about how a column is read."""

import numpy as np
import pyarrow as pa

from linkwright.core.strings import Strings
from linkwright.schema import plain_type, type_named
from linkwright.sources.sources import Sources, joined
from linkwright.spec import Column
from linkwright.text import dates

_MAX_SHOWN = 3


def column_notes(sources: Sources, column: Column) -> list[str]:
    return placeholder_notes(sources, column) + date_notes(sources, column)


def placeholder_notes(sources: Sources, column: Column) -> list[str]:
    kind, plain = type_named(column.kind), plain_type()
    written, counts = sources.cells(column).value_counts().flatten()
    standard, counts = kind.standard_forms(written), counts.to_numpy()
    vanished = Strings.of(standard).lengths == 0
    is_placeholder = kind.is_placeholder(standard) | kind.is_overused(counts * ~vanished)
    is_placeholder |= vanished & plain.is_placeholder(plain.standardise(written))
    found = np.flatnonzero(is_placeholder & (Strings.of(written).lengths > 0))
    if not len(found):
        return []
    commonest = found[np.argsort(-counts[found], kind="stable")][:_MAX_SHOWN]
    shown = ", ".join(repr(value[:40]) for value in written.take(pa.array(commonest)).to_pylist())
    return [f"Stand-ins count as blank: {shown}{' and others' if len(found) > _MAX_SHOWN else ''}."]


def date_notes(sources: Sources, column: Column) -> list[str]:
    if not type_named(column.kind).is_date:
        return []
    notes = []
    for source, table in enumerate(sources.tables):
        own = column.in_source(source)
        told, assumed = dates.tell_order(joined(table, own.names))
        if assumed and own.date_order in (None, told):
            read = "3 April" if told == "day-first" else "4 March"
            notes.append(
                f"{table.name} doesn't show whether the day or the month comes first in "
                f"{' + '.join(own.names)}, so 03/04 is read as {read}. "
                "Dates with the two swapped still count as alike."
            )
    return notes
