"""Carrying out an erasure, in a worker. It has three steps, and each can be taken again after a crash.

1. `prepare` stores new files for the datasets and jobs, and `commit` makes them all count in one transaction.
   It also writes the erasure log, by which a restored backup loses the person again.
2. `erase_from_lists` erases each entity in its list's own transaction.
3. `finish` waits until the jobs' results are made again, and then removes the old files.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from core import storage
from core.models import AuditEvent, Owned, PendingDeletion, Role, audit
from core.models.sharing import NAME_LENGTH, owned_models
from core.models.task import one_lease_from_now
from datasets.models import Dataset
from datasets.services import preview
from jobs.models import Experiment, Job, Vocabulary
from jobs.services import lifecycle
from linkwright.errors import InputError
from linkwright.progress import Progress
from linkwright.text.redaction import Redactor
from lists.models import List
from privacy.models import PersonRequest
from privacy.services import erasure_log, in_datasets, in_jobs, in_lists, receipts
from privacy.services.findings import Held, Visible, dataset_rows
from privacy.signals import erased

OUT_OF_DATE = "Some of these rows have changed since the search, so nothing was erased. Search again."


@dataclass(frozen=True)
class Prepared:
    held: list[Held]  # What is being erased.
    redactor: Redactor
    datasets: list[in_datasets.Rewritten]
    jobs: list[in_jobs.Cleaned]
    unreached: list[receipts.Line]
    logged: erasure_log.Entry


def prepare(request: PersonRequest, visible: Visible, folder_name: str, progress: Progress) -> Prepared:
    """Store the new files, each in a folder of this name. Nothing uses them yet."""
    found = visible.held(request.findings)
    chosen = [each for each in found if each.number in request.chosen]
    if len(chosen) < len(request.chosen):
        raise InputError(OUT_OF_DATE)
    held = [each for each in chosen if each.may_erase]
    rows, redactor = dataset_rows(held), _redactor(visible, chosen)
    new_ids = in_datasets.ReplacementIds()
    changes = {visible.readable[pk]: new_ids.emptied(visible.readable[pk], rows[pk]) for pk in rows}
    emptied, unreached = dict(changes), receipts.unreached(request, visible, found)
    for pairs in in_datasets.pair_tables_of(emptied):
        renamed = new_ids.renamed(pairs, emptied)
        if renamed and visible.may_edit(pairs):
            changes[pairs] = renamed | changes.get(pairs, {})
        elif renamed:
            unreached.append(receipts.line(pairs, "It names their rows by id, and you may not edit it."))
    datasets: list[in_datasets.Rewritten] = []
    jobs = list(_jobs_on(list(changes)))
    for dataset in changes:
        progress.advance(0.5 * len(datasets) / len(changes), "Erasing from datasets")
        datasets.append(in_datasets.rewrite(dataset, changes[dataset], folder_name))
    cleaned: list[in_jobs.Cleaned] = []
    for job in jobs:
        progress.advance(0.5 + 0.5 * len(cleaned) / len(jobs), "Erasing from jobs")
        cleaned.append(in_jobs.clean(job, rows, changes, redactor, folder_name))
    return Prepared(held, redactor, datasets, cleaned, unreached, erasure_log.entry_for(request, held))


def _jobs_on(datasets: list[Dataset]) -> QuerySet[Job]:
    """Return the jobs that use these datasets, whoever owns them, since their results hold the same rows."""
    uses = Q(input_datasets__in=datasets) | Q(truth__in=datasets) | Q(suppression_lists__in=datasets)
    using = Job.objects.filter(uses)
    return Job.objects.filter(pk__in=using.values("pk")).order_by("pk")


def _redactor(visible: Visible, held: list[Held]) -> Redactor:
    keys: dict[str, set[int | str]] = defaultdict(set)
    for each in held:
        keys[each.finding.subject].add(each.finding.key)
    columns = " ".join({name.lower() for each in held for cells in each.records for name in cells})
    limit = sum(len(each.records) for each in held) + 1  # More than are theirs.

    def others_hold(value: str, pk: str) -> bool:
        if kept := visible.lists.get(pk):  # Another entity's hand edit may quote them, as in "c/o".
            return not keys[pk].issuperset(in_lists.search(kept, value, limit, in_edits=False))
        return not keys[pk].issuperset(preview.find(visible.readable[pk], value, limit))

    def is_common(value: str) -> bool:
        """Whether it is in a column's name, or in another row of the datasets and lists that hold it."""
        return value in columns or any(others_hold(value, pk) for pk in keys)

    cells = [cell for each in held for record in each.records for cell in record.values()]
    return Redactor(cells, is_common)


def commit(request: PersonRequest, prepared: Prepared) -> None:
    """Make the new files count, in a transaction that has locked the request.

    It raises `Changed` if they must be prepared again.
    """
    datasets = sorted((each.dataset for each in prepared.datasets), key=lambda dataset: dataset.pk)
    rows = dataset_rows(prepared.held)
    for rewritten in sorted(prepared.datasets, key=lambda each: each.dataset.pk):
        in_datasets.swap(rewritten, rows.get(str(rewritten.dataset.pk), ()))
    if list(_jobs_on(datasets)) != [each.job for each in prepared.jobs]:
        raise in_datasets.Changed
    jobs = [in_jobs.swap(each, prepared.redactor) for each in prepared.jobs]
    lists = list({each.subject for each in prepared.held if isinstance(each.subject, List)})
    in_lists.forget_operations(lists, datasets, prepared.redactor)
    subjects: list[Owned] = [*datasets, *jobs, *lists, *Experiment.objects.filter(jobs__in=jobs).distinct()]
    _redact_names(request.owner, subjects, prepared.redactor)
    _redact_vocabularies(request.owner, prepared.redactor)
    erased.send(PersonRequest, subjects=[each.pk for each in subjects], redactor=prepared.redactor)

    lines = [receipts.of_dataset(each, len(rows.get(str(each.pk), ()))) for each in datasets]
    lines += [receipts.of_job(each) for each in prepared.jobs]
    for subject in (*datasets, *jobs):
        subject.refresh_from_db(fields=["name"])
        audit(request.owner, "erase", subject, f"request {request.pk}")
    request.receipt = {"erased": lines, "unreached": prepared.unreached}
    request.remaining = {
        "entities": [
            [each.finding.subject, each.finding.key] for each in prepared.held if each.subject in lists
        ],
        "revisions": {str(job.pk): job.revision for job in jobs},
        # The folder of a job's old scores also holds its first result, which pages show until the next.
        "old_folders": [each.old_scores.rpartition("/")[0] for each in prepared.jobs if each.old_scores],
        "folders": [each.folder for each in subjects],
    }
    request.save()
    erasure_log.write(prepared.logged)


