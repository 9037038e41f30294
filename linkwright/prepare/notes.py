"""What a user should know about how a column is read."""

import numpy as np
import pyarrow as pa

from linkwright.inputs import Inputs
from linkwright.prepare import stand_ins
from linkwright.prepare.columns import date_order
from linkwright.prepare.kinds import DATES, KINDS
from linkwright.prepare.strings import Strings
from linkwright.prepare.words import respell
from linkwright.spec import Column

_SHOWN = 3


def column_notes(inputs: Inputs, column: Column) -> list[str]:
    return stand_in_notes(inputs, column) + date_notes(inputs, column)


def stand_in_notes(inputs: Inputs, column: Column) -> list[str]:
    kind = column.kind or "category"
    written, counts = inputs.cells(column).value_counts().flatten()
    standard = KINDS[kind].standardise(written)
    counts, vanished = counts.to_numpy(), Strings.of(standard).lengths == 0
    listed = stand_ins.listed(standard, kind) | vanished & stand_ins.listed(respell(written, {}), "category")
    filled = Strings.of(written).lengths > 0
    found = np.flatnonzero(filled & (listed | stand_ins.overused(counts * ~vanished, kind)))
    if not len(found):
        return []
    commonest = written.take(pa.array(found[np.argsort(-counts[found], kind="stable")][:_SHOWN])).to_pylist()
    shown = ", ".join(repr(value[:40]) for value in commonest) + " and others" * (len(found) > _SHOWN)
    return [f"Stand-ins count as blank: {shown}."]


def date_notes(inputs: Inputs, column: Column) -> list[str]:
    if column.kind not in DATES:
        return []
    sides = zip(
        inputs.tables,
        (column.a, column.b or column.a),
        (column.date_order, column.date_order_b),
        strict=False,
    )
    notes = []
    for table, names, chosen in sides:
        told, assumed = date_order(table, names)
        if assumed and chosen in (None, told):
            read = "3 April" if told == "day-first" else "4 March"
            notes.append(
                f"{table.name} doesn't show whether the day or the month comes first in {' + '.join(names)}, "
                f"so 03/04 is read as {read}. Dates with the two swapped still count as alike."
            )
    return notes
