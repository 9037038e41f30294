"""What can be done with a table besides linking it: checking its quality, geocoding it and encoding it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from linkwright.api.frames import Frame, Origin, in_library
from linkwright.api.reading import Source, rereadable, table_from
from linkwright.clk.files import encoded_table
from linkwright.geocoding.matching import geocoded
from linkwright.progress import SILENT, Progress
from linkwright.quality.findings import TABLES, check_table
from linkwright.tables.ids import row_ids


class Profile(NamedTuple):
    quality: Frame  # A line for each column.
    rules: Frame
    exceptions: Frame  # The cells that break a rule.
    invalid: Frame  # The cells that can't be of their column's type.


def profile(source: Source, *, id: str | None = None, progress: Progress = SILENT, **reading: Any) -> Profile:
    """Find what will harm matching, the rules that the rows follow, and the rows that break them.

    `reading` takes `sheet`, `encoding` and `header_row`, as in `link`.
    """
    source = rereadable(source)
    table = table_from(source, "The table", id, **reading)
    row_ids(table, id)  # This refuses a column that can't be the id, before the work.
    findings = check_table(table, progress)
    return Profile(*(_as_given(findings.table(name, table.column, id), source, id) for name in TABLES))


def geocode(
    source: Source, reference: Source, *, id: str | None = None, progress: Progress = SILENT, **reading: Any
) -> Frame:
    """Return each row's `id`, `latitude`, `longitude`, `precision` and `probability`, in the rows' order."""
    source = rereadable(source)
    table = table_from(source, "The table", id, **reading)
    ids = row_ids(table, id)
    points = geocoded(table, table_from(reference, "the reference"), id, progress)
    return _as_given(points.add_column(0, "id", ids), source, id)


def encode_table(
    source: Source,
    *,
    secret: str | bytes,
    id: str | None = None,
    fields: Sequence[str] | str = (),
    **reading: Any,
) -> Frame:
    """Return the `id`, `clk` and `clk_settings` of each row, for linking without names.

    Each of `fields` is `FIELD` or `FIELD=COLUMN`. By default all that are found are encoded.
    """
    source = rereadable(source)
    table = table_from(source, "The table", id, **reading)
    wanted = fields.split(",") if isinstance(fields, str) else fields
    return _as_given(encoded_table(table, id, secret, wanted), source, id)


def _as_given(table: pa.Table, source: Source, id_column: str | None) -> Frame:
    """Return a table in the source's library, with its ids in the type that they came in."""
    origin = Origin.of(source)
    if "id" in table.column_names:
        ids = origin.typed_ids(table["id"], id_column) if id_column else table["id"].cast(pa.int64())
        table = table.set_column(table.column_names.index("id"), "id", ids)
    return in_library(table, origin.library)
