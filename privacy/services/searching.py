"""Searching everything that a user may see for one person.

The rows that hold the words are only the start. A person's other rows may be misspelt or out of date, so the
search follows what Linkwright knows: the jobs' and lists' groups, entity ids, and how datasets were made.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.contrib.auth.models import User

from datasets.models import Dataset
from datasets.services import preview, store
from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.lines import take_lines
from linkwright.core.components import components
from linkwright.errors import InputError
from linkwright.progress import Progress
from linkwright.tables import slices
from linkwright.tables.cells import TEXT
from linkwright.text import dates
from linkwright.text.redaction import ENTITY_ID, contacts_in
from lists.models import Suppression
from privacy.services import in_lists
from privacy.services.findings import Cells, Finding, Visible, dataset_row, digest_of
from privacy.services.links import Link, Place, links_from

MAX_FINDINGS = 1000
MAX_STEPS = 4  # From a row to its group, that group's saved merged row, and that row's group in an update.
MAX_SHARING = 20  # More rows of one dataset than this share a switchboard or a placeholder, not a person.
MIN_SHARED_VALUES = 3  # Strangers often share two, such as a town and a sex.
MAX_LIST_SEARCHES = 30  # For copies and contacts. Each reads the whole list.
_DATE = re.compile(
    r"\b(\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\d\d?\w{0,2} [^\W\d]{3,9} \d{4}|[^\W\d]{3,9} \d\d?\w{0,2},? \d{4})\b"
)
TOO_MANY = f"More than {MAX_FINDINGS:,} rows were found. Add a word, such as a first name or a postcode."


def search(user: User, text: str, progress: Progress) -> tuple[list[Finding], list[dict[str, str]]]:
    """Return what was found, person by person, and the datasets that could not be searched in full."""
    visible = Visible(user)
    found = _Found(visible)
    places = [*_holding(visible, text, progress.part(0, 0.2))]
    places += _with_date_respelt(visible, text, progress.part(0.2, 0.3), needed=not places)
    fresh = found.add((None, place, "Has those words") for place in places)
    for step in range(MAX_STEPS):
        if not fresh:
            break
        progress.advance(0.3 + 0.5 * step / MAX_STEPS, "Following links")
        records = {place: found.records[place] for place in fresh}
        fresh = found.add([*links_from(visible, records), *_copies(visible, records)])
    progress.advance(0.8, "Looking for their contact details")
    sure = dict(found.records)
    found.add([*_sharing_contacts(visible, sure), *_alike(visible, sure)], is_sure=False)
    return found.findings(), _unsearched(visible)


class _Found:
    """The places found so far, and which of them belong together."""

    def __init__(self, visible: Visible) -> None:
        self._visible = visible
        self.records: dict[Place, list[Cells]] = {}
        self._why: dict[Place, tuple[str, bool]] = {}
        self._pairs: list[tuple[Place, Place]] = []

    def add(self, links: Iterable[tuple[Place | None, Place, str]], *, is_sure: bool = True) -> list[Place]:
        """Return the places that are new. One that is not sure joins one person, and never makes two one."""
        new: dict[str, list[Any]] = defaultdict(list)
        for origin, place, why in links:
            is_new = place not in self._why
            if is_new:
                self._why[place] = why, is_sure
                new[place[0]].append(place[1])
            if origin and (is_sure or is_new):
                self._pairs.append((origin, place))
        if len(self._why) > MAX_FINDINGS:
            raise InputError(TOO_MANY)
        read = {(pk, key): cells for pk in new for key, cells in self._visible.read(pk, new[pk]).items()}
        self.records |= read
        return list(read)

    def findings(self) -> list[Finding]:
        numbers = {place: number for number, place in enumerate(self._why)}
        pairs = np.array([(numbers[one], numbers[other]) for one, other in self._pairs], np.int32)
        labels = components(len(numbers), *pairs.reshape(-1, 2).T.copy())
        # Erased from a do-not-contact file, they would be written to again if they came back in another.
        of_jobs = Job.objects.values_list("suppression_lists", flat=True)
        suppressing = set(map(str, [*of_jobs, *Suppression.objects.values_list("dataset", flat=True)]))
        for place in self._why:
            if place[0] in suppressing:
                self._why[place] = "Keeps them out of mailings", False
        people: dict[int, int] = {}
        findings = [
            Finding(
                *place,
                people.setdefault(labels[numbers[place]], len(people)),
                *self._why[place],
                digest_of(records),
            )
            for place, records in self.records.items()
        ]
        return sorted(findings, key=lambda finding: finding.person)


def _holding(visible: Visible, text: str, progress: Progress) -> Iterator[Place]:
    for done, (pk, dataset) in enumerate(visible.readable.items()):
        progress.advance(done / len(visible.readable), "Searching")
        yield from ((pk, row) for row in preview.find(dataset, text, MAX_FINDINGS + 1))
    for job in visible.jobs:
        if job.edits.exists():  # Only then can a merged row hold what no dataset does.
            with open_result(job, "merged.parquet") as file:
                entities = slices.search(file, text, limit=MAX_FINDINGS + 1).tolist()
            for line in take_lines(job, "members", entities, ["rows"]):
                yield from (dataset_row(job, row) for row in line["rows"][:1])
    for pk, kept in visible.lists.items():
        progress.advance(1, "Searching")
        yield from ((pk, entity_id) for entity_id, _ in in_lists.search(kept, text, MAX_FINDINGS + 1))


def _with_date_respelt(visible: Visible, text: str, progress: Progress, *, needed: bool) -> list[Place]:
    """Return the places that hold the text's date in any spelling, and its other words as they are."""
    typed = _DATE.search(text)
    if not typed or not (words := text.replace(typed[0], " ").strip()):
        return []
    keys = defaultdict(list)
    for pk, key in _holding(visible, words, progress):
        keys[pk].append(key)
    if needed and any(len(own) > MAX_FINDINGS for own in keys.values()):
        raise InputError(TOO_MANY)
    wanted = _readings(typed[0])
    return [
        (pk, key)
        for pk, own in keys.items()
        for key, records in visible.read(pk, own).items()
        if any(wanted & _readings(cell) for cells in records for cell in cells.values())
    ]


