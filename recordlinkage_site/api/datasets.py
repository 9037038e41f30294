"""/api/datasets"""

from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from ninja import File, Form, Query, Router, Schema, UploadedFile
from ninja.errors import HttpError
from pydantic import Field, field_validator

from core.http import UserRequest
from core.models import Role
from core.services import subjects
from datasets.models import Dataset
from datasets.services import preview, rereading, store
from datasets.services.preview import MAX_FOUND
from jobs.results.files import NotCurrent
from linkwright.errors import InputError
from linkwright.results.selection import without
from linkwright.tables.limits import MAX_HEADER_ROW
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, OwnedLine, Page, Text, Window
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Datasets"])
_HEADER_ROW = "The row that names the columns, from 1, or 0 if none does. By default it is worked out."
_ENCODING = "Of a text file, such as `Windows-1252`. By default it is worked out."


class DatasetLine(OwnedLine):
    kind: Dataset.Kind
    status: str = Field(json_schema_extra={"enum": [*Dataset.Status.values]})  # Jobs have a `Status` too.
    progress: int = Field(description="Per cent read.")
    error: str
    size: int = Field(description="In bytes.")
    rows: int
    columns: list[str]


class DatasetDetail(DatasetLine):
    sheets: list[str] = Field(description="A workbook's filled sheets, if it has several.")
    truth: UUID | None = Field(validation_alias="truth_id")
    reading: dict[str, Any] = Field(description="How the file was read, with `notes` on what was skipped.")
    profile: list[dict[str, Any]] = Field(description="Each column's filled, distinct and commonest values.")


class NewDataset(Schema):
    name: Text = Field(default="", description="If left out, the file's.")
    kind: Dataset.Kind = Dataset.Kind.ROWS
    sheet: Text = Field(default="", description="Which sheet, zipped file or JSON list, if several.")
    header_row: int | None = Field(default=None, ge=0, le=MAX_HEADER_ROW, description=_HEADER_ROW)
    encoding: Text = Field(default="", max_length=40, description=_ENCODING)

    @field_validator("header_row", mode="before")
    @classmethod
    def _empty_is_none(cls, sent: Any) -> Any:
        """A form sends a field that was left empty as empty text."""
        return None if sent == "" else sent


class DatasetChanges(Body):
    name: Text = ""
    sheet: Text = Field(default="", description="The sheet to read, while the status is `choose-sheet`.")
    header: bool | None = Field(default=None, description="Read it again. Is its first row a header?")
    header_row: int | None = Field(default=None, ge=0, le=MAX_HEADER_ROW, description=_HEADER_ROW)
    encoding: Text = Field(default="", max_length=40, description=_ENCODING)
    truth: UUID | None = Field(default=None, description="The truth file that the wizard offers with it.")


class Dependent(Schema):
    kind: str
    owner: str
    id: UUID | None = Field(description="Null, like the name, if it isn't shared with you.")
    name: str | None


def read(dataset: Dataset, seconds: float = WAIT) -> Dataset:
    """The dataset once a worker has read it, or as it is when the time is up."""
    return wait_while(dataset, lambda dataset: dataset.status == Dataset.Status.READING, seconds)


def refuse_unreadable(dataset: Dataset) -> None:
    if dataset.status == Dataset.Status.FAILED:
        raise InputError(dataset.error)
    if dataset.status == Dataset.Status.CHOOSE_SHEET:
        raise InputError(
            f"{dataset.name} has several sheets. Give one as `sheet`: {', '.join(dataset.sheets)}."
        )


def ready(dataset: Dataset, seconds: float = WAIT) -> Dataset:
    refuse_unreadable(read(dataset, seconds))
    if not dataset.is_ready:
        raise NotCurrent(f"{dataset.name} is still being read. Try again when its status is ready.")
    return dataset


def ready_rows(dataset: Dataset, seconds: float = WAIT) -> Dataset:
    if dataset.kind != Dataset.Kind.ROWS:
        raise InputError(f"{dataset.name} is a truth file. Choose a dataset of rows.")
    return ready(dataset, seconds)


