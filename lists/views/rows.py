"""Showing the records of several sources in one table, under the list's compared columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jobs.results.differences import marked
from linkwright.lists import Record
from lists.services.records import RecordKey


@dataclass(frozen=True)
class Line:
    record: Record
    cells: list[str]  # As HTML.

    @property
    def key(self) -> str:
        """Return how a form names the record."""
        return f"{self.record.source}/{self.record.id}"

    @property
    def filled(self) -> list[tuple[str, str]]:
        """Return the record's cells that aren't empty, compared or not, each with its column."""
        return [(name, cell) for name, cell in self.record.cells.items() if cell]


def key_of(text: str) -> RecordKey:
    """Return the record that a `Line.key` names. No source has a slash in its name."""
    source, _, record = text.partition("/")
    return source, record


def lines_of(
    records: Sequence[Record], fields: Sequence[str], against: Mapping[str, str] | None = None
) -> list[Line]:
    """Return the records with their differences marked, from the given values or else from the first's."""
    other = against or (records[0].values if records else {})
    return [
        Line(record, [marked(record.values.get(name, ""), other.get(name, "")) for name in fields])
        for record in records
    ]
