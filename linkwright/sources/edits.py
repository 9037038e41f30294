"""Hand edits of the merged list. Each hangs on a row, so that it outlives a new cut-off and an update."""

from collections.abc import Iterable
from datetime import UTC, datetime

import pyarrow as pa
from pydantic import Field

from linkwright.errors import InputError
from linkwright.sources.decisions import Moment, RowName
from linkwright.spec import Frozen
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

MAX_VALUE_LENGTH = 2000  # Characters.
_FIELDS = {
    **{name: name for name in ("entity_id", "column", "value", "source", "id", "key")},
    "edited_by": "by",
    "edited_at": "at",
}


class Edit(Frozen):
    """What one merged cell is to hold. Of several edits of one cell, the latest holds."""

    column: str
    value: str = Field(max_length=MAX_VALUE_LENGTH)
    # The row whose entity it is about, named as decisions name rows. With no row, `entity_id` says which.
    source: str = Field(default="", pattern="^[a-z]?$")
    id: str = ""
    key: str = Field(default="", pattern="^(k[0-9a-f]{16})?$")
    entity_id: str = ""
    by: str = ""
    at: Moment = Field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def of(cls, row: RowName, entity_id: str, column: str, value: str, by: str) -> "Edit":
        named = {"source": row.source, "id": row.id, "key": row.key, "entity_id": entity_id}
        return cls.parse(named | {"column": column, "value": value, "by": by})


def edits_table(edits: Iterable[Edit]) -> pa.Table:
    dumped = [edit.model_dump(mode="json") for edit in edits]
    columns = {name: pa.array([each[field] for each in dumped], TEXT) for name, field in _FIELDS.items()}
    return pa.table(columns)


def read_edits(table: Table) -> list[Edit]:
    """Read exported edits, or a file of `column`, `value` and either `entity_id` or `source` and `id`."""
    if not (table.find("column") and table.find("value") and (table.find("entity_id") or table.find("id"))):
        raise InputError(
            f"{table.name} is not a file of edits. It needs the columns column, value, and entity_id or id."
        )
    lines = pa.table({field: table.column(name) for name, field in _FIELDS.items() if table.find(name)})
    edits = []
    for number, line in enumerate(lines.to_pylist(), 1):
        fields = {field: cell.strip() for field, cell in line.items() if cell.strip()}
        try:
            edits.append(Edit.parse(fields | {"value": line["value"]}))
        except InputError as error:
            raise InputError(f"{table.name}, row {number}: {error}") from None
    return edits
