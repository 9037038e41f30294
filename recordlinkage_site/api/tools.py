"""/api/datasets: checking quality, geocoding, encoding, preparing, and making test data."""

from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpResponseBase
from django.views.decorators.debug import sensitive_variables
from ninja import Router, Schema
from pydantic import Field, SecretStr

from core.http import UserRequest
from datasets.models import Dataset
from datasets.services import derive, downloads, quality
from datasets.services.recipes import Mutation, People, PeopleOptions, Preparation, Seed
from linkwright.transform.steps import MAX_STEPS, Step
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Text
from recordlinkage_site.api.datasets import DatasetDetail, read, ready_rows
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Datasets"])


class Quality(Schema):
    status: Literal["unchecked", "checking", "checked", "failed"]
    error: str = ""
    columns: list[dict[str, Any]] = Field(default=[], description="The lines of quality.csv.")
    rules: int | None = None
    exceptions: int | None = None
    invalid: int | None = None


class NewGeocoded(Body):
    reference: UUID = Field(description="A dataset of addresses with their latitude and longitude.")
    name: Text = ""


class Encoding(Body):
    secret: SecretStr = Field(max_length=1000, description="It is neither stored nor logged.")
    id_column: Text | None = Field(default=None, description="If left out, rows are known by their number.")
    fields: list[Text] = Field(default=[], max_length=20, description="Each as FIELD or FIELD=COLUMN.")


class NewPeople(PeopleOptions):
    name: Text = "Invented people"


class NewCopies(Body):
    name: Text = ""
    groups: list[Annotated[Text, Field(examples=["100:3:2"])]] = Field(
        default=[], max_length=200, description="Each as rows:mutations:copies."
    )
    exclude: list[Text] = Field(default=[], description="Columns that are copied unchanged.")
    letters_only: bool = False
    nicknames: bool = False
    together: bool = Field(default=False, description="The originals and their copies make one list.")
    seed: Seed = 0


class NewPrepared(Body):
    name: Text = ""
    steps: list[Step] = Field(default=[], max_length=MAX_STEPS)


@router.post("/{uuid:id}/quality", response=Quality)
def check_quality(request: UserRequest, id: UUID, wait: Wait = WAIT) -> Quality:
    """Has a worker check it, unless that has been done, and waits for the answer."""
    quality.ask(request.user, ready_rows(find(request, Dataset, id), wait))
    return get_quality(request, id, wait)


@router.get("/{uuid:id}/quality", response=Quality)
def get_quality(request: UserRequest, id: UUID, wait: Wait = 0) -> Quality:
    dataset = wait_while(find(request, Dataset, id), quality.is_running, wait)
    if quality.is_running(dataset):
        return Quality(status="checking")
    if (findings := quality.findings_of(dataset)) is None:
        return Quality(status="failed" if dataset.error else "unchecked", error=dataset.error)
    counts = {name: len(getattr(findings, name)) for name in ("rules", "exceptions", "invalid")}
    return Quality.model_validate({"status": "checked", "columns": findings.quality, **counts})


@router.get("/{uuid:id}/quality/{table}.csv")
def download_quality(request: UserRequest, id: UUID, table: str) -> HttpResponseBase:
    """`table` is quality, rules, exceptions or invalid."""
    return downloads.quality_table(request.user, find(request, Dataset, id), table, bom=False)


@router.post("/{uuid:id}/geocode", response=DatasetDetail)
def geocode_dataset(request: UserRequest, id: UUID, asked: NewGeocoded, wait: Wait = WAIT) -> Dataset:
    """A new dataset of the same rows, with their coordinates, precision and probability."""
    source, reference = (ready_rows(find(request, Dataset, each), wait) for each in (id, asked.reference))
    return read(derive.geocode(request.user, asked.name, source, reference), wait)


@router.get("/{uuid:id}/geocoded.csv")
def download_geocoded(request: UserRequest, id: UUID) -> HttpResponseBase:
    """The rows of a dataset that geocoding made."""
    return downloads.geocoded_rows(request.user, find(request, Dataset, id), bom=False)


@router.post("/{uuid:id}/encode")
@sensitive_variables()
def encode_dataset(request: UserRequest, id: UUID, asked: Encoding, wait: Wait = WAIT) -> HttpResponseBase:
    """Answers with the encoded file as CSV, for linking without names. Nothing of it is kept."""
    source = ready_rows(find(request, Dataset, id), wait)
    secret = asked.secret.get_secret_value()
    return downloads.encoded_file(request.user, source, secret, asked.id_column or None, asked.fields)


@router.post("/people", response=list[DatasetDetail])
def make_people(request: UserRequest, people: NewPeople, wait: Wait = WAIT) -> list[Dataset]:
    """One list of invented people or two, each with its `truth`."""
    made = derive.make_people(request.user, people.name, People(**people.model_dump(exclude={"name"})))
    return [read(dataset, wait / len(made)) for dataset in made]


@router.post("/{uuid:id}/mutate", response=DatasetDetail)
def mutate_dataset(request: UserRequest, id: UUID, copies: NewCopies, wait: Wait = WAIT) -> Dataset:
    """A new dataset of mutated copies of some rows, with its `truth`."""
    source = ready_rows(find(request, Dataset, id), wait)
    how, name = Mutation(**copies.model_dump(exclude={"name"})), copies.name or f"{source.name} (test copies)"
    return read(derive.make_copies(request.user, name, source, how), wait)


@router.post("/{uuid:id}/prepare", response=DatasetDetail)
def prepare_dataset(request: UserRequest, id: UUID, prepared: NewPrepared, wait: Wait = WAIT) -> Dataset:
    """A new dataset, with columns split, joined, renamed, removed, standardised or flagged."""
    source = ready_rows(find(request, Dataset, id), wait)
    how, name = Preparation(steps=tuple(prepared.steps)), prepared.name or f"{source.name} (prepared)"
    return read(derive.prepare(request.user, name, source, how), wait)
