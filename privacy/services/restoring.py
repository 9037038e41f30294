"""Erasing again, from a backup that has just been restored, whoever the erasure log has since."""

import secrets
from collections import defaultdict
from dataclasses import asdict
from functools import cached_property

import numpy as np
from django.contrib.auth.models import User

from core.models import Role
from datasets.models import Dataset
from linkwright.lists.tombstones import mark_of, may_be_marked
from linkwright.progress import SILENT
from lists.models import List
from lists.services import stores
from privacy.models import PersonRequest
from privacy.services import erasing, erasure_log, requests, searching
from privacy.services.erasure_log import Entry
from privacy.services.findings import Finding, Place, Visible, digest_of

_MIN_COPIED_CELLS = 2  # A row of one value, such as a name, may be a namesake's in another file.


class _Everything(Visible):
    """All datasets and lists. When the backup was made, the user who later erased may have had no role."""

    def may_edit(self, subject: Dataset | List) -> bool:
        return True

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        return {str(each.pk): each for each in Dataset.objects.all()}

    @cached_property
    def lists(self) -> dict[str, List]:
        return {str(each.pk): each for each in List.objects.filter(is_ready=True)}


def erase_again() -> list[PersonRequest]:
    """Apply the erasures that the database lacks, within a transaction, and return those that found anyone.

    The datasets and lists lose the rows at once. Workers then make the jobs' results again.
    """
    done = set(PersonRequest.objects.exclude(receipt={}).values_list("pk", flat=True))
    entries = sorted(
        (each for each in erasure_log.entries() if each.request not in done), key=lambda each: each.at
    )
    admin = User.objects.order_by("-is_superuser", "pk").first()
    if not entries or admin is None:
        return []
    in_lists = [_marked_entities(entry) for entry in entries]  # First, because it may split entities.
    copies = _marked_rows(_Everything(admin), entries)
    applied = []
    for number, entry in enumerate(entries):
        user = User.objects.filter(username=entry.by).first()
        places = in_lists[number] | _in_reach(entry, user, copies[number])
        if request := _erase(entry, user or admin, places):
            applied.append(request)
    return applied


def _marked_entities(entry: Entry) -> set[Place]:
    """Give the lists their tombstones, and return the entities that these are about."""
    found: set[Place] = set()
    for kept in List.objects.filter(pk__in=entry.tombstones, is_ready=True):
        with stores.open_store(kept.pk) as store:
            entity_ids = store.add_tombstones(entry.tombstones[str(kept.pk)], entry.by)
        found |= {(str(kept.pk), entity_id) for entity_id in entity_ids}
    return found


def _marked_rows(everything: Visible, entries: list[Entry]) -> dict[int, set[Place]]:
    """Return, by the entry's number, the places that hold just the cells of a row that it erased."""
    marks = [mark for entry in entries for mark in entry.marks]
    found: dict[int, set[Place]] = defaultdict(set)
    for pk in everything.searchable:
        for keys, piece in everything.pieces(pk):
            hashes = erasure_log.row_hashes(piece)
            for row in np.flatnonzero(may_be_marked(hashes, marks)).tolist():
                is_identifying = (
                    sum(bool(cells[row].as_py().strip()) for cells in piece.columns) >= _MIN_COPIED_CELLS
                )
                for number, entry in enumerate(entries):
                    is_marked = mark_of(entry.secret, hashes.item(row)) in entry.marks
                    if is_marked and (is_identifying or pk in entry.erased_from):
                        found[number].add((pk, keys.item(row)))
    return found


def _in_reach(entry: Entry, user: User | None, places: set[Place]) -> set[Place]:
    """Return the places that the erasure did reach, or would have if they had not been deleted by then."""
    editable: set[str] = set()
    if user:
        for model in (Dataset, List):
            existing = model.for_user(user, Role.EDITOR).filter(created__lt=entry.at)
            editable |= {str(each.pk) for each in existing}
    subjects = entry.erased_from | (editable - searching.suppression_datasets())
    return {place for place in places - entry.spared if place[0] in subjects}


def _erase(entry: Entry, user: User, places: set[Place]) -> PersonRequest | None:
    everything = _Everything(user)
    findings = [
        asdict(Finding(pk, key, 0, "Erased before", True, digest_of(records)))
        for pk, key in sorted(places)
        for records in everything.read(pk, [key]).values()
    ]
    if not findings:
        return None
    fields = {
        "owner": user,
        "name": requests.name_at(entry.at),
        "status": PersonRequest.Status.ERASING,
        "text": "",
        "error": "",
        "findings": findings,
        "chosen": list(range(len(findings))),
        "unsearched": [{"subject": pk, "why": why} for pk, why in searching.unsearched(everything)],
    }
    request, _ = PersonRequest.objects.update_or_create(pk=entry.request, defaults=fields)
    erasing.commit(request, erasing.prepare(request, everything, f"restored-{secrets.token_hex(4)}", SILENT))
    erasing.record_lists_done(request, erasing.erase_from_lists(request, SILENT))
    requests.enqueue(request)
    return request
