"""From some rows to the others that share their values, in datasets and lists alike."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.cells import TEXT
from linkwright.text.redaction import ENTITY_ID, contacts_in
from linkwright.text.search import phone_of
from privacy.services.findings import Cells, Place, Visible
from privacy.services.links import Link

MAX_SHARING = 20  # More rows of one dataset than this share a switchboard or a placeholder, not a person.
MIN_SHARED_VALUES = 3  # Strangers often share two, such as a town and a sex.

Records = dict[Place, list[Cells]]
# For a piece of a table, it yields pairs: the number of a thing that is sought, and a row that has it.
Matcher = Callable[[pa.Table], Iterator[tuple[int, int]]]


def copies(visible: Visible, records: Records) -> Iterator[Link]:
    """Yield the rows that hold just the same values, as when a file was uploaded twice or loaded."""
    contents = _Contents(records)

    def match(piece: pa.Table) -> Iterator[tuple[int, int]]:
        rows, shared, filled = contents.compare(piece, 2)
        at, numbers = np.nonzero((shared == contents.sizes) & (shared == filled[:, None]))
        return zip(numbers.tolist(), rows[at].tolist(), strict=True)

    for origin, places in _scan(visible, contents.origins, match):
        yield from ((origin, place, "Is a copy of another row") for place in places)


def alike(visible: Visible, records: Records) -> Iterator[Link]:
    """Yield the rows that share most of their values with one of these, as a misspelt one does."""
    contents = _Contents(records)

    def match(piece: pa.Table) -> Iterator[tuple[int, int]]:
        rows, shared, filled = contents.compare(piece, MIN_SHARED_VALUES)
        most = shared.max(axis=1)
        is_alike = (most >= MIN_SHARED_VALUES) & (2 * most > filled)
        return zip(shared.argmax(axis=1)[is_alike].tolist(), rows[is_alike].tolist(), strict=True)

    for origin, places in _scan(visible, contents.origins, match):
        others = [place for place in places if place not in records]
        if len(others) <= MAX_SHARING:
            yield from ((origin, place, "Has mostly the same values") for place in others)


def sharing_contacts(visible: Visible, records: Records) -> Iterator[Link]:
    """Yield the rows that hold one of the same e-mail addresses or long numbers, such as a relative's."""
    origins = {
        _contact_pattern(contact): place
        for place, rows in records.items()
        for cells in rows
        for contact in contacts_in(cells.values())
    }

    def rows_matching(piece: pa.Table, pattern: str) -> np.ndarray:
        found = [pc.match_substring_regex(cells, pattern, ignore_case=True) for cells in piece.columns]
        return np.flatnonzero(np.any(found, axis=0))

    def match(piece: pa.Table) -> Iterator[tuple[int, int]]:
        rows = rows_matching(piece, "|".join(origins))
        holders = piece.take(rows)
        for number, pattern in enumerate(origins if len(rows) else ()):
            yield from ((number, row) for row in rows[rows_matching(holders, pattern)].tolist())

    for origin, places in _scan(visible, list(origins.values()), match):
        if len(places) <= MAX_SHARING:
            yield from ((origin, place, "Has the same e-mail address or number") for place in places)


def _contact_pattern(contact: str) -> str:
    if phone := phone_of(contact):
        return phone.pattern
    return rf"(^|[^\w.+'-]){re.escape(contact)}($|[^\w-])"


def _scan(visible: Visible, origins: list[Place], match: Matcher) -> Iterator[tuple[Place, list[Place]]]:
    """Read every dataset and list to its end. For each, yield the origins with the places that match them."""
    for pk in visible.searchable if origins else ():
        found: dict[int, set[Place]] = defaultdict(set)
        for keys, piece in visible.pieces(pk):
            for number, row in match(piece):
                found[number].add((pk, keys.item(row)))
        yield from ((origins[number], sorted(places)) for number, places in sorted(found.items()))


class _Contents:
    """The distinct sets of values that some records hold, whatever their columns."""

    def __init__(self, records: Records) -> None:
        by_content = {_content(cells): place for place, rows in records.items() for cells in rows}
        self.origins = list(by_content.values())
        self.sizes = np.array([len(content) for content in by_content])
        values = sorted({value for content in by_content for value in content})
        codes = {value: code for code, value in enumerate(values)}
        self._values = pa.array(values, TEXT)
        # Shape (values + 1, contents). The last line, at the code -1, is for any other value.
        self._holds = np.zeros((len(values) + 1, len(by_content)), np.int16)
        for number, content in enumerate(by_content):
            self._holds[[codes[value] for value in content], number] = 1

    def compare(self, piece: pa.Table, min_known: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Compare the rows that have at least `min_known` of the values with every content.

        It returns those rows, how many distinct values each shares with each content, in the shape
        (rows, contents), and how many values each has.
        """
        names = [name for name in piece.column_names if name != "entity_id"] or piece.column_names
        columns = [pc.utf8_trim_whitespace(piece[name]) for name in names]
        codes = np.sort([pc.index_in(cells, self._values).fill_null(-1) for cells in columns], axis=0)
        is_repeat = (codes[1:] == codes[:-1]) & (codes[1:] >= 0)
        codes[1:][is_repeat] = -1
        filled = np.sum([pc.not_equal(cells, "") for cells in columns], axis=0) - is_repeat.sum(axis=0)
        rows = np.flatnonzero((codes >= 0).sum(axis=0) >= min_known)
        shared = np.zeros((len(rows), len(self.origins)), np.int16)
        for column in codes[:, rows]:
            shared += self._holds[column]
        return rows, shared, filled[rows]


def _content(cells: Cells) -> frozenset[str]:
    values = map(str.strip, cells.values())
    return frozenset(value for value in values if value and not ENTITY_ID.fullmatch(value))