@router.get("", response=list[DatasetLine])
def list_datasets(request: UserRequest, q: Text = "") -> QuerySet[Dataset]:
    """Yours and those shared with you, newest first. `q` is looked for in their names."""
    visible = Dataset.for_user(request.user, Role.VIEWER).select_related("owner")
    return visible.filter(name__icontains=q).defer("profile", "reading")


@router.post("", response=DatasetDetail)
def upload_dataset(
    request: UserRequest, file: File[UploadedFile], about: Form[NewDataset], wait: Wait = WAIT
) -> Dataset:
    """Waits until the file is read. One that can't be read is refused with the cause, and not kept.

    If the time is up first, the status is `reading`. A job can be made and run all the same.
    """
    dataset = store.add(request.user, file, **about.model_dump())
    try:
        refuse_unreadable(read(dataset, wait))
    except InputError:
        store.delete(request.user, dataset)
        raise
    return dataset


@router.get("/{uuid:id}", response=DatasetDetail)
def get_dataset(request: UserRequest, id: UUID, wait: Wait = 0) -> Dataset:
    return read(find(request, Dataset, id), wait)


@router.patch("/{uuid:id}", response=DatasetDetail)
def change_dataset(request: UserRequest, id: UUID, changes: DatasetChanges, wait: Wait = WAIT) -> Dataset:
    """Changes only the fields that are sent."""
    dataset, sent = find(request, Dataset, id, Role.EDITOR), changes.model_fields_set
    with transaction.atomic():
        if "name" in sent:
            subjects.rename(request.user, dataset, changes.name)
        if "truth" in sent:
            truth = find(request, Dataset, changes.truth) if changes.truth else None
            store.attach_truth(request.user, dataset, truth)
        if "sheet" in sent:
            store.choose_sheet(request.user, dataset, changes.sheet)
        if reading := changes.model_dump(include=sent & {"header", "header_row", "encoding"}):
            rereading.read_again(request.user, dataset, **reading)
    return read(dataset, wait)


@router.get("/{uuid:id}/rows", response=Page[dict[str, str]])
def dataset_rows(request: UserRequest, id: UUID, window: Query[Window], q: Text = "") -> Json:
    """With `q`, the first 1,000 rows that hold every word of it."""
    dataset = ready(find(request, Dataset, id))
    rows = preview.find(dataset, q, MAX_FOUND) if q.strip() else range(dataset.rows)
    return window.page(without(rows, dataset.erased_rows), partial(preview.take, dataset))


@router.get("/{uuid:id}/dependents", response=list[Dependent])
def dataset_dependents(request: UserRequest, id: UUID, keep_lists: bool = False) -> list[Json]:
    """The jobs and datasets that hold its values and would be deleted with it, whoever owns them."""
    found = store.dependents(find(request, Dataset, id, Role.OWNER), keep_lists=keep_lists)
    names = subjects.visible_names(request.user, [item.pk for item in found])
    return [
        {
            "kind": str(item._meta.verbose_name),
            "owner": item.owner.username,
            "id": item.pk if item.pk in names else None,
            "name": names.get(item.pk),
        }
        for item in found
    ]


@router.delete("/{uuid:id}", response={204: None})
def delete_dataset(
    request: UserRequest, id: UUID, with_dependents: bool = False, keep_lists: bool = False
) -> None:
    """Removes its files. If it has dependents, `with_dependents` must confirm that they go too.

    With `keep_lists`, datasets saved from its results stay, and so do the updates built on them.
    """
    dataset = find(request, Dataset, id, Role.OWNER)
    with transaction.atomic():
        dataset.lock(request.user, Role.OWNER)
        if not with_dependents and (doomed := dataset_dependents(request, id, keep_lists)):
            named = [
                f"the {d['kind']} “{d['name']}”" if d["name"] else f"a {d['kind']} of {d['owner']}'s"
                for d in doomed
            ]
            raise HttpError(
                409, f"That also deletes {', '.join(named)}. To go ahead, add ?with_dependents=true."
            )
        store.delete(request.user, dataset, keep_lists=keep_lists)
