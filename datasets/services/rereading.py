"""Reading an uploaded file again, when its sheet, encoding or header was misjudged."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from core import queue, storage
from core.models import Role, audit
from datasets.models import Dataset
from datasets.services import store
from datasets.services.inference import without_column_names
from linkwright.errors import InputError
from linkwright.tables.reader import Choices

# The encodings that pages offer. The API and the command line take any that Python knows.
ENCODINGS = {
    "UTF-8": "Unicode",
    "UTF-16": "Unicode",
    "Windows-1252": "Western European",
    "MacRoman": "Western European, Mac",
    "CP850": "Western European, DOS",
    "CP437": "American, DOS",
    "Windows-1250": "Central European",
    "ISO-8859-2": "Central European, Unix",
    "Windows-1257": "Baltic",
    "Windows-1254": "Turkish",
    "Windows-1253": "Greek",
    "Windows-1251": "Cyrillic",
    "KOI8-R": "Cyrillic, Unix",
    "Windows-1255": "Hebrew",
    "Windows-1256": "Arabic",
    "Windows-1258": "Vietnamese",
    "CP874": "Thai",
    "CP932": "Japanese, Shift JIS",
    "GB18030": "Simplified Chinese",
    "Big5": "Traditional Chinese",
    "CP949": "Korean",
}


@transaction.atomic
def read_again(user: User, dataset: Dataset, **changes: Any) -> None:
    """Queue the file to be read with a new `sheet`, `header`, `header_row` or `encoding`. The rest are kept.

    Jobs that are still in the wizard forget the columns that were chosen for them.
    """
    dataset.lock(user, Role.EDITOR)
    if dataset.upload_removed:
        raise InputError("The file as it was uploaded is no longer kept. Upload it again.")
    if is_in_use(user, dataset):
        raise InputError("Jobs use this dataset as it is. Upload the file again to read it differently.")
    if "header" in changes or "header_row" in changes:  # Each of the two replaces the other.
        dataset.header, dataset.header_row = changes.get("header"), changes.get("header_row")
    if (sheet := changes.get("sheet", dataset.sheet)) != dataset.sheet and sheet not in dataset.sheets:
        raise InputError("This file has no such sheet.")
    dataset.sheet = sheet
    dataset.encoding = changes.get("encoding", dataset.encoding)
    Choices(header_row=dataset.header_row, encoding=dataset.encoding or None)  # Refuses what is not valid.
    for job in _built_on(dataset):
        _forget_columns(job)
    queue.withdraw(dataset)
    storage.discard(dataset.parquet.rpartition("/")[0])
    dataset.parquet = ""
    store.start_reading(dataset)
    audit(user, "read again", dataset)


def is_in_use(user: User, dataset: Dataset) -> bool:
    """Whether anything but the user's own drafts is built on its rows, so that they must stay as they are."""
    return any(each.status != "draft" or not each.allows(user, Role.EDITOR) for each in _built_on(dataset))


def _built_on(dataset: Dataset) -> list[Any]:
    if not dataset.is_ready:
        return []
    # Jobs that are measured against a truth file outlive it, so are no dependents.
    return [*store.dependents(dataset), *dataset.jobs_as_truth.exclude(status="draft")]


def _forget_columns(job: Any) -> None:
    job.spec_json = without_column_names(job.spec).model_dump(mode="json")
    job.save(update_fields=["spec_json"])