def _redact_vocabularies(user: User, redactor: Redactor) -> None:
    """Remove their entries, such as two spellings of a surname, from the vocabularies that the user edits."""
    for vocabulary in Vocabulary.for_user(user, Role.EDITOR):
        if (entries := redactor.json(vocabulary.entries_json)) != vocabulary.entries_json:
            Vocabulary.objects.filter(pk=vocabulary.pk).update(entries_json=entries)
            audit(user, "erase", vocabulary)


def _redact_names(user: User, subjects: list[Owned], redactor: Redactor) -> None:
    """Redact the subjects' names, which may be the person's, and the audit trail's copies of them."""
    for subject in subjects:
        row = type(subject)._default_manager.filter(pk=subject.pk)
        fields: dict[str, Any] = {"name": redactor.text(row.get().name)[:NAME_LENGTH]}
        if isinstance(subject, Dataset):
            # The ending tells where the uploaded file lies.
            stem, dot, ending = subject.file_name.rpartition(".")
            file_name = redactor.text(stem) + dot + ending if dot else redactor.text(ending)
            fields |= {
                "file_name": file_name[-NAME_LENGTH:],
                "reading": redactor.json(subject.reading | {"sheet": None}),
                "sheet": redactor.text(subject.sheet)[:NAME_LENGTH],
                "sheets": [],
            }
        row.update(**fields)
    # What the user made and has since deleted lives on only as a name in the trail.
    deleted = AuditEvent.objects.filter(user=user, action__in=("upload", "make", "create"))
    for model in owned_models():
        deleted = deleted.exclude(subject__in=model._default_manager.values("pk"))
    about = Q(subject__in=[each.pk for each in subjects]) | Q(subject__in=deleted.values("subject"))
    events = AuditEvent.objects.filter(about)
    for field in ("subject_name", "detail"):
        for text in set(events.order_by().values_list(field, flat=True)):
            if (redacted := redactor.text(text)) != text:
                events.filter(**{field: text}).update(**{field: redacted[:NAME_LENGTH]})


def erase_from_lists(request: PersonRequest, progress: Progress) -> dict[str, list[receipts.Line]]:
    """Erase the entities that `commit` left for now, and return the receipt with lines for them."""
    erased_from, unreached = list(request.receipt["erased"]), list(request.receipt["unreached"])
    for pk, entity_id in request.remaining["entities"]:
        progress.advance(0, "Erasing from lists")
        if kept := List.objects.filter(pk=pk).first():
            unreached += [
                receipts.line(kept, text) for text in in_lists.erase(request.owner, kept, entity_id)
            ]
            erased_from.append(receipts.of_entity(kept, entity_id))
    return {"erased": erased_from, "unreached": unreached}


def record_lists_done(request: PersonRequest, receipt: dict[str, list[receipts.Line]]) -> None:
    request.receipt = receipt
    request.remaining["entities"] = []
    request.save()


def jobs_are_done(request: PersonRequest) -> bool:
    """Whether every job's result has been made again. One that can't be is dropped."""
    for pk, revision in request.remaining["revisions"].items():
        with transaction.atomic():
            job = Job.objects.select_for_update(no_key=True).filter(pk=pk).first()
            run = job.run_with_result if job else None
            if job is None or run is None or run.revision >= revision:
                continue
            if job.is_active or not job.error:
                return False
            if job.error == storage.DISK_FULL:
                raise InputError(storage.DISK_FULL)
            lifecycle.reset(job, Job.Status.READY)
            dropped = receipts.line(
                job, "Its result could not be made again, so it was dropped. Run it again."
            )
            request.receipt["erased"].append(dropped)
            request.save(update_fields=["receipt"])
    return True


def remove_old_files(request: PersonRequest) -> None:
    """Remove now what the reconciler would in a while. It removes them again, should a worker write late."""
    storage.discard(*request.remaining["old_folders"])
    for folder in request.remaining["folders"]:
        # Files that expire only later are another erasure's new ones, or an upload that is under way.
        doomed = PendingDeletion.objects.filter(folder__startswith=f"{folder}/").exclude(
            due__gt=one_lease_from_now()
        )
        for name in doomed.values_list("folder", flat=True):
            storage.remove(name)


def finish(request: PersonRequest, *, is_overwritten: bool) -> None:
    """Close the request and forget where the person was, in a transaction that has locked it."""
    if not is_overwritten:
        busy = "Unused space in the server’s database, which was busy. The next erasure clears it."
        request.receipt["unreached"].append(receipts.line(None, busy))
    request.status, request.finished, request.progress = PersonRequest.Status.ERASED, timezone.now(), 100
    request.findings, request.chosen, request.unsearched, request.remaining = [], [], [], {}
    request.save()
    audit(request.owner, "erase", request)