def _readings(text: str) -> set[str]:
    """Return the dates that a text can mean, with either the day or the month first."""
    return set(filter(dates.is_valid, (dates.parse(text, order) for order in get_args(dates.Order))))


def _content(cells: Cells) -> frozenset[str]:
    return frozenset(
        cell for cell in map(str.strip, cells.values()) if cell and not ENTITY_ID.fullmatch(cell)
    )


def _copies(visible: Visible, records: dict[Place, list[Cells]]) -> Iterator[Link]:
    """Yield the rows that hold just the same values, as when a file was uploaded twice or loaded."""
    origins = {_content(cells): place for place, rows in records.items() for cells in rows}
    origins = {content: place for content, place in origins.items() if len(content) > 1}
    if not origins:
        return
    values = pa.array({"", *(value for content in origins for value in content)}, TEXT)
    why = "Is a copy of another row"

    def has_no_other_value(piece: pa.Table) -> np.ndarray:
        columns = [piece[name] for name in piece.column_names if name != "entity_id"]
        return np.all([pc.is_in(pc.utf8_trim_whitespace(cells), values) for cells in columns], axis=0)

    for pk, dataset in visible.readable.items():
        for row, cells in _rows_where(dataset, has_no_other_value):
            if origin := origins.get(_content(cells)):
                yield origin, (pk, row), why
    for pk, kept in visible.lists.items():
        for content in list(origins)[:MAX_LIST_SEARCHES]:
            for entity_id, cells in in_lists.search(kept, " ".join(content), MAX_SHARING):
                if _content(cells) == content:
                    yield origins[content], (pk, entity_id), why


def _sharing_contacts(visible: Visible, records: dict[Place, list[Cells]]) -> Iterator[Link]:
    """Yield the rows that hold one of the same e-mail addresses or long numbers, such as a relative's."""
    origins = {
        contact: place
        for place, rows in records.items()
        for cells in rows
        for contact in contacts_in(cells.values())
    }
    if not origins:
        return
    pattern, why = "(?i)" + "|".join(map(re.escape, origins)), "Has the same e-mail address or number"

    def may_hold_one(piece: pa.Table) -> np.ndarray:
        return np.any([pc.match_substring_regex(cells, pattern) for cells in piece.columns], axis=0)

    def links(pk: str, rows: Iterable[tuple[Any, Cells]]) -> Iterator[Link]:
        holders = defaultdict(set)
        for key, cells in rows:
            for contact in contacts_in(cells.values()) & origins.keys():
                holders[contact].add(key)
        for contact, keys in holders.items():
            if len(keys) <= MAX_SHARING:
                yield from ((origins[contact], (pk, key), why) for key in sorted(keys))

    for pk, dataset in visible.readable.items():
        yield from links(pk, _rows_where(dataset, may_hold_one))
    for pk, kept in visible.lists.items():
        for contact in list(origins)[:MAX_LIST_SEARCHES]:
            yield from links(pk, in_lists.search(kept, contact, MAX_SHARING + 1))


def _alike(visible: Visible, records: dict[Place, list[Cells]]) -> Iterator[Link]:
    """Yield the rows that share most of their values with one of these, as a misspelt one does."""
    origins = {_content(cells): place for place, rows in records.items() for cells in rows}
    values = pa.array({value for content in origins for value in content}, TEXT)

    def may_be_alike(piece: pa.Table) -> np.ndarray:
        columns = [pc.utf8_trim_whitespace(cells) for cells in piece.columns]
        shared = np.sum([pc.is_in(cells, values) for cells in columns], axis=0)
        filled = np.sum([pc.not_equal(cells, "") for cells in columns], axis=0)
        return (shared >= MIN_SHARED_VALUES) & (2 * shared > filled)

    for pk, dataset in visible.readable.items() if origins else ():
        alike = defaultdict(list)
        for row, cells in islice(_rows_where(dataset, may_be_alike), MAX_FINDINGS):
            own = _content(cells)
            shared, closest = max(((len(own & each), each) for each in origins), key=lambda pair: pair[0])
            if shared >= MIN_SHARED_VALUES and 2 * shared > len(own) and (pk, row) not in records:
                alike[origins[closest]].append(row)
        for origin, rows in alike.items():
            if len(rows) <= MAX_SHARING:
                yield from ((origin, (pk, row), "Has mostly the same values") for row in rows)


def _rows_where(dataset: Dataset, test: Any) -> Iterator[tuple[int, Cells]]:
    start = 0
    with store.open_rows(dataset) as file:
        for piece in slices.read_batches(file):
            rows = np.flatnonzero(test(piece))
            yield from zip((start + rows).tolist(), piece.take(rows).to_pylist(), strict=True)
            start += len(piece)


def _unsearched(visible: Visible) -> list[dict[str, str]]:
    lines = []
    for pk, dataset in visible.datasets.items():
        if not dataset.is_ready and not dataset.recipe:
            lines.append({"subject": pk, "why": "It has not been read, so it was not searched."})
        elif len(dataset.sheets) > 1 and dataset.has_upload:
            lines.append({"subject": pk, "why": "The other sheets of its file were not searched."})
    return lines
