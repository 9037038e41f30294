"""Showing the records of several sources in one table, under the list's compared columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkwright.lists import KeptList, Record

from jobs.results.differences import marked
from lists.services.records import RecordKey


@dataclass(frozen=True)
class Line:
    record: Record
    cells: list[str]  # As HTML.

    @property
    def key(self) -> str:
        """Return how a form names the record."""
        return f"{self.record.source}/{self.record.id}"


def key_of(text: str) -> RecordKey:
    """Return the record that a `Line.key` names."""
    source, _, record = text.partition("/")
    return source, record


class Layout:
    """Where each source of a list holds each compared column."""

    def __init__(self, store: KeptList) -> None:
        sources = store.info().sources
        columns = store.spec.columns if sources else ()
        self.labels = [column.label for column in columns]
        self._names = {
            source.name: [column.names_in(number) for column in columns]
            for number, source in enumerate(sources)
        }

    def values(self, record: Record) -> list[str]:
        return [
            " ".join(filter(None, (record.cells.get(name) for name in names)))
            for names in self._names.get(record.source, [()] * len(self.labels))
        ]

    def lines(self, records: Sequence[Record], against: Sequence[str] | None = None) -> list[Line]:
        """Return the records with their differences marked, from the given values or else the first's."""
        values = [self.values(record) for record in records]
        return [
            Line(record, [marked(*pair) for pair in zip(own, against or values[0], strict=True)])
            for record, own in zip(records, values, strict=True)
        ]
