"""What a list's methods return. Every field suits JSON, and times are ISO 8601 in UTC."""

from dataclasses import dataclass, field

RecordName = tuple[str, str]  # A source's name, and its own id for a record.


@dataclass(frozen=True)
class Record:
    source: str
    id: str
    entity_id: str
    cells: dict[str, str]  # As the source wrote them.
    values: dict[str, str] = field(default_factory=dict)  # The same under the list's compared columns.


@dataclass(frozen=True)
class Reason:
    name: str
    words: str  # How the values compared.
    weight: float  # The base 10 logarithm of the Bayes factor.


@dataclass(frozen=True)
class Match:
    entity_id: str
    probability: float
    decision: str  # "link", "review" or "no link".
    tied: bool  # Another entity fits about equally well, so the decision is "review".
    record: Record  # The entity's closest record, which the reasons are about.
    reasons: list[Reason]
    sentence: str


@dataclass(frozen=True)
class Link:
    one: RecordName
    other: RecordName
    probability: float  # Of this pair alone.
    sentence: str
    reasons: list[Reason]
    decided_by: str | None  # Who decided on the pair. None: nobody did.
    verdict: str | None = None


@dataclass(frozen=True)
class Doubt:
    one: Record
    other: Record
    probability: float


@dataclass(frozen=True)
class MergedValue:
    column: str
    value: str
    source: str  # With `id`, the record that it came from. Both are empty for a blank or an edited value.
    id: str
    edited_by: str | None


@dataclass(frozen=True)
class Change:
    """One line of the feed. A retired id is `previous_entity_id`, and redirects to any `entity_id`."""

    cursor: int
    revision: int
    at: str
    by: str
    kind: str  # "added", "changed", "deleted", "moved", "retired", "edited" or "erased".
    source: str
    id: str
    entity_id: str
    previous_entity_id: str


@dataclass(frozen=True)
class Feed:
    changes: list[Change]
    cursor: int  # Ask from here next time.
    more: bool


@dataclass(frozen=True)
class Entity:
    entity_id: str
    records: list[Record]
    former_ids: list[str]  # Those that redirect to it.
    values: list[MergedValue]
    links: list[Link]  # The strongest pairs that hold its records together.
    history: list[Change]


@dataclass(frozen=True)
class Revision:
    """One write to a list."""

    number: int
    kind: str
    source: str
    by: str
    at: str
    refitted: bool  # The model was fitted again, and every record regrouped.
    counts: dict[str, int]


@dataclass(frozen=True)
class RowChange:
    kind: str  # "added", "changed" or "deleted".
    id: str
    before: dict[str, str]
    after: dict[str, str]


@dataclass(frozen=True)
class LoadReport:
    source: str
    rows: int
    added: int
    changed: int
    deleted: int
    unchanged: int
    erased: int  # Rows that are kept out, because they were erased.
    hold: str  # Why the load needs confirming, or "".
    examples: list[RowChange]
    notes: list[str]
    id_column: str | None
    columns: dict[str, str]  # For the file's columns that are compared, the list's name for each.
    revision: Revision | None = None  # None: the list was not changed.


@dataclass(frozen=True)
class SourceInfo:
    name: str
    id_column: str | None
    columns: list[str]
    records: int
    unique: bool


@dataclass(frozen=True)
class ListInfo:
    records: int
    entities: int
    revision: int
    cursor: int
    doubts: int
    sources: list[SourceInfo]
    fields: list[str]  # The compared columns.
    undoable: Revision | None


@dataclass(frozen=True)
class Receipt:
    entity_id: str
    records: dict[str, int]  # By source.
    decisions: int
    edits: int
    at: str
    unreached: list[str]  # Where copies may remain.
