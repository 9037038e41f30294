"""Searching everything that a user may see for one person.

The rows that hold the words are only the start. A person's other rows may be misspelt or out of date, so the
search follows what Linkwright knows: the jobs' and lists' groups, entity ids, and how datasets were made.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from datasets.services import preview
from jobs.models import Job
from jobs.results.files import open_result
from jobs.results.lines import take_lines
from linkwright.core.components import components
from linkwright.errors import InputError
from linkwright.progress import Progress
from linkwright.tables.cells import whole
from linkwright.text.search import rows_holding, search_file
from lists.models import Suppression
from privacy.services import in_lists, resemblance
from privacy.services.findings import OTHER_SHEETS, Cells, Finding, Place, Visible, dataset_row, digest_of
from privacy.services.links import MAX_GROUP_ROWS, links_from

MAX_FINDINGS = 1000
TOO_MANY = f"More than {MAX_FINDINGS:,} rows were found. Add a word, such as a first name or a postcode."
_LARGE_GROUP = (
    f"A job has them in a group of more than {MAX_GROUP_ROWS} rows, which was not followed. "
    "Search again for any other spelling of their name."
)


def search(user: User, text: str, progress: Progress) -> tuple[list[Finding], list[dict[str, str]]]:
    """Return what was found, person by person, and the datasets that could not be searched in full."""
    visible = Visible(user)
    found = _Found(visible)
    in_large_groups: set[str] = set()
    fresh = found.add((None, place, "Has those words") for place in _holding(visible, text, progress))
    while fresh:
        progress.advance(0.5, "Following links")
        records = {place: found.records[place] for place in fresh}
        fresh = found.add(
            [*links_from(visible, records, in_large_groups), *resemblance.copies(visible, records)]
        )
    progress.advance(0.8, "Looking for their contact details")
    sure = dict(found.records)
    found.add(
        [*resemblance.sharing_contacts(visible, sure), *resemblance.alike(visible, sure)], is_sure=False
    )
    gaps = [*unsearched(visible), *((pk, _LARGE_GROUP) for pk in sorted(in_large_groups))]
    return found.findings(), [{"subject": pk, "why": why} for pk, why in gaps]


def suppression_datasets() -> set[str]:
    """Return the ids of the do-not-contact files. Whoever is erased from one may be written to again."""
    of_jobs = Job.objects.values_list("suppression_lists", flat=True)
    return set(map(str, [*of_jobs, *Suppression.objects.values_list("dataset", flat=True)]))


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
        suppressing = suppression_datasets()
        for place in self._why:
            if place[0] in suppressing:
                self._why[place] = "Keeps them out of mailings", False
        people: dict[int, int] = {}  # The components, numbered in the order in which they were found.
        findings = []
        for place, records in self.records.items():
            person = people.setdefault(labels[numbers[place]], len(people))
            findings.append(Finding(*place, person, *self._why[place], digest_of(records)))
        return sorted(findings, key=lambda finding: finding.person)


def _holding(visible: Visible, text: str, progress: Progress) -> Iterator[Place]:
    """Yield the places that hold the words. Each look goes on to the end, or until there are too many."""
    limit = MAX_FINDINGS + 1
    for done, (pk, dataset) in enumerate(visible.readable.items()):
        progress.advance(0.3 * done / len(visible.readable), "Searching")
        yield from ((pk, row) for row in preview.find(dataset, text, limit))
    for job in visible.jobs:
        if job.edits.exists():  # Only then can a merged row hold what no dataset does.
            with open_result(job, "merged.parquet") as file:
                entities = search_file(file, text, limit=limit).tolist()
            for line in take_lines(job, "members", entities, ["rows"]):
                yield from (dataset_row(job, row) for row in line["rows"][:1])
    for pk, kept in visible.lists.items():
        progress.advance(0.3, "Searching")
        # The list's own search knows its ids and hand edits, but not the accents in every column.
        entity_ids = in_lists.search(kept, text, limit)
        if len(entity_ids) == limit:
            raise InputError(TOO_MANY)
        yield from ((pk, entity_id) for entity_id in entity_ids)
        for keys, cells in visible.pieces(pk):
            yield from ((pk, key) for key in keys[rows_holding([*map(whole, cells.columns)], text)])


def unsearched(visible: Visible) -> Iterator[tuple[str, str]]:
    """Yield the id of each dataset whose file holds rows that no search reads, and why."""
    for pk, dataset in visible.datasets.items():
        if not dataset.is_ready and not dataset.recipe:
            yield pk, "It has not been read, so it was not searched."
        elif len(dataset.sheets) > 1 and dataset.has_upload:
            yield pk, OTHER_SHEETS
